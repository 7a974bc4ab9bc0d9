# The starting layout's one loop: turn each child away from its parent's direction.

cdef Py_ssize_t SIGNAL_WORK = 100_000  # coordinates placed between two chances for Ctrl-C
cdef Py_ssize_t SIBLINGS_CHECKED = 256  # so that a node with very many children takes linear time


cdef inline void random_tangent(double* out, const double* direction, Py_ssize_t size, Py_ssize_t stride,
                                uint64_t* state) noexcept nogil:
    """A random unit vector at right angles to `direction`."""
    cdef Py_ssize_t k
    cdef double length = 0
    while length < 1e-3:
        for k in range(size):
            out[k] = (random_below(state, 1 << 20) + random_below(state, 1 << 20)) / <double>(1 << 20) - 1
        blend(out, 1, direction, -dot(out, direction, stride), stride)
        length = sqrt(dot(out, out, stride))
    scale(out, 1 / length, stride)


def spread_children(double[:, ::1] directions, double[::1] half_angles, double[::1] slack, Py_ssize_t size,
                    const int32_t[::1] nodes, const int32_t[::1] parents, const int32_t[::1] axes,
                    const double[::1] offsets, const double[::1] widths, const double[::1] margins,
                    const double[::1] margins_below, double inward, Py_ssize_t tries, uint64_t seed):
    """Give each of `nodes` a cone inside its parent's: the clearest of its siblings in so many `tries`.

    Parents come before their children, and siblings together. `widths` are shares of the parent's half angle. A node
    is turned away from its entry of `axes`, mostly its parent, by the share `offsets` of that one's half angle; in two
    dimensions the sign picks the side. The cone shrinks by a further exp(-margin), or by less where the margins from
    here down exceed the parent's `slack`. The offset shrinks by exp(-inward margin).
    """
    cdef Py_ssize_t stride = directions.shape[1], eldest = 0, i, j, _attempt
    cdef double[::1] trial = np.zeros(stride)
    cdef double margin, angle, clearance, best, needed, apart
    cdef double* own
    cdef double* above
    cdef int32_t u, parent
    cdef uint64_t state
    with nogil:
        for i in range(nodes.shape[0]):
            if i % (1 + SIGNAL_WORK // stride) == 0:
                with gil:
                    PyErr_CheckSignals()
            u, parent = nodes[i], parents[i]
            own, above = &directions[u, 0], &directions[axes[i], 0]
            margin = margins[i] * max(0, min(1, slack[parent] / margins_below[i]))
            slack[u] = slack[parent] - margin
            half_angles[u] = half_angles[parent] * widths[i] * exp(-margin)
            angle = half_angles[axes[i]] * offsets[i] * exp(-margin * inward)
            if size == 2:
                own[0] = cos(angle) * above[0] - sin(angle) * above[1]
                own[1] = sin(angle) * above[0] + cos(angle) * above[1]
                continue
            if parent != parents[eldest]:
                eldest = i
            state = random_stream(seed, u)
            best = -1
            for _attempt in range(tries):
                random_tangent(&trial[0], above, size, stride, &state)
                blend(&trial[0], sin(angle), above, cos(angle), stride)
                clearance = INFINITY
                for j in range(max(eldest, i - SIBLINGS_CHECKED), i):
                    needed = half_angles[u] + half_angles[nodes[j]] + 1e-100
                    apart = squared_difference(&trial[0], &directions[nodes[j], 0], stride)
                    clearance = min(clearance, apart / (needed * needed))
                    if clearance <= best:
                        break
                if clearance > best:
                    best = clearance
                    copy_row(own, &trial[0], stride)
                if best >= 1:
                    break
