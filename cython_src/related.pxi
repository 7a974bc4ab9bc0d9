# Measures how much two points' ways from the origin have in common. With r the radius and d the distance:
#
#     shared depth   G = (r(u) + r(v) - d(u, v)) / 2, which is the Gromov product
#     relatedness    2 G / (r(u) + r(v))
#
# In the ball G <= log(2 / |u - v|), so a search can skip far rows without taking a logarithm.

cpdef enum Measure:
    DISTANCE
    RELATEDNESS
    SHARED_DEPTH


cdef enum:
    TILE = 64  # a search looks over this many rows at once


cdef struct Query:
    const double* point
    double denominator  # 1 - |point|^2
    double radius
    Py_ssize_t size
    Measure measure
    bint is_flat


cdef inline double radius_of(const real* row, Py_ssize_t size, double denominator, bint is_flat) noexcept nogil:
    """Return the distance of a row from the origin."""
    cdef Py_ssize_t k
    cdef double squared_norm = 0
    for k in range(size):
        squared_norm += <double>row[k] * row[k]
    return distance_from(squared_norm, denominator, 1, is_flat)


cdef inline Query make_query(const double* point, Py_ssize_t size, Measure measure, bint is_flat) noexcept nogil:
    cdef Query query
    query.point = point
    query.size = size
    query.measure = measure
    query.is_flat = is_flat
    measure_row(point, point, size, &query.denominator)
    query.radius = radius_of(point, size, query.denominator, is_flat)
    return query


cdef inline double score_from(const Query* query, double square, double denominator, double radius) noexcept nogil:
    """Return the query's measure for a point v, from |u - v|^2 and the denominator and radius of v."""
    cdef double radius_sum = query.radius + radius
    cdef double distance = distance_from(square, denominator, query.denominator, query.is_flat)
    cdef double twice_depth = max(0, radius_sum - distance)
    if query.measure == SHARED_DEPTH:
        return twice_depth / 2
    if radius_sum > 0:
        return twice_depth / radius_sum
    return 1  # both points are the origin


cdef inline double max_square_for(const Query* query, double score, double min_radius) noexcept nogil:
    """Return the greatest |u - v|^2 at which a point v, of radius `min_radius` or more, can reach the score."""
    if query.is_flat or score <= 0:
        return INFINITY
    cdef double min_depth = score
    if query.measure == RELATEDNESS:
        # G = score (r(u) + r(v)) / 2. The first bound follows from r(v) >= G, and the second from r(v) >= min_radius.
        min_depth = max(score * query.radius / (2 - score), score * (query.radius + min_radius) / 2)
    return 4.1 * exp(-2 * min_depth)  # a little more than 4, to cover the rounding of radii near the rim


cdef inline int exponent_of(double value) noexcept nogil:
    """Return the e for which 2^(e - 1) <= value < 2^e."""
    cdef uint64_t bits
    memcpy(&bits, &value, 8)
    return <int>(bits >> 52) - 1022


cdef inline bint is_surely_less_related(
    const Query* query, double square, double denominator, double score
) noexcept nogil:
    """Return whether a point v of the ball falls short of this relatedness, by bounds that need no logarithm.

    They read logarithms from binary exponents, with log 2 rounded down to 0.693 or up to 0.6932.
    """
    # r(v) = -log(1 - |v|^2) + 2 log(1 + |v|), and the second term is above 1.3 once the denominator is below 1 / 8.
    cdef double min_radius = max(0, -0.693 * exponent_of(denominator)) + (1.3 if denominator < 0.125 else 0)
    # 2 G <= log(4 / |u - v|^2)
    return 0.6932 * (3 - exponent_of(square)) < score * (query.radius + min_radius)


cdef inline bint offer_row(
    const Query* query, const real* values, int64_t row, double square, double denominator,
    double* heap_keys, int64_t* heap_rows, Py_ssize_t count,
) noexcept nogil:
    """Put a row in a heap of negated scores if it belongs there, and return whether it does."""
    if not query.is_flat and query.measure == RELATEDNESS:
        if is_surely_less_related(query, square, denominator, -heap_keys[0]):
            return False
    cdef double radius = radius_of(values, query.size, denominator, query.is_flat)
    cdef double key = -score_from(query, square, denominator, radius)
    if not ranks_after(heap_keys[0], heap_rows[0], key, row):
        return False
    replace_worst(heap_keys, heap_rows, count, key, row)
    return True


cdef inline void heap_to_scores(double* keys, int64_t* rows, Py_ssize_t count) noexcept nogil:
    """Sort a heap of negated scores, best first, and turn its keys into scores."""
    cdef Py_ssize_t i
    sort_heap(keys, rows, count)
    for i in range(count):
        keys[i] = -keys[i]


def related_scores(
    const double[:, ::1] points, const real[:, ::1] vectors, double[:, ::1] out, Measure measure, bint is_flat
):
    """Fill `out` with scores: a row for each of `vectors`, and a column for each of `points`."""
    cdef Py_ssize_t i, j
    cdef double square
    cdef Query query
    cdef Py_ssize_t size = vectors.shape[1]
    cdef double denominator = 1
    cdef double radius = 0
    cdef double[:, ::1] denominators_and_radii = np.empty((points.shape[0], 2))
    with nogil:
        for j in range(points.shape[0]):
            query = make_query(&points[j, 0], size, measure, is_flat)
            denominators_and_radii[j, 0] = query.denominator
            denominators_and_radii[j, 1] = query.radius
        for i in range(vectors.shape[0]):
            for j in range(points.shape[0]):
                square = measure_row(&points[j, 0], &vectors[i, 0], size, &denominator)
                if j == 0:
                    radius = radius_of(&vectors[i, 0], size, denominator, is_flat)
                query.denominator = denominators_and_radii[j, 0]
                query.radius = denominators_and_radii[j, 1]
                out[i, j] = score_from(&query, square, denominator, radius)


cdef inline Py_ssize_t list_near_rows(
    const double* point, const real* vectors, Py_ssize_t size, Py_ssize_t row, Py_ssize_t stop, double max_square,
    int64_t* near_rows,
) noexcept nogil:
    """List the rows from `row` to `stop` that may have |u - v|^2 <= `max_square`, and return their number.

    Only the first four coordinates are read.
    """
    cdef Py_ssize_t j
    cdef lanes[4] squared_differences
    cdef double[4] squares
    cdef Py_ssize_t count = 0
    while row + 4 <= stop and size >= 4:
        for j in range(4):
            squared_differences[j] = squared(minus(load_real(vectors + (row + j) * size), load(point)))
        store(
            squares,
            lane_sums(squared_differences[0], squared_differences[1], squared_differences[2], squared_differences[3]),
        )
        for j in range(4):
            near_rows[count] = row + j
            count += not squares[j] > max_square  # this keeps a NaN, and has no branch to mispredict
        row += 4
    for j in range(row, stop):  # the rest are listed unread
        near_rows[count + j - row] = j
    return count + stop - row


def most_related(
    const double[::1] point, const real[:, ::1] vectors, Py_ssize_t skip, Measure measure,
    int64_t[::1] rows, double[::1] found, bint is_flat,
):
    """Fill `rows` with the rows of the highest scores and `found` with those. Places left over get the row -1.

    Row `skip` is left out. Returns a row that is not inside the ball, or -1. Rows too far away to be among the results
    are not checked for that.
    """
    cdef Py_ssize_t i, j, tile, first, stop, near_count, row
    cdef double square
    cdef int64_t[TILE] near_rows
    cdef Py_ssize_t size = vectors.shape[1]
    cdef Py_ssize_t count = rows.shape[0]
    cdef Py_ssize_t outside_row = -1
    cdef Py_ssize_t tile_count = (vectors.shape[0] + TILE - 1) // TILE
    # Relatives often lie in the rows around a key's own. The sooner they are met, the more rows can be skipped.
    cdef Py_ssize_t first_tile = max(0, skip - count) // TILE
    cdef double denominator = 1
    cdef double min_denominator = -INFINITY if is_flat else 0
    cdef double max_square = INFINITY
    cdef Query query = make_query(&point[0], size, measure, is_flat)
    with nogil:
        clear_heap(&found[0], &rows[0], count)
        for i in range(tile_count):
            tile = first_tile + i
            if tile >= tile_count:
                tile -= tile_count
            first = TILE * tile
            stop = min(first + TILE, vectors.shape[0])
            near_count = list_near_rows(&point[0], &vectors[0, 0], size, first, stop, max_square, near_rows)
            for j in range(near_count):
                row = near_rows[j]
                square = measure_row(&point[0], &vectors[row, 0], size, &denominator)
                if not denominator > min_denominator:  # also true for NaN
                    outside_row = row
                elif square <= max_square and row != skip:
                    if offer_row(&query, &vectors[row, 0], row, square, denominator, &found[0], &rows[0], count):
                        max_square = max_square_for(&query, -found[0], 0)
        heap_to_scores(&found[0], &rows[0], count)
    return outside_row
