# Shortest paths over links with lengths, by Dijkstra's algorithm.

cdef struct Reached:
    # A node, and the length of a path to it. It takes the room of two doubles.
    double length
    int32_t node


cdef struct Frontier:
    # The nodes that wait to be settled, in entries[first:stop]. They form a binary min-heap or, if all links are
    # equally long, a plain queue, which makes the search breadth-first.
    Reached* entries
    Py_ssize_t first
    Py_ssize_t stop
    bint is_queue


cdef inline void push_reached(Frontier* frontier, double length, int32_t node) noexcept nogil:
    cdef Py_ssize_t place = frontier.stop
    frontier.stop += 1
    while not frontier.is_queue and place != 0 and frontier.entries[(place - 1) >> 1].length > length:
        frontier.entries[place] = frontier.entries[(place - 1) >> 1]
        place = (place - 1) >> 1
    frontier.entries[place].length = length
    frontier.entries[place].node = node


cdef inline void start_search(Frontier* frontier, double length, int32_t node) noexcept nogil:
    frontier.first = 0
    frontier.stop = 0
    push_reached(frontier, length, node)


cdef inline Reached pop_nearest(Frontier* frontier) noexcept nogil:
    cdef Reached* entries = frontier.entries
    cdef Reached nearest = entries[frontier.first]
    if frontier.is_queue:
        frontier.first += 1
        return nearest

    # Sift the last entry down from the top.
    cdef Py_ssize_t place = 0
    cdef Py_ssize_t child = 1
    frontier.stop -= 1
    while child < frontier.stop:
        child += entries[child + 1].length < entries[child].length
        if entries[frontier.stop].length <= entries[child].length:
            break
        entries[place] = entries[child]
        place = child
        child = 2 * child + 1
    entries[place] = entries[frontier.stop]
    return nearest


def measure_paths(
    const int32_t[::1] parents, const int32_t[::1] ends, const double[::1] branches, const int32_t[::1] core_of,
    const int64_t[::1] starts, const int32_t[::1] targets, const double[::1] lengths, bint is_uniform,
    const int32_t[::1] sources, double[:, ::1] paths,
):
    """Fill a row of `paths` for each source, with the length of the shortest path to every node.

    Nodes are numbered in depth-first order of a spanning tree. The subtree of node v ends before `ends[v]`, and the
    link to its parent is `branches[v]` long.

    Only the core is searched, which is the part of the graph that holds the root and every cycle. `starts`, `targets`
    and `lengths` give its links, under the numbers in `core_of`. The other nodes have -1 there, and are reached along
    the tree. `is_uniform` says that all links are equally long.
    """
    cdef Py_ssize_t i, entry, node
    cdef int32_t source
    cdef double length
    cdef double* row
    cdef Reached nearest
    cdef double[::1] core_paths = np.empty(starts.shape[0] - 1)
    cdef double[:, ::1] storage = np.empty((targets.shape[0] + 1, 2))
    cdef Frontier frontier = Frontier(entries=<Reached*>&storage[0, 0], first=0, stop=0, is_queue=is_uniform)
    with nogil:
        for i in range(sources.shape[0]):
            source = sources[i]
            row = &paths[i, 0]

            # Climb from the source to the core.
            node = source
            length = 0
            while core_of[node] < 0:
                row[node] = length
                length += branches[node]
                node = parents[node]

            # Search the core.
            core_paths[:] = INFINITY
            core_paths[core_of[node]] = length
            start_search(&frontier, length, core_of[node])
            while frontier.first < frontier.stop:
                nearest = pop_nearest(&frontier)
                if nearest.length != core_paths[nearest.node]:  # a shorter path has been found since
                    continue
                for entry in range(starts[nearest.node], starts[nearest.node + 1]):
                    length = nearest.length + lengths[entry]
                    if length < core_paths[targets[entry]]:
                        core_paths[targets[entry]] = length
                        push_reached(&frontier, length, targets[entry])

            # Descend to all the nodes that the climb did not pass.
            for node in range(parents.shape[0]):
                if core_of[node] >= 0:
                    row[node] = core_paths[core_of[node]]
                elif not node <= source < ends[node]:
                    row[node] = row[parents[node]] + branches[node]


def nearest_in_graph(
    const int64_t[::1] starts, const int32_t[::1] targets, const double[::1] lengths, bint is_uniform,
    const int32_t[::1] nodes, int32_t[:, ::1] found, float[:, ::1] paths,
):
    """Fill a row of `found` with the nodes nearest to each of `nodes`, and a row of `paths` with their path lengths.

    Places left over get the node itself and the length 0. Each node's links must be in order of length, because a
    search reads only as many of them as it has places to fill.
    """
    cdef Py_ssize_t i, j, filled, degree, first, offset, entry
    cdef uint64_t state
    cdef Reached nearest
    cdef Py_ssize_t count = found.shape[1]
    cdef int32_t[::1] settled_by = np.full(starts.shape[0] - 1, -1, np.int32)
    cdef double[:, ::1] storage = np.empty(((count + 1) * (count + 1) + 1, 2))
    cdef Frontier frontier = Frontier(entries=<Reached*>&storage[0, 0], first=0, stop=0, is_queue=is_uniform)
    with nogil:
        for i in range(nodes.shape[0]):
            state = random_stream(0, nodes[i])
            filled = -1  # the node itself is settled first, and takes no place
            start_search(&frontier, 0, nodes[i])
            while frontier.first < frontier.stop and filled < count:
                nearest = pop_nearest(&frontier)
                if settled_by[nearest.node] == i:
                    continue
                settled_by[nearest.node] = i
                if filled >= 0:
                    found[i, filled] = nearest.node
                    paths[i, filled] = nearest.length
                filled += 1

                # Equal links are read from a random place on, or all searches would meet the same few siblings.
                degree = starts[nearest.node + 1] - starts[nearest.node]
                first = random_below(&state, degree) if is_uniform else 0
                for j in range(first, first + min(degree, count + 1)):
                    offset = j if j < degree else j - degree
                    entry = starts[nearest.node] + offset
                    push_reached(&frontier, nearest.length + lengths[entry], targets[entry])
            for j in range(filled, count):
                found[i, j] = nodes[i]
                paths[i, j] = 0
