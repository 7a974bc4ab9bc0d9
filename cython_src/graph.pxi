# Loops over graphs. A graph is in CSR form: targets[starts[u]:starts[u + 1]] is the row of node u.

def index_pairs(rows, dict index, list keys, int32_t[:, ::1] out, as_pair):
    """Fill `out` from the iterator `rows`, numbering new keys as they come, and return how many rows were read.

    `as_pair(row, position)` is asked about every row that is not a plain pair.
    """
    cdef Py_ssize_t count = 0, side
    child = None
    for row in rows:
        if (type(row) is not tuple and type(row) is not list) or len(row) != 2:
            row = as_pair(row, count)
        for side in range(2):
            key = row[side]
            if side == 0 and count and key is child:  # a closure lists a child's pairs together
                out[count, 0] = out[count - 1, 0]
                continue
            try:
                number = index.get(key)
            except TypeError:
                as_pair(row, count)
                raise
            if number is None:
                number = index[key] = len(keys)
                keys.append(key)
            out[count, side] = number
            child = child if side else key
        count += 1
        if count == out.shape[0]:
            break
    return count


def longest_paths(const int64_t[::1] starts, const int32_t[::1] targets):
    """Return each node's distance from a root along its longest path, or None if there is a cycle."""
    cdef Py_ssize_t n = starts.shape[0] - 1, done = 0, queued = 0, i, j
    cdef int32_t u, v
    depths = np.zeros(n, np.int32)
    cdef int32_t[::1] depth = depths, waiting = np.zeros(n, np.int32), queue = np.empty(n, np.int32)
    with nogil:
        for j in range(targets.shape[0]):
            waiting[targets[j]] += 1
        for u in range(n):
            if waiting[u] == 0:
                queue[queued] = u
                queued += 1
        while done < queued:
            u = queue[done]
            done += 1
            for j in range(starts[u], starts[u + 1]):
                v = targets[j]
                waiting[v] -= 1
                if waiting[v] == 0:
                    queue[queued] = v
                    queued += 1
        for i in range(done - 1, -1, -1):
            u = queue[i]
            for j in range(starts[u], starts[u + 1]):
                depth[u] = max(depth[u], depth[targets[j]] + 1)
    return depths if done == n else None


def close_rows(const int64_t[::1] starts, const int32_t[::1] targets, const int32_t[::1] order, int64_t limit):
    """Return (first, lengths, ancestors) of an acyclic graph's closure, or None if it has more than `limit` pairs.

    `order` lists parents before children. Rows given deepest first are the quickest: most of a row is then seen.
    """
    cdef Py_ssize_t n = order.shape[0], used = 0, work = 0, i, j, k
    cdef int32_t u, parent, v
    firsts, lengths = np.zeros(n, np.int64), np.zeros(n, np.int64)
    found = np.empty(targets.shape[0] + n, np.int32)
    cdef int64_t[::1] first = firsts, length = lengths
    cdef int32_t[::1] out = found, seen_by = np.full(n, -1, np.int32)
    for i in range(n):
        if used + n > out.shape[0]:
            grown = np.empty(min(2 * used, limit) + n, np.int32)
            grown[:used] = found[:used]
            out = found = grown
        u = order[i]
        first[u] = used
        for j in range(starts[u], starts[u + 1]):
            parent = targets[j]
            if seen_by[parent] == u:
                continue
            seen_by[parent] = u
            out[used] = parent
            used += 1
            work += length[parent]
            for k in range(first[parent], first[parent] + length[parent]):
                v = out[k]
                if seen_by[v] != u:
                    seen_by[v] = u
                    out[used] = v
                    used += 1
        length[u] = used - first[u]
        if used > limit:
            return None
        if work > 10_000_000:
            work = 0
            PyErr_CheckSignals()
    return firsts, lengths, found[:used]


def mark_direct(const int64_t[::1] starts, const int32_t[::1] targets,
                const int64_t[::1] full_starts, const int32_t[::1] full_targets, uint8_t[::1] direct):
    """Flag each entry of the full rows that is a given pair, and in the full row of no deeper given parent.

    The given rows come deepest first.
    """
    cdef Py_ssize_t n = starts.shape[0] - 1, work = 0, j, k
    cdef int32_t u, parent
    cdef int32_t[::1] implied_for = np.full(n, -1, np.int32), direct_for = np.full(n, -1, np.int32)
    for u in range(n):
        for j in range(starts[u], starts[u + 1]):
            parent = targets[j]
            if implied_for[parent] != u:
                direct_for[parent] = u
                if j + 1 < starts[u + 1]:
                    work += full_starts[parent + 1] - full_starts[parent]
                    for k in range(full_starts[parent], full_starts[parent + 1]):
                        implied_for[full_targets[k]] = u
        for j in range(full_starts[u], full_starts[u + 1]):
            direct[j] = direct_for[full_targets[j]] == u
        if work > 10_000_000:
            work = 0
            PyErr_CheckSignals()


def widen_paths(const int64_t[::1] starts, const int32_t[::1] targets, const double[::1] weights,
                const int64_t[::1] full_starts, const int32_t[::1] full_targets, const int32_t[::1] order,
                double[::1] widths):
    """Raise the width of each entry of the closure to the least weight on its strongest path found so far.

    Returns whether any rose. Without cycles, one call with parents first finds them all.
    """
    cdef Py_ssize_t i, j, k
    cdef int32_t u, parent
    cdef bint rose = False
    cdef double[::1] best = np.zeros(order.shape[0])
    for i in range(order.shape[0]):
        u = order[i]
        for j in range(full_starts[u], full_starts[u + 1]):
            best[full_targets[j]] = widths[j]
        for j in range(starts[u], starts[u + 1]):
            parent = targets[j]
            best[parent] = max(best[parent], weights[j])
            for k in range(full_starts[parent], full_starts[parent + 1]):
                best[full_targets[k]] = max(best[full_targets[k]], min(weights[j], widths[k]))
        for j in range(full_starts[u], full_starts[u + 1]):
            rose |= best[full_targets[j]] > widths[j]
            widths[j] = best[full_targets[j]]
        PyErr_CheckSignals()
    return rose


def find_entries(const int64_t[::1] starts, const int32_t[::1] targets, const int32_t[::1] owners,
                 const int32_t[::1] wanted, const int64_t[::1] order, int64_t[::1] entries):
    """Find the entry of each pair (owner, wanted), or -1. `order` lists the pairs owner by owner."""
    cdef Py_ssize_t i, j, pair
    cdef int32_t u = -1
    cdef int64_t[::1] entry_of = np.full(starts.shape[0] - 1, -1, np.int64)
    with nogil:
        for i in range(order.shape[0]):
            pair = order[i]
            if owners[pair] != u:
                u = owners[pair]
                for j in range(starts[u], starts[u + 1]):
                    entry_of[targets[j]] = j
            j = entry_of[wanted[pair]]
            entries[pair] = j if starts[u] <= j < starts[u + 1] else -1


def gather_rows(const int64_t[::1] first, const int64_t[::1] starts, const uint8_t[::1] source, uint8_t[::1] out,
                Py_ssize_t item_size):
    """Copy the items of `source` from first[u] on into row u of `out`."""
    cdef Py_ssize_t u
    with nogil:
        for u in range(first.shape[0]):
            if starts[u + 1] > starts[u]:
                memcpy(&out[starts[u] * item_size], &source[first[u] * item_size],
                       (starts[u + 1] - starts[u]) * item_size)


def measure_tree(const int32_t[::1] parent, const int32_t[::1] order):
    """Return each node's subtree size, height and place in depth-first order. `order` lists parents first."""
    cdef Py_ssize_t n = order.shape[0], i
    cdef int32_t u, above, next_root = 0
    sizes, heights, places = np.ones(n, np.int32), np.zeros(n, np.int32), np.empty(n, np.int32)
    cdef int32_t[::1] size = sizes, height = heights, place = places, next_child = np.empty(n, np.int32)
    with nogil:
        for i in range(n - 1, -1, -1):
            u = order[i]
            above = parent[u]
            if above >= 0:
                size[above] += size[u]
                height[above] = max(height[above], height[u] + 1)
        for i in range(n):
            u = order[i]
            above = parent[u]
            if above < 0:
                place[u] = next_root
                next_root += size[u]
            else:
                place[u] = next_child[above]
                next_child[above] += size[u]
            next_child[u] = place[u] + 1
    return sizes, heights, places
