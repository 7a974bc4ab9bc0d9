# Shortest paths over links with lengths.

cdef struct Reached:
    double length
    int32_t node


cdef struct Frontier:
    # A binary heap or, if all links are equally long, a queue.
    Reached* entries
    Py_ssize_t first, stop
    bint is_queue


cdef inline void push_reached(Frontier* frontier, double length, int32_t node) noexcept nogil:
    cdef Py_ssize_t place = frontier.stop
    frontier.stop += 1
    while not frontier.is_queue and place and frontier.entries[(place - 1) >> 1].length > length:
        frontier.entries[place] = frontier.entries[(place - 1) >> 1]
        place = (place - 1) >> 1
    frontier.entries[place].length, frontier.entries[place].node = length, node


cdef inline Reached pop_nearest(Frontier* frontier) noexcept nogil:
    cdef Reached* entries = frontier.entries
    cdef Reached nearest = entries[frontier.first]
    cdef Py_ssize_t place = 0, child = 1
    if frontier.is_queue:
        frontier.first += 1
        return nearest
    frontier.stop -= 1
    while child < frontier.stop:
        child += entries[child + 1].length < entries[child].length
        if entries[frontier.stop].length <= entries[child].length:
            break
        entries[place] = entries[child]
        place, child = child, 2 * child + 1
    entries[place] = entries[frontier.stop]
    return nearest


def measure_paths(const int32_t[::1] parent, const int32_t[::1] ends, const double[::1] branches,
                  const int32_t[::1] core_of, const int64_t[::1] starts, const int32_t[::1] targets,
                  const double[::1] lengths, bint is_uniform, const int32_t[::1] sources, double[:, ::1] paths):
    """Fill a row of `paths` for each source.

    The nodes are in depth-first order of a spanning tree: the subtree of v ends before `ends[v]`, and its link to its
    parent is `branches[v]` long. Only the core is searched, whose links are given under the numbers in `core_of`. It
    holds the root and every cycle. The other nodes have -1 there, and are reached along the tree.
    """
    cdef double[::1] to_core = np.empty(starts.shape[0] - 1)
    cdef double[:, ::1] space = np.empty((targets.shape[0] + 1, 2))
    cdef Frontier frontier = Frontier(<Reached*>&space[0, 0], 0, 0, is_uniform)
    cdef Reached nearest
    cdef Py_ssize_t i, j, v
    cdef int32_t source
    cdef double length
    cdef double* row
    with nogil:
        for i in range(sources.shape[0]):
            row, source, length = &paths[i, 0], sources[i], 0
            v = source
            while core_of[v] < 0:
                row[v] = length
                length += branches[v]
                v = parent[v]
            to_core[:] = INFINITY
            to_core[core_of[v]], frontier.first, frontier.stop = length, 0, 0
            push_reached(&frontier, length, core_of[v])
            while frontier.first < frontier.stop:
                nearest = pop_nearest(&frontier)
                if nearest.length == to_core[nearest.node]:
                    for j in range(starts[nearest.node], starts[nearest.node + 1]):
                        length = nearest.length + lengths[j]
                        if length < to_core[targets[j]]:
                            to_core[targets[j]] = length
                            push_reached(&frontier, length, targets[j])
            for v in range(parent.shape[0]):
                if core_of[v] >= 0:
                    row[v] = to_core[core_of[v]]
                elif not v <= source < ends[v]:
                    row[v] = row[parent[v]] + branches[v]


def nearest_in_graph(const int64_t[::1] starts, const int32_t[::1] targets, const double[::1] lengths, bint is_uniform,
                     const int32_t[::1] nodes, int32_t[:, ::1] found, float[:, ::1] paths):
    """For each of `nodes`, the nearest others and the paths to them. A node stands in for any that it lacks.

    Each node's links are in order of length, so a search reads only as many of them as it has places to fill.
    """
    cdef Py_ssize_t count = found.shape[1], i, j, filled, degree, first, entry
    cdef int32_t[::1] settled_by = np.full(starts.shape[0] - 1, -1, np.int32)
    cdef double[:, ::1] space = np.empty(((count + 1) * (count + 1) + 1, 2))
    cdef Frontier frontier = Frontier(<Reached*>&space[0, 0], 0, 0, is_uniform)
    cdef Reached nearest
    cdef uint64_t state
    with nogil:
        for i in range(nodes.shape[0]):
            filled, frontier.first, frontier.stop, state = -1, 0, 0, random_stream(0, nodes[i])
            push_reached(&frontier, 0, nodes[i])
            while frontier.first < frontier.stop and filled < count:
                nearest = pop_nearest(&frontier)
                if settled_by[nearest.node] == i:
                    continue
                settled_by[nearest.node] = i
                if filled >= 0:
                    found[i, filled], paths[i, filled] = nearest.node, nearest.length
                filled += 1
                degree = starts[nearest.node + 1] - starts[nearest.node]
                first = random_below(&state, degree) if is_uniform else 0  # or all would meet the same few siblings
                for j in range(first, first + min(degree, count + 1)):
                    entry = starts[nearest.node] + (j if j < degree else j - degree)
                    push_reached(&frontier, nearest.length + lengths[entry], targets[entry])
            for j in range(filled, count):
                found[i, j], paths[i, j] = nodes[i], 0
