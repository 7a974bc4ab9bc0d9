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
