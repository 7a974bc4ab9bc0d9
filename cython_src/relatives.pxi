# Finds a node's relatives: the nodes near it in the graph that share the most ancestors with it, but are not its
# ancestors.

def find_relatives(
    const int64_t[::1] starts, const int32_t[::1] ancestors,
    const int64_t[::1] parent_starts, const int32_t[::1] parents,
    const int64_t[::1] child_starts, const int32_t[::1] children,
    const int32_t[::1] nodes, const int32_t[::1] budgets, Py_ssize_t max_links, int32_t[:, ::1] relatives,
):
    """Fill the column of `relatives` for each of `nodes`, best first. Places left over stay as they are.

    Candidates rank by the Jaccard index of the two sets of ancestors, each with its own node. They come from a
    breadth-first search over parents and children, which ends once it has met the node's budget of them. It follows
    at most `max_links` links of any node, from a place that differs between searches.
    """
    cdef Py_ssize_t i, j, entry, done, queued, candidate_count, parent_count, degree, offset, shared, sizes
    cdef int32_t node, current, candidate
    cdef double key
    cdef Py_ssize_t count = relatives.shape[0]
    cdef Py_ssize_t longest_search = 0
    for i in range(nodes.shape[0]):
        node = nodes[i]
        longest_search = max(longest_search, starts[node + 1] - starts[node] + budgets[i])
    cdef int32_t[::1] queue = np.empty(longest_search + max_links + 1, np.int32)
    cdef int32_t[::1] seen_by = np.full(starts.shape[0] - 1, -1, np.int32)
    cdef int32_t[::1] ancestor_of = np.full(starts.shape[0] - 1, -1, np.int32)
    cdef double[::1] heap_keys = np.empty(count)
    cdef int64_t[::1] heap_rows = np.empty(count, np.int64)
    with nogil:
        for i in range(nodes.shape[0]):
            node = nodes[i]
            ancestor_of[node] = node
            for entry in range(starts[node], starts[node + 1]):
                ancestor_of[ancestors[entry]] = node
            clear_heap(&heap_keys[0], &heap_rows[0], count)

            seen_by[node] = node
            queue[0] = node
            queued = 1
            done = 0
            candidate_count = 0
            while done < queued and candidate_count < budgets[i]:
                current = queue[done]
                done += 1
                parent_count = parent_starts[current + 1] - parent_starts[current]
                degree = parent_count + child_starts[current + 1] - child_starts[current]
                for j in range(min(degree, max_links)):
                    offset = j if degree <= max_links else (j + node) % degree
                    if offset < parent_count:
                        candidate = parents[parent_starts[current] + offset]
                    else:
                        candidate = children[child_starts[current] + offset - parent_count]
                    if seen_by[candidate] == node:
                        continue
                    seen_by[candidate] = node
                    queue[queued] = candidate
                    queued += 1
                    if ancestor_of[candidate] == node:
                        continue

                    candidate_count += 1
                    shared = 0
                    for entry in range(starts[candidate], starts[candidate + 1]):
                        shared += ancestor_of[ancestors[entry]] == node
                    sizes = starts[node + 1] - starts[node] + starts[candidate + 1] - starts[candidate] + 2
                    key = -shared / <double>(sizes - shared)
                    if key < heap_keys[0] and shared > 0:
                        replace_worst(&heap_keys[0], &heap_rows[0], count, key, candidate)

            sort_heap(&heap_keys[0], &heap_rows[0], count)
            for j in range(count):
                if heap_rows[j] >= 0:
                    relatives[j, node] = heap_rows[j]
