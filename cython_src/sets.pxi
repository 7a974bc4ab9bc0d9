# Best matches between sets, for eight points at a time. Gaps need float64; what follows from them does not.

cpdef enum:
    MATCH_BLOCK = 8


def scaled_squares(const double[:, ::1] columns, const double[::1] own_factors, const double[:, ::1] members,
                   const double[::1] factors, float[:, ::1] out):
    """|u - v|^2 a(u) a(v), with a row for each of `members`. `columns` has a row for each coordinate of the points."""
    cdef Py_ssize_t i, j, k
    cdef lanes value, gap, low, high
    cdef double[MATCH_BLOCK] squares
    with nogil:
        for i in range(members.shape[0]):
            low = high = splat(0)
            for k in range(members.shape[1]):
                value = splat(members[i, k])
                gap = minus(load(&columns[k, 0]), value)
                low = plus(low, times(gap, gap))
                gap = minus(load(&columns[k, 4]), value)
                high = plus(high, times(gap, gap))
            store(squares, times(times(low, load(&own_factors[0])), splat(factors[i])))
            store(squares + 4, times(times(high, load(&own_factors[4])), splat(factors[i])))
            for j in range(MATCH_BLOCK):
                out[i, j] = <float>squares[j]


def best_matches(float[:, ::1] half_distances, const float[::1] own_half_radii, const double[::1] radii,
                 const int64_t[::1] starts, const int64_t[::1] members, float[:, ::1] by_set, double[::1] by_member):
    """Turn half distances into shared depths, in place. Give the greatest of each column among each set's rows, and
    raise `by_member` to the greatest of each row.
    """
    cdef Py_ssize_t i, j, k
    cdef float* row
    cdef float[MATCH_BLOCK] own
    cdef float half, most
    cdef octet best
    with nogil:
        memcpy(own, &own_half_radii[0], sizeof(own))
        for i in range(half_distances.shape[0]):
            row, half = &half_distances[i, 0], <float>(radii[i] / 2)
            for k in range(MATCH_BLOCK):
                row[k] = own[k] + half - row[k]
        for i in range(half_distances.shape[0]):
            row = &half_distances[i, 0]
            most = max(max(max(row[0], row[1]), max(row[2], row[3])), max(max(row[4], row[5]), max(row[6], row[7])))
            by_member[i] = max(by_member[i], most)
        for i in range(starts.shape[0] - 1):
            best = no_octet()
            for j in range(starts[i], starts[i + 1]):
                best = greater(best, &half_distances[members[j], 0])
            memcpy(&by_set[i, 0], &best, sizeof(best))
