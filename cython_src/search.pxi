# Distances and nearest neighbours, straight from the vectors as stored: nothing is cached, so nothing goes stale.
# A point's denominator is 1 - |x|^2. With `flat`, distances are Euclidean, and any finite point is inside.

ctypedef fused real:
    float
    double


cdef inline lanes load_real(const real* values) noexcept nogil:
    if real is float:
        return load_floats(values)
    else:
        return load(values)


cdef inline double measure_row(const double* point, const real* row, Py_ssize_t size,
                               double* denominator) noexcept nogil:
    """Return |point - row|^2, and put 1 - |row|^2 in `denominator`."""
    cdef Py_ssize_t k, whole = size & ~3
    cdef lanes block, difference, differences = splat(0), squares = splat(0)
    cdef double difference_sum = 0, square_sum = 0
    for k in range(0, whole, 4):
        block = load_real(row + k)
        difference = minus(block, load(point + k))
        differences = plus(differences, times(difference, difference))
        squares = plus(squares, times(block, block))
    for k in range(whole, whole + (size & 3)):
        difference_sum += (row[k] - point[k]) * (row[k] - point[k])
        square_sum += <double>row[k] * row[k]
    denominator[0] = 1 - (total(squares) + square_sum)
    return total(differences) + difference_sum


cdef inline double distance_from(double square, double denominator, double other_denominator, bint flat) noexcept nogil:
    if flat:
        return sqrt(square)
    cdef double g = 2 * square / (denominator * other_denominator)
    return log1p(g + sqrt(g * (g + 2)))


def denominators(const real[:, ::1] vectors, double[::1] out):
    """1 - |x|^2 for each row, rounded as the other kernels round it. It is positive inside the ball."""
    cdef Py_ssize_t i
    cdef double[::1] origin = np.zeros(vectors.shape[1])
    with nogil:
        for i in range(vectors.shape[0]):
            measure_row(&origin[0], &vectors[i, 0], vectors.shape[1], &out[i])


def distances(const double[:, ::1] points, const real[:, ::1] vectors, double[::1] out, bint flat):
    """The distance to each row of `vectors` from the same row of `points`, or from its only row.

    Returns the first row of `vectors` that is not inside the ball, or -1.
    """
    cdef Py_ssize_t i, size = vectors.shape[1], outside = -1
    cdef const double* point = NULL
    cdef double square, denominator = 1, own_denominator = 1, least = -INFINITY if flat else 0
    with nogil:
        for i in range(vectors.shape[0]):
            if i < points.shape[0]:
                point = &points[i, 0]
                measure_row(point, point, size, &own_denominator)
            square = measure_row(point, &vectors[i, 0], size, &denominator)
            if not denominator > least:
                outside = i
                break
            out[i] = distance_from(square, denominator, own_denominator, flat)
    return outside


cdef inline bint is_after(double key, int64_t row, double other_key, int64_t other_row) noexcept nogil:
    return key > other_key or (key == other_key and row > other_row)


cdef inline void replace_farthest(double* keys, int64_t* rows, Py_ssize_t count, double key,
                                  int64_t row) noexcept nogil:
    """Replace the top of a max-heap."""
    cdef Py_ssize_t hole = 0, child = 1
    while child < count:
        if child + 1 < count and is_after(keys[child + 1], rows[child + 1], keys[child], rows[child]):
            child += 1
        if not is_after(keys[child], rows[child], key, row):
            break
        keys[hole], rows[hole] = keys[child], rows[child]
        hole, child = child, 2 * child + 1
    keys[hole], rows[hole] = key, row


cdef inline void clear_heap(double* keys, int64_t* rows, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        keys[i], rows[i] = INFINITY, -1


cdef inline void sort_heap(double* keys, int64_t* rows, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t end
    cdef double key
    cdef int64_t row
    for end in range(count - 1, 0, -1):
        key, row = keys[0], rows[0]
        replace_farthest(keys, rows, end, keys[end], rows[end])
        keys[end], rows[end] = key, row


cdef inline void heap_to_distances(double* keys, int64_t* rows, Py_ssize_t count, double own_denominator,
                                   bint flat) noexcept nogil:
    """Sort a heap of |u - v|^2 / (1 - |v|^2), nearest first, and turn its keys into distances."""
    cdef Py_ssize_t i
    sort_heap(keys, rows, count)
    for i in range(count):
        keys[i] = distance_from(keys[i], 1, own_denominator, flat)


cdef inline Py_ssize_t pass_far_rows(const double* point, const real* vectors, Py_ssize_t size, Py_ssize_t row,
                                     Py_ssize_t end, double bound) noexcept nogil:
    """From `row` on, pass rows four at a time while each is surely inside the ball, with a key above `bound`.

    It needs four dimensions or more, as the last four values of a row are read together.
    """
    cdef Py_ssize_t j, k, last = size - 4, repeated = -size & 3
    cdef lanes fresh = four(repeated < 1, repeated < 2, repeated < 3, 1), slack = splat(1e-15 * size)
    cdef lanes block, difference, denominator
    cdef lanes[4] differences, squares
    cdef const real* values
    while row + 4 <= end:
        values = vectors + row * size
        for j in range(4):
            block = load_real(values + j * size + last)
            difference = minus(block, load(point + last))
            differences[j], squares[j] = times(times(difference, fresh), difference), times(times(block, fresh), block)
        for k in range(0, last, 4):
            for j in range(4):
                block = load_real(values + j * size + k)
                difference = minus(block, load(point + k))
                differences[j] = plus(differences[j], times(difference, difference))
                squares[j] = plus(squares[j], times(block, block))
        difference = totals(differences[0], differences[1], differences[2], differences[3])
        denominator = minus(splat(1), totals(squares[0], squares[1], squares[2], squares[3]))
        if not (all_positive(minus(denominator, slack))
                and all_positive(minus(difference, times(splat(bound), plus(denominator, slack))))):
            break
        row += 4
    return row


def nearest(const double[::1] point, const real[:, ::1] vectors, Py_ssize_t skip, int side,
            int64_t[::1] rows, double[::1] found, bint flat):
    """Fill `rows` and `found` with the nearest rows and their distances; places left over get row -1.

    Row `skip` is left out. With `side` -1 only rows nearer the origin than the point count, with 1 only rows
    farther from it. Returns the first row that is not inside the ball, or -1.
    """
    cdef Py_ssize_t i = 0, size = vectors.shape[1], count = rows.shape[0], outside = -1
    cdef double square, denominator = 1, own_denominator = 1, bound = INFINITY, divisor
    cdef double least = -INFINITY if flat else 0
    with nogil:
        measure_row(&point[0], &point[0], size, &own_denominator)
        clear_heap(&found[0], &rows[0], count)
        while i < vectors.shape[0]:
            if i & 3 == 0 and size >= 4 and not flat:
                i = pass_far_rows(&point[0], &vectors[0, 0], size, i, vectors.shape[0] - 1, bound)
            square = measure_row(&point[0], &vectors[i, 0], size, &denominator)
            if not denominator > least:
                outside = i
                break
            divisor = 1 if flat else denominator
            if square <= bound * divisor and square / divisor < found[0] and i != skip:
                if side == 0 or side * (own_denominator - denominator) > 0:
                    replace_farthest(&found[0], &rows[0], count, square / divisor, i)
                    bound = found[0] * (1 + 1e-15)
            i += 1
        heap_to_distances(&found[0], &rows[0], count, own_denominator, flat)
    return outside
