# The inner loop of the starting layout, which turns each child away from its parent's direction.

cdef enum:
    COORDINATES_BETWEEN_SIGNAL_CHECKS = 100_000  # so that Ctrl-C stops a long loop
    SIBLINGS_CHECKED = 256  # so that a node with very many children takes linear time


cdef inline void random_tangent(
    double* out, const double* direction, Py_ssize_t size, Py_ssize_t stride, uint64_t* state
) noexcept nogil:
    """Fill `out` with a random unit vector at right angles to `direction`."""
    cdef Py_ssize_t k
    cdef int32_t bits
    cdef double length = 0
    while length < 1e-3:
        for k in range(size):
            # The sum of two uniform draws, of 15 bits each, is a cheap stand-in for a normal one.
            bits = random_below(state, 1 << 30)
            out[k] = ((bits >> 15) + (bits & 0x7FFF) + 1) / <double>(1 << 15) - 1
        blend(out, 1, direction, -dot(out, direction, stride), stride)
        length = sqrt(dot(out, out, stride))
    scale(out, 1 / length, stride)


def spread_children(
    double[:, ::1] directions, double[::1] half_angles, double[::1] slack, Py_ssize_t size,
    const int32_t[::1] nodes, const int32_t[::1] parents, const int32_t[::1] axes,
    const double[::1] offsets, const double[::1] widths, const double[::1] margins, const double[::1] margins_below,
    double inward, Py_ssize_t tries, uint64_t seed,
):
    """Give each of `nodes` a cone inside its parent's, and as clear of its siblings' cones as `tries` draws find.

    `directions`, `half_angles` and `slack` have a place for every node of the graph, and receive the results. The other
    arrays have one for each of `nodes`, where parents come before their children, and siblings together.

    A node's half angle is the share `widths` of its parent's. Its direction is turned away from that of its axis, a
    node that is mostly its parent, by the share `offsets` of the axis's half angle. In two dimensions the sign of the
    offset picks the side.

    The cone then shrinks by exp(-margin), and the offset by exp(-inward margin). The margin is cut in proportion where
    `margins_below`, the sum of the margins from here down, exceeds the parent's `slack`.
    """
    cdef Py_ssize_t i, j, _attempt
    cdef int32_t node, parent, sibling
    cdef double margin, angle, clearance, best_clearance, needed_gap, squared_gap
    cdef double* direction
    cdef double* axis
    cdef uint64_t state
    cdef Py_ssize_t stride = directions.shape[1]
    cdef Py_ssize_t first_sibling = 0
    cdef Py_ssize_t checked = SIBLINGS_CHECKED if tries > 1 else 0
    cdef double[::1] trial = np.zeros(stride)
    with nogil:
        for i in range(nodes.shape[0]):
            if i % (1 + COORDINATES_BETWEEN_SIGNAL_CHECKS // stride) == 0:
                with gil:
                    PyErr_CheckSignals()
            node = nodes[i]
            parent = parents[i]
            direction = &directions[node, 0]
            axis = &directions[axes[i], 0]
            margin = margins[i] * max(0, min(1, slack[parent] / margins_below[i]))
            slack[node] = slack[parent] - margin
            half_angles[node] = half_angles[parent] * widths[i] * exp(-margin)
            angle = half_angles[axes[i]] * offsets[i] * exp(-margin * inward)
            if size == 2:
                direction[0] = cos(angle) * axis[0] - sin(angle) * axis[1]
                direction[1] = sin(angle) * axis[0] + cos(angle) * axis[1]
                continue

            if parent != parents[first_sibling]:
                first_sibling = i
            state = random_stream(seed, node)
            best_clearance = -1
            for _attempt in range(tries):
                random_tangent(&trial[0], axis, size, stride, &state)
                blend(&trial[0], sin(angle), axis, cos(angle), stride)
                # From a clearance of 1 on, the cone overlaps none of the siblings' cones.
                clearance = INFINITY
                for j in range(max(first_sibling, i - checked), i):
                    sibling = nodes[j]
                    needed_gap = half_angles[node] + half_angles[sibling] + TINY
                    squared_gap = squared_difference(&trial[0], &directions[sibling, 0], stride)
                    clearance = min(clearance, squared_gap / (needed_gap * needed_gap))
                    if clearance <= best_clearance:
                        break
                if clearance > best_clearance:
                    best_clearance = clearance
                    copy_row(direction, &trial[0], stride)
                if best_clearance >= 1:
                    break
