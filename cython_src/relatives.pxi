# A node's kin: the nodes near it in the graph, but for its ancestors, that share the most ancestors with it.


def find_relatives(const int64_t[::1] starts, const int32_t[::1] ancestors, const int64_t[::1] link_starts,
             const int32_t[::1] links, const int32_t[::1] nodes, const int32_t[::1] budgets, Py_ssize_t widest,
             int32_t[::1] marks, int32_t[:, ::1] kin):
    """Fill each node's column of `kin`, best first by the Jaccard index of the ancestors; places left over stay.

    A breadth-first search over `links`, which run both ways, meets as many candidates as the node's budget. It follows
    at most `widest` links of any node, from a place that differs between searches. `marks` starts as -1.
    """
    cdef Py_ssize_t i, j, k, done, queued, met, degree, shared, count = kin.shape[0], longest = 0
    cdef int32_t u, v, near
    for i in range(nodes.shape[0]):
        longest = max(longest, starts[nodes[i] + 1] - starts[nodes[i]] + budgets[i])
    cdef int32_t[::1] queue = np.empty(longest + widest + 1, np.int32)
    cdef int32_t[::1] above = np.full(marks.shape[0], -1, np.int32)
    cdef double[::1] keys = np.empty(count)
    cdef int64_t[::1] best = np.empty(count, np.int64)
    cdef double key
    with nogil:
        for i in range(nodes.shape[0]):
            u = queue[0] = nodes[i]
            marks[u] = above[u] = u
            for j in range(starts[u], starts[u + 1]):
                above[ancestors[j]] = u
            clear_heap(&keys[0], &best[0], count)
            done, queued, met = 0, 1, 0
            while done < queued and met < budgets[i]:
                near = queue[done]
                done += 1
                degree = link_starts[near + 1] - link_starts[near]
                for j in range(min(degree, widest)):
                    v = links[link_starts[near] + (j if degree <= widest else (j + u) % degree)]
                    if marks[v] == u:
                        continue
                    marks[v], queue[queued] = u, v
                    queued += 1
                    if above[v] == u:
                        continue
                    met, shared = met + 1, 0
                    for k in range(starts[v], starts[v + 1]):
                        shared += above[ancestors[k]] == u
                    key = -shared / <double>(starts[u + 1] - starts[u] + starts[v + 1] - starts[v] + 2 - shared)
                    if key < keys[0] and shared:
                        replace_farthest(&keys[0], &best[0], count, key, v)
            sort_heap(&keys[0], &best[0], count)
            for j in range(count):
                if best[j] >= 0:
                    kin[j, u] = best[j]
