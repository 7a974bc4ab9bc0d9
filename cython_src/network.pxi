# Which nodes of a network are nearly linked.

def rank_two_steps_away(const int64_t[::1] starts, const int32_t[::1] targets, const int32_t[::1] nodes,
                        Py_ssize_t busiest, const int64_t[::1] out_starts, int64_t[::1] found, double[::1] scores):
    """For each node, the best non-neighbours by the sum of 1 / degree over the neighbours that lead to them.

    They fill the node's part of `found` and `scores`, which is not empty.
    Neighbours of a degree above `busiest` are passed over. Places left over get -1 and the score 0.
    """
    cdef Py_ssize_t i, j, k, degree, reached, count
    cdef int32_t u, v
    cdef double* keys
    cdef int64_t* best
    cdef double[::1] sums = np.zeros(starts.shape[0] - 1)
    cdef int32_t[::1] touched = np.empty(starts.shape[0], np.int32)
    with nogil:
        for i in range(nodes.shape[0]):
            u, reached = nodes[i], 0
            for j in range(starts[u], starts[u + 1]):
                degree = starts[targets[j] + 1] - starts[targets[j]]
                if degree <= busiest:
                    for k in range(starts[targets[j]], starts[targets[j] + 1]):
                        touched[reached] = v = targets[k]
                        reached += sums[v] == 0
                        sums[v] += 1.0 / degree
            sums[u] = 0
            for j in range(starts[u], starts[u + 1]):
                sums[targets[j]] = 0
            keys, best, count = &scores[out_starts[u]], &found[out_starts[u]], out_starts[u + 1] - out_starts[u]
            clear_heap(keys, best, count)
            for j in range(reached):
                v = touched[j]
                if sums[v] and is_after(keys[0], best[0], -sums[v], v):
                    replace_farthest(keys, best, count, -sums[v], v)
                sums[v] = 0
            sort_heap(keys, best, count)
            for j in range(count):
                keys[j] = max(0, -keys[j])
