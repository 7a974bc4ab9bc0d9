# How much two points' ways from the origin have in common. With r the radius and d the distance:
#   shared depth  G = (r(u) + r(v) - d(u, v)) / 2, the Gromov product
#   relatedness   2 G / (r(u) + r(v))
# In the ball G <= log(2 / |u - v|), so a search passes far rows without taking a logarithm.

cpdef enum Measure:
    DISTANCE
    RELATEDNESS
    SHARED_DEPTH


cdef enum:
    TILE = 64  # rows that a search looks over at once


cdef struct Query:
    const double* point
    double denominator
    double radius
    Py_ssize_t size
    Measure measure
    bint flat


cdef inline double radius_of(const real* row, Py_ssize_t size, double denominator, bint flat) noexcept nogil:
    cdef Py_ssize_t k
    cdef double square = 0
    for k in range(size):
        square += <double>row[k] * row[k]
    return distance_from(square, denominator, 1, flat)


cdef inline Query query_at(const double* point, Py_ssize_t size, Measure measure, bint flat) noexcept nogil:
    cdef Query query
    query.point, query.size, query.measure, query.flat = point, size, measure, flat
    measure_row(point, point, size, &query.denominator)
    query.radius = radius_of(point, size, query.denominator, flat)
    return query


cdef inline double score_from(const Query* query, double square, double denominator, double radius) noexcept nogil:
    cdef double way = query.radius + radius
    cdef double shared = max(0, way - distance_from(square, denominator, query.denominator, query.flat))
    if query.measure == SHARED_DEPTH:
        return shared / 2
    return shared / way if way > 0 else 1


cdef inline double widest_square(const Query* query, double score, double least_radius) noexcept nogil:
    """The greatest |u - v|^2 at which a point of this radius or more can reach the score."""
    cdef double depth = score
    if query.flat or score <= 0:
        return INFINITY
    if query.measure == RELATEDNESS:  # the first holds as G <= r(v)
        depth = max(score * query.radius / (2 - score), score * (query.radius + least_radius) / 2)
    return 4.1 * exp(-2 * depth)  # the padding covers the rounding of radii near the rim


cdef inline int exponent_of(double value) noexcept nogil:
    """The e for which 2^(e - 1) <= value < 2^e."""
    cdef uint64_t bits
    memcpy(&bits, &value, 8)
    return <int>(bits >> 52) - 1022


cdef inline bint offer_row(const Query* query, const real* values, int64_t row, double square, double denominator,
                           double* keys, int64_t* rows, Py_ssize_t count) noexcept nogil:
    """Put the row in a heap of negated scores, if it belongs there."""
    cdef double key, least_radius = 0
    if not query.flat and query.measure == RELATEDNESS:
        # Logarithms read from exponents: r(v) = log((1 + |v|)^2 / (1 - |v|^2)), and 2 G <= log(4 / |u - v|^2).
        least_radius = max(0, -0.693 * exponent_of(denominator)) + (1.3 if denominator < 0.125 else 0)
        if 0.6932 * (3 - exponent_of(square)) < -keys[0] * (query.radius + least_radius):
            return False
    key = -score_from(query, square, denominator, radius_of(values, query.size, denominator, query.flat))
    if not is_after(keys[0], rows[0], key, row):
        return False
    replace_farthest(keys, rows, count, key, row)
    return True


cdef inline void heap_to_scores(double* keys, int64_t* rows, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    sort_heap(keys, rows, count)
    for i in range(count):
        keys[i] = -keys[i]


def related_scores(const double[:, ::1] points, const real[:, ::1] vectors, double[:, ::1] out, Measure measure,
                   bint flat):
    """Fill `out` with a row for each of `vectors`, and a column for each of `points`."""
    cdef Py_ssize_t i, j, size = vectors.shape[1]
    cdef double square, denominator = 1, radius = 0
    cdef double[:, ::1] known = np.empty((points.shape[0], 2))
    cdef Query query
    with nogil:
        for j in range(points.shape[0]):
            query = query_at(&points[j, 0], size, measure, flat)
            known[j, 0], known[j, 1] = query.denominator, query.radius
        for i in range(vectors.shape[0]):
            for j in range(points.shape[0]):
                square = measure_row(&points[j, 0], &vectors[i, 0], size, &denominator)
                if j == 0:
                    radius = radius_of(&vectors[i, 0], size, denominator, flat)
                query.denominator, query.radius = known[j, 0], known[j, 1]
                out[i, j] = score_from(&query, square, denominator, radius)


cdef inline Py_ssize_t list_near_rows(const double* point, const real* vectors, Py_ssize_t size, Py_ssize_t row,
                                      Py_ssize_t stop, double bound, int64_t* near) noexcept nogil:
    """List the rows whose first four values alone do not put |u - v|^2 above the bound. A branch would mispredict."""
    cdef Py_ssize_t j, count = 0
    cdef lanes[4] gaps
    cdef double[4] squares
    while row + 4 <= stop and size >= 4:
        for j in range(4):
            gaps[j] = minus(load_real(vectors + (row + j) * size), load(point))
            gaps[j] = times(gaps[j], gaps[j])
        store(squares, totals(gaps[0], gaps[1], gaps[2], gaps[3]))
        for j in range(4):
            near[count] = row + j
            count += not squares[j] > bound
        row += 4
    for j in range(row, stop):
        near[count + j - row] = j
    return count + stop - row


def most_related(const double[::1] point, const real[:, ::1] vectors, Py_ssize_t skip, Measure measure,
                 int64_t[::1] rows, double[::1] found, bint flat):
    """As `nearest`, for the rows with the highest scores. Rows too far away to be among those are not checked."""
    cdef Py_ssize_t i, j, tile, first, size = vectors.shape[1], count = rows.shape[0], outside = -1
    cdef Py_ssize_t tiles = (vectors.shape[0] + TILE - 1) // TILE
    cdef double square, denominator = 1, bound = INFINITY, least = -INFINITY if flat else 0
    cdef int64_t[TILE] near
    cdef Query query = query_at(&point[0], size, measure, flat)
    with nogil:
        clear_heap(&found[0], &rows[0], count)
        for tile in range(tiles):
            # Relatives often lie in the rows around a key's own, and the sooner they are met, the more is passed.
            first = tile + max(0, skip - count) // TILE
            first = TILE * (first - tiles if first >= tiles else first)
            for j in range(list_near_rows(&point[0], &vectors[0, 0], size, first, min(first + TILE, vectors.shape[0]),
                                          bound, near)):
                i = near[j]
                square = measure_row(&point[0], &vectors[i, 0], size, &denominator)
                if not denominator > least:
                    outside = i
                elif square <= bound and i != skip:
                    if offer_row(&query, &vectors[i, 0], i, square, denominator, &found[0], &rows[0], count):
                        bound = widest_square(&query, -found[0], 0)
        heap_to_scores(&found[0], &rows[0], count)
    return outside
