# Finds the best match of a point in each of many sets, by shared depth, for a block of eight points at a time.
#
# Differences of points need float64. What follows from them does not, so it is in float32, eight to a register.

cpdef enum:
    MATCH_BLOCK = 8


def scaled_squares(
    const double[:, ::1] columns, const double[::1] point_factors,
    const double[:, ::1] members, const double[::1] member_factors, float[:, ::1] out,
):
    """Fill `out` with |u - v|^2 a(u) a(v): a row for each member v, and a column for each point u.

    `columns` has a row for each coordinate and a column for each point. The factors are a(x) = 1 / (1 - |x|^2).
    """
    cdef Py_ssize_t i, j, k
    cdef lanes coordinate, first_four, last_four
    cdef double[MATCH_BLOCK] squares
    with nogil:
        for i in range(members.shape[0]):
            first_four = splat(0)
            last_four = splat(0)
            for k in range(members.shape[1]):
                coordinate = splat(members[i, k])
                first_four = plus(first_four, squared(minus(load(&columns[k, 0]), coordinate)))
                last_four = plus(last_four, squared(minus(load(&columns[k, 4]), coordinate)))
            store(squares, times(times(first_four, load(&point_factors[0])), splat(member_factors[i])))
            store(squares + 4, times(times(last_four, load(&point_factors[4])), splat(member_factors[i])))
            for j in range(MATCH_BLOCK):
                out[i, j] = <float>squares[j]


cdef inline float max_of_four(const float* values) noexcept nogil:
    return max(max(values[0], values[1]), max(values[2], values[3]))


def best_matches(
    float[:, ::1] half_distances, const float[::1] point_half_radii, const double[::1] member_radii,
    const int64_t[::1] starts, const int64_t[::1] members, float[:, ::1] by_set, double[::1] by_member,
):
    """Find each point's best match in each set, and each member's best match among the points.

    `half_distances` has a row for each member and a column for each point, and is turned into shared depths in place.
    Set i holds the rows members[starts[i]:starts[i + 1]], and by_set[i] gets the greatest of each column among them,
    or 0 if that is more. Each entry of `by_member` is raised to the greatest value of its row.
    """
    cdef Py_ssize_t i, j, entry
    cdef float* row
    cdef float half_radius, best_depth
    cdef eight_floats best_depths
    cdef float[MATCH_BLOCK] half_radii  # a local copy cannot overlap the rows, so the loop vectorises
    with nogil:
        memcpy(half_radii, &point_half_radii[0], sizeof(half_radii))
        for i in range(half_distances.shape[0]):
            row = &half_distances[i, 0]
            half_radius = <float>(member_radii[i] / 2)
            for j in range(MATCH_BLOCK):
                row[j] = half_radii[j] + half_radius - row[j]

        for i in range(half_distances.shape[0]):
            row = &half_distances[i, 0]
            best_depth = max(max_of_four(row), max_of_four(row + 4))
            by_member[i] = max(by_member[i], best_depth)

        for i in range(starts.shape[0] - 1):
            best_depths = eight_zeros()
            for entry in range(starts[i], starts[i + 1]):
                best_depths = eight_maxima(best_depths, &half_distances[members[entry], 0])
            memcpy(&by_set[i, 0], &best_depths, sizeof(best_depths))


# The rest finds best matches by shared ancestors. A set holds its members and their ancestors, each with a strength,
# and a node's best match in a set is the greatest strength with which the set holds the node or one of its ancestors.
#
# Lists come as two arrays: list i is items[starts[i]:starts[i + 1]].


cdef inline double greatest_of(const double* values, const int32_t* nodes, int64_t start, int64_t stop) noexcept nogil:
    cdef double greatest = 0
    cdef int64_t entry
    for entry in range(start, stop):
        greatest = max(greatest, values[nodes[entry]])
    return greatest


def strongest_ancestors(
    const int64_t[::1] ancestor_starts, const int32_t[::1] ancestors, const double[::1] strengths, double[::1] out,
):
    """Fill `out` with the greatest strength in each list of ancestors, or 0 if that is more."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = greatest_of(&strengths[0], &ancestors[0], ancestor_starts[i], ancestor_starts[i + 1])


def add_matches_in_all_sets(
    const int64_t[::1] ancestor_starts, const int32_t[::1] ancestors, const double[::1] coefficients,
    const int64_t[::1] holder_starts, const int32_t[::1] holders, const float[::1] strengths,
    float[::1] best, double[::1] totals,
):
    """Add to each set's total its best match for each of some nodes, times that node's coefficient.

    The nodes are given by their lists of ancestors. `holders` lists the sets that hold each ancestor, and `strengths`
    has a value for each of its entries. `best` is zeros, one for each set, and is left so.
    """
    cdef Py_ssize_t i, j, entry, holding
    cdef int32_t ancestor, holder
    with nogil:
        for i in range(coefficients.shape[0]):
            for entry in range(ancestor_starts[i], ancestor_starts[i + 1]):
                ancestor = ancestors[entry]
                for holding in range(holder_starts[ancestor], holder_starts[ancestor + 1]):
                    holder = holders[holding]
                    best[holder] = max(best[holder], strengths[holding])
            for j in range(totals.shape[0]):
                totals[j] += coefficients[i] * best[j]
                best[j] = 0


def sum_matches_in_pairs(
    const int64_t[::1] ancestor_starts, const int32_t[::1] ancestors,
    const int64_t[::1] member_starts, const int32_t[::1] members, const double[::1] coefficients,
    const int64_t[::1] held_starts, const int32_t[::1] held, const double[::1] strengths,
    const int64_t[::1] firsts, const int64_t[::1] seconds, double[::1] by_node, double[::1] out,
):
    """Fill `out` with the sum, over the members of each first set, of a coefficient times the best match in the second.

    A member is the number of its list of ancestors. `coefficients` has a value for each entry of `members`, and
    `strengths` for each entry of `held`. `by_node` is zeros, one for each node, and is left so.
    """
    cdef Py_ssize_t pair, entry
    cdef int32_t member
    cdef double total
    with nogil:
        for pair in range(out.shape[0]):
            for entry in range(held_starts[seconds[pair]], held_starts[seconds[pair] + 1]):
                by_node[held[entry]] = strengths[entry]
            total = 0
            for entry in range(member_starts[firsts[pair]], member_starts[firsts[pair] + 1]):
                member = members[entry]
                total += coefficients[entry] * greatest_of(
                    &by_node[0], &ancestors[0], ancestor_starts[member], ancestor_starts[member + 1]
                )
            out[pair] = total
            for entry in range(held_starts[seconds[pair]], held_starts[seconds[pair] + 1]):
                by_node[held[entry]] = 0
