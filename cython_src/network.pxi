# Finds the nodes of a network that are not linked, but are likely to be.

def rank_two_steps_away(
    const int64_t[::1] starts, const int32_t[::1] targets, const int32_t[::1] nodes, Py_ssize_t max_degree,
    const int64_t[::1] out_starts, int64_t[::1] found, double[::1] scores,
):
    """Find the best two-hop neighbours of each of `nodes`, by the resource allocation index.

    That index is the sum of 1 / degree over the neighbours that two nodes share. Neighbours of a degree above
    `max_degree` are passed over. The results fill the node's row of `found` and `scores`, best first. `out_starts`
    marks those rows, which must not be empty. Places left over get the node -1 and the score 0.
    """
    cdef Py_ssize_t i, j, entry, k, degree, reached_count, count
    cdef int32_t node, neighbour, candidate
    cdef double key
    cdef double* heap_keys
    cdef int64_t* heap_rows
    cdef double[::1] sums = np.zeros(starts.shape[0] - 1)  # all 0 between two nodes
    cdef int32_t[::1] reached = np.empty(starts.shape[0], np.int32)
    with nogil:
        for i in range(nodes.shape[0]):
            node = nodes[i]
            reached_count = 0
            for entry in range(starts[node], starts[node + 1]):
                neighbour = targets[entry]
                degree = starts[neighbour + 1] - starts[neighbour]
                if degree > max_degree:
                    continue
                for k in range(starts[neighbour], starts[neighbour + 1]):
                    candidate = targets[k]
                    reached[reached_count] = candidate
                    reached_count += sums[candidate] == 0  # keeps it only if it is new, without a branch
                    sums[candidate] += 1.0 / degree

            # The node and its neighbours are no candidates.
            sums[node] = 0
            for entry in range(starts[node], starts[node + 1]):
                sums[targets[entry]] = 0

            heap_keys = &scores[out_starts[node]]
            heap_rows = &found[out_starts[node]]
            count = out_starts[node + 1] - out_starts[node]
            clear_heap(heap_keys, heap_rows, count)
            for j in range(reached_count):
                candidate = reached[j]
                key = -sums[candidate]
                if key != 0 and ranks_after(heap_keys[0], heap_rows[0], key, candidate):
                    replace_worst(heap_keys, heap_rows, count, key, candidate)
                sums[candidate] = 0
            sort_heap(heap_keys, heap_rows, count)
            for j in range(count):
                heap_keys[j] = max(0, -heap_keys[j])
