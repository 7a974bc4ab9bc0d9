# Distances and nearest neighbours, straight from the vectors as stored. Nothing is cached, so nothing goes stale.
#
# Rows here have no padding. The denominator of a point x is 1 - |x|^2, which is positive inside the ball. With
# `is_flat`, distances are Euclidean, and any finite point is inside.

ctypedef fused real:
    float
    double


cdef inline lanes load_real(const real* values) noexcept nogil:
    if real is float:
        return load_floats(values)
    else:
        return load(values)


cdef inline double measure_row(
    const double* point, const real* row, Py_ssize_t size, double* denominator
) noexcept nogil:
    """Return |point - row|^2, and put 1 - |row|^2 in `denominator`."""
    cdef Py_ssize_t k
    cdef lanes block
    cdef Py_ssize_t blocks_stop = size & ~3
    cdef lanes squared_differences = splat(0)
    cdef lanes squared_values = splat(0)
    for k in range(0, blocks_stop, 4):
        block = load_real(row + k)
        squared_differences = plus(squared_differences, squared(minus(block, load(point + k))))
        squared_values = plus(squared_values, squared(block))

    cdef double rest_of_differences = 0
    cdef double rest_of_values = 0
    for k in range(blocks_stop, blocks_stop + (size & 3)):  # written so that the compiler sees at most three turns
        rest_of_differences += (row[k] - point[k]) * (row[k] - point[k])
        rest_of_values += <double>row[k] * row[k]
    denominator[0] = 1 - (lane_sum(squared_values) + rest_of_values)
    return lane_sum(squared_differences) + rest_of_differences


cdef inline double distance_from(
    double square, double denominator, double other_denominator, bint is_flat
) noexcept nogil:
    """Return the distance of two points from |u - v|^2 and their denominators.

    In the ball it is arcosh(1 + g), in a form that stays exact for a small g.
    """
    if is_flat:
        return sqrt(square)
    cdef double g = 2 * square / (denominator * other_denominator)
    return log1p(g + sqrt(g * (g + 2)))


def denominators(const real[:, ::1] vectors, double[::1] out):
    """Fill `out` with 1 - |x|^2 for each row, rounded as the other kernels round it."""
    cdef Py_ssize_t i
    cdef double[::1] origin = np.zeros(vectors.shape[1])
    with nogil:
        for i in range(vectors.shape[0]):
            measure_row(&origin[0], &vectors[i, 0], vectors.shape[1], &out[i])


def distances(const double[:, ::1] points, const real[:, ::1] vectors, double[::1] out, bint is_flat):
    """Fill `out` with the distance to each row of `vectors` from the same row of `points`, or from its only row.

    Returns the first row of `vectors` that is not inside the ball, or -1.
    """
    cdef Py_ssize_t i
    cdef double square
    cdef Py_ssize_t size = vectors.shape[1]
    cdef Py_ssize_t outside_row = -1
    cdef const double* point = NULL
    cdef double denominator = 1
    cdef double point_denominator = 1
    cdef double min_denominator = -INFINITY if is_flat else 0
    with nogil:
        for i in range(vectors.shape[0]):
            if i < points.shape[0]:
                point = &points[i, 0]
                measure_row(point, point, size, &point_denominator)
            square = measure_row(point, &vectors[i, 0], size, &denominator)
            if not denominator > min_denominator:  # also true for NaN
                outside_row = i
                break
            out[i] = distance_from(square, denominator, point_denominator, is_flat)
    return outside_row


# Seen from a point u, the distance to v rises with the key |u - v|^2 / (1 - |v|^2), or with |u - v|^2 in flat space.
# So a search ranks by that key, and takes logarithms only for its results.

cdef inline void heap_to_distances(
    double* keys, int64_t* rows, Py_ssize_t count, double point_denominator, bint is_flat
) noexcept nogil:
    """Sort a heap, nearest first, and turn its keys into distances."""
    cdef Py_ssize_t i
    sort_heap(keys, rows, count)
    for i in range(count):
        keys[i] = distance_from(keys[i], 1, point_denominator, is_flat)


cdef inline Py_ssize_t skip_far_rows(
    const double* point, const real* vectors, Py_ssize_t size, Py_ssize_t row, Py_ssize_t stop, double max_key
) noexcept nogil:
    """Skip four rows at a time while all four are surely inside the ball, with keys above `max_key`.

    Returns the first row from `row` on that is not skipped. `size` must be 4 or more.
    """
    cdef Py_ssize_t j, k
    cdef lanes block, difference, four_squares, four_denominators
    cdef lanes[4] squared_differences, squared_values
    cdef const real* values
    # The last four values of a row are read together. The mask drops those that the block before also holds.
    cdef Py_ssize_t last_block = size - 4
    cdef Py_ssize_t overlap = -size & 3
    cdef lanes mask = lanes_of(overlap < 1, overlap < 2, overlap < 3, 1)
    cdef lanes rounding = splat(1e-15 * size)  # `measure_row` sums in another order, and may differ by this much
    while row + 4 <= stop:
        values = vectors + row * size
        for j in range(4):
            block = load_real(values + j * size + last_block)
            difference = minus(block, load(point + last_block))
            squared_differences[j] = times(times(difference, mask), difference)
            squared_values[j] = times(times(block, mask), block)
        for k in range(0, last_block, 4):
            for j in range(4):
                block = load_real(values + j * size + k)
                difference = minus(block, load(point + k))
                squared_differences[j] = plus(squared_differences[j], squared(difference))
                squared_values[j] = plus(squared_values[j], squared(block))
        four_squares = lane_sums(
            squared_differences[0], squared_differences[1], squared_differences[2], squared_differences[3]
        )
        four_denominators = minus(
            splat(1), lane_sums(squared_values[0], squared_values[1], squared_values[2], squared_values[3])
        )
        if not all_positive(minus(four_denominators, rounding)):
            break
        if not all_positive(minus(four_squares, times(splat(max_key), plus(four_denominators, rounding)))):
            break
        row += 4
    return row


def nearest(
    const double[::1] point, const real[:, ::1] vectors, Py_ssize_t skip, int side,
    int64_t[::1] rows, double[::1] found, bint is_flat,
):
    """Fill `rows` with the nearest rows and `found` with their distances. Places left over get the row -1.

    Row `skip` is left out. With `side` -1, only rows nearer to the origin than the point count. With 1, only rows
    farther from it count, and with 0 all do. Returns the first row that is not inside the ball, or -1.
    """
    cdef double square, divisor
    cdef Py_ssize_t size = vectors.shape[1]
    cdef Py_ssize_t count = rows.shape[0]
    cdef Py_ssize_t row = 0
    cdef Py_ssize_t outside_row = -1
    cdef double denominator = 1
    cdef double point_denominator = 1
    cdef double min_denominator = -INFINITY if is_flat else 0
    cdef double max_key = INFINITY  # the worst key in the heap, with room for rounding
    with nogil:
        measure_row(&point[0], &point[0], size, &point_denominator)
        clear_heap(&found[0], &rows[0], count)
        while row < vectors.shape[0]:
            if row & 3 == 0 and size >= 4 and not is_flat:
                # The last row is never skipped, so that there is one to measure below.
                row = skip_far_rows(&point[0], &vectors[0, 0], size, row, vectors.shape[0] - 1, max_key)
            square = measure_row(&point[0], &vectors[row, 0], size, &denominator)
            if not denominator > min_denominator:  # also true for NaN
                outside_row = row
                break
            divisor = 1 if is_flat else denominator
            # The first test spares most rows the division.
            if square <= max_key * divisor and square / divisor < found[0] and row != skip:
                if side == 0 or side * (point_denominator - denominator) > 0:
                    replace_worst(&found[0], &rows[0], count, square / divisor, row)
                    max_key = found[0] * (1 + 1e-15)
            row += 1
        heap_to_distances(&found[0], &rows[0], count, point_denominator, is_flat)
    return outside_row
