# Loops over graphs.
#
# A graph is in CSR form: targets[starts[u]:starts[u + 1]] is the row of node u, and a place in `targets` is an entry.
# In a hierarchy a row holds the node's parents, and in its closure all the node's ancestors.
#
# An array such as `seen_by` marks nodes with the number of the node in hand, so it never needs to be cleared.

cdef enum:
    ENTRIES_BETWEEN_SIGNAL_CHECKS = 10_000_000  # so that Ctrl-C stops a long loop


def index_pairs(rows, dict index, list keys, int32_t[:, ::1] out, as_pair):
    """Fill `out` with the numbers of the keys in the iterator `rows`, and return how many rows were read.

    A new key is added to `index` and `keys`. `as_pair(row, position)` gets every row that is not a plain pair of
    hashable keys, and either returns a pair or raises an error that explains.
    """
    cdef Py_ssize_t count = 0
    previous_child = None
    for row in rows:
        if (type(row) is not tuple and type(row) is not list) or len(row) != 2:
            row = as_pair(row, count)
        child, parent = row
        try:
            # A closure lists a child's pairs together, so this saves nearly half of the look-ups.
            if count > 0 and child is previous_child:
                out[count, 0] = out[count - 1, 0]
            else:
                out[count, 0] = number_of(child, index, keys)
            out[count, 1] = number_of(parent, index, keys)
        except TypeError:
            as_pair(row, count)
            raise
        previous_child = child
        count += 1
        if count == out.shape[0]:
            break
    return count


cdef inline int32_t number_of(key, dict index, list keys) except -1:
    number = index.get(key)
    if number is None:
        number = len(keys)
        index[key] = number
        keys.append(key)
    return number


def group_values(const int32_t[:] groups, const int32_t[:] values, Py_ssize_t group_count):
    """Return (starts, targets) of the rows that hold each group's values, in their order. This is a counting sort."""
    cdef Py_ssize_t i
    start_array = np.zeros(group_count + 2, np.int64)
    target_array = np.empty(groups.shape[0], np.int32)
    cdef int64_t[::1] starts = start_array
    cdef int32_t[::1] targets = target_array
    with nogil:
        # A row is counted two places on. The place between then runs from the row's start to its end.
        for i in range(groups.shape[0]):
            starts[groups[i] + 2] += 1
        for i in range(group_count):
            starts[i + 2] += starts[i + 1]
        for i in range(groups.shape[0]):
            targets[starts[groups[i] + 1]] = values[i]
            starts[groups[i] + 1] += 1
    return start_array[:group_count + 1], target_array


def transpose_rows(
    const int64_t[::1] starts, const int32_t[::1] targets, const int32_t[::1] order, Py_ssize_t target_count
):
    """Return (starts, targets) of the reversed pairs, without repeats. Each new row is sorted as `order` is."""
    cdef Py_ssize_t i, entry
    cdef int32_t node, target
    start_array = np.zeros(target_count + 2, np.int64)
    cdef int64_t[::1] new_starts = start_array
    cdef int32_t[::1] seen_by = np.full(target_count, -1, np.int32)
    with nogil:
        for node in range(order.shape[0]):
            for entry in range(starts[node], starts[node + 1]):
                target = targets[entry]
                new_starts[target + 2] += seen_by[target] != node  # two places on, as in `group_values`
                seen_by[target] = node
        for i in range(target_count):
            new_starts[i + 2] += new_starts[i + 1]
            seen_by[i] = -1

    target_array = np.empty(new_starts[target_count + 1], np.int32)
    cdef int32_t[::1] new_targets = target_array
    with nogil:
        for i in range(order.shape[0]):
            node = order[i]
            for entry in range(starts[node], starts[node + 1]):
                target = targets[entry]
                if seen_by[target] != node:
                    seen_by[target] = node
                    new_targets[new_starts[target + 1]] = node
                    new_starts[target + 1] += 1
    return start_array[:target_count + 1], target_array


def longest_paths(const int64_t[::1] starts, const int32_t[::1] targets):
    """Return the length of each node's longest path to a root, or None if there is a cycle."""
    cdef Py_ssize_t i, entry
    cdef int32_t node, parent
    cdef Py_ssize_t node_count = starts.shape[0] - 1
    cdef Py_ssize_t queued = 0
    cdef Py_ssize_t done = 0
    depth_array = np.zeros(node_count, np.int32)
    cdef int32_t[::1] depths = depth_array
    cdef int32_t[::1] children_left = np.zeros(node_count, np.int32)
    cdef int32_t[::1] queue = np.empty(node_count, np.int32)
    with nogil:
        # Kahn's topological sort queues each node after its children, and never queues a node on a cycle.
        for entry in range(targets.shape[0]):
            children_left[targets[entry]] += 1
        for node in range(node_count):
            if children_left[node] == 0:
                queue[queued] = node
                queued += 1
        while done < queued:
            node = queue[done]
            done += 1
            for entry in range(starts[node], starts[node + 1]):
                parent = targets[entry]
                children_left[parent] -= 1
                if children_left[parent] == 0:
                    queue[queued] = parent
                    queued += 1

        for i in range(done - 1, -1, -1):
            node = queue[i]
            for entry in range(starts[node], starts[node + 1]):
                depths[node] = max(depths[node], depths[targets[entry]] + 1)
    if done < node_count:
        return None
    return depth_array


def close_rows(const int64_t[::1] starts, const int32_t[::1] targets, const int32_t[::1] order, int64_t limit):
    """Return the transitive closure of an acyclic graph, or None if it has more than `limit` pairs.

    The closure is (firsts, lengths, ancestors): node u has `lengths[u]` ancestors, from `ancestors[firsts[u]]` on.
    `order` lists parents before children. Rows that give the deepest parent first are the quickest, because the other
    parents are then often among its ancestors, and are skipped.
    """
    cdef Py_ssize_t i, entry, k
    cdef int32_t node, parent, ancestor
    cdef Py_ssize_t node_count = order.shape[0]
    cdef Py_ssize_t used = 0
    cdef Py_ssize_t work = 0
    first_array = np.zeros(node_count, np.int64)
    length_array = np.zeros(node_count, np.int64)
    ancestor_array = np.empty(targets.shape[0] + node_count, np.int32)
    cdef int64_t[::1] firsts = first_array
    cdef int64_t[::1] lengths = length_array
    cdef int32_t[::1] ancestors = ancestor_array
    cdef int32_t[::1] seen_by = np.full(node_count, -1, np.int32)
    for i in range(node_count):
        if used + node_count > ancestors.shape[0]:  # the next row might not fit
            grown = np.empty(min(2 * used, limit) + node_count, np.int32)
            grown[:used] = ancestor_array[:used]
            ancestor_array = grown
            ancestors = grown

        node = order[i]
        firsts[node] = used
        for entry in range(starts[node], starts[node + 1]):
            parent = targets[entry]
            if seen_by[parent] == node:
                continue
            seen_by[parent] = node
            ancestors[used] = parent
            used += 1
            work += lengths[parent]
            for k in range(firsts[parent], firsts[parent] + lengths[parent]):
                ancestor = ancestors[k]
                if seen_by[ancestor] != node:
                    seen_by[ancestor] = node
                    ancestors[used] = ancestor
                    used += 1
        lengths[node] = used - firsts[node]

        if used > limit:
            return None
        if work > ENTRIES_BETWEEN_SIGNAL_CHECKS:
            work = 0
            PyErr_CheckSignals()
    return first_array, length_array, ancestor_array[:used]


def mark_direct(
    const int64_t[::1] starts, const int32_t[::1] targets,
    const int64_t[::1] closure_starts, const int32_t[::1] closure_targets,
    uint8_t[::1] direct,
):
    """Set `direct` for each entry of the closure that is a given parent, and no ancestor of another given parent.

    Each given row must list its deepest parent first.
    """
    cdef Py_ssize_t entry, k
    cdef int32_t node, parent
    cdef Py_ssize_t node_count = starts.shape[0] - 1
    cdef Py_ssize_t work = 0
    cdef int32_t[::1] implied_for = np.full(node_count, -1, np.int32)
    cdef int32_t[::1] direct_for = np.full(node_count, -1, np.int32)
    for node in range(node_count):
        for entry in range(starts[node], starts[node + 1]):
            parent = targets[entry]
            if implied_for[parent] == node:
                continue
            direct_for[parent] = node
            if entry + 1 < starts[node + 1]:  # after the last parent, nothing is left to rule out
                work += closure_starts[parent + 1] - closure_starts[parent]
                for k in range(closure_starts[parent], closure_starts[parent + 1]):
                    implied_for[closure_targets[k]] = node
        for entry in range(closure_starts[node], closure_starts[node + 1]):
            direct[entry] = direct_for[closure_targets[entry]] == node
        if work > ENTRIES_BETWEEN_SIGNAL_CHECKS:
            work = 0
            PyErr_CheckSignals()


def reduce_rows(
    const int64_t[::1] starts, const int32_t[::1] targets, const int32_t[::1] order, const int64_t[::1] budgets,
):
    """Return the transitive reduction of an acyclic graph, without making its closure. `order` lists parents first.

    The result is (firsts, lengths, direct, ancestor_counts, sibling_counts). Node u has `lengths[u]` direct parents,
    from `direct[firsts[u]]` on. Its sibling count is how many of their own direct parents are repeats.

    A node is given up if a parent was, or if it has several parents and its ancestors have more direct links than its
    budget. All its parents then count as direct, its ancestor count is -1, and its sibling count is 0.
    """
    cdef Py_ssize_t i, entry, k, visited, queued
    cdef int64_t work
    cdef int32_t node, parent, ancestor
    cdef Py_ssize_t node_count = order.shape[0]
    cdef Py_ssize_t used = 0
    first_array = np.zeros(node_count, np.int64)
    length_array = np.zeros(node_count, np.int32)
    direct_array = np.empty(targets.shape[0], np.int32)
    ancestor_count_array = np.zeros(node_count, np.int32)
    sibling_count_array = np.zeros(node_count, np.int32)
    cdef int64_t[::1] firsts = first_array
    cdef int32_t[::1] lengths = length_array
    cdef int32_t[::1] direct = direct_array
    cdef int32_t[::1] ancestor_counts = ancestor_count_array
    cdef int32_t[::1] sibling_counts = sibling_count_array
    cdef int32_t[::1] queue = np.empty(node_count, np.int32)
    cdef int32_t[::1] queued_by = np.full(node_count, -1, np.int32)
    cdef int32_t[::1] implied_for = np.full(node_count, -1, np.int32)
    cdef int32_t[::1] grandparent_of = np.full(node_count, -1, np.int32)
    with nogil:
        for i in range(node_count):
            node = order[i]
            queued = 0
            for entry in range(starts[node], starts[node + 1]):
                queued_by[targets[entry]] = node
                queue[queued] = targets[entry]
                queued += 1

            if queued == 1:  # no search is needed, however deep the node lies
                parent = queue[0]
                ancestor_counts[node] = -1 if ancestor_counts[parent] < 0 else ancestor_counts[parent] + 1
            else:
                # Search upward from the parents. A parent that the search comes back to is implied.
                visited = 0
                work = 0
                while visited < queued:
                    parent = queue[visited]
                    work += lengths[parent]
                    if work > budgets[node] or ancestor_counts[parent] < 0:
                        break
                    visited += 1
                    for k in range(firsts[parent], firsts[parent] + lengths[parent]):
                        ancestor = direct[k]
                        implied_for[ancestor] = node
                        if queued_by[ancestor] != node:
                            queued_by[ancestor] = node
                            queue[queued] = ancestor
                            queued += 1
                ancestor_counts[node] = -1 if visited < queued else queued

            firsts[node] = used
            for entry in range(starts[node], starts[node + 1]):
                if ancestor_counts[node] < 0 or implied_for[targets[entry]] != node:
                    direct[used] = targets[entry]
                    used += 1
            lengths[node] = used - firsts[node]

            if lengths[node] > 1 and ancestor_counts[node] >= 0:
                for entry in range(firsts[node], used):
                    parent = direct[entry]
                    for k in range(firsts[parent], firsts[parent] + lengths[parent]):
                        sibling_counts[node] += grandparent_of[direct[k]] == node
                        grandparent_of[direct[k]] = node
    return first_array, length_array, direct_array[:used], ancestor_count_array, sibling_count_array


def widen_paths(
    const int64_t[::1] starts, const int32_t[::1] targets, const double[::1] weights,
    const int64_t[::1] closure_starts, const int32_t[::1] closure_targets,
    const int32_t[::1] order, double[::1] widths,
):
    """Do one round of the widest path problem for each entry of the closure, and return whether any width rose.

    The width of a path is the least weight on it. `widths` holds that of the widest path found so far. Without cycles,
    one round finds them all if `order` lists parents first.
    """
    cdef Py_ssize_t i, entry, k
    cdef int32_t node, parent, ancestor
    cdef bint has_risen = False
    cdef double[::1] width_to = np.zeros(order.shape[0])  # from the node in hand
    for i in range(order.shape[0]):
        node = order[i]
        for entry in range(closure_starts[node], closure_starts[node + 1]):
            width_to[closure_targets[entry]] = widths[entry]
        for entry in range(starts[node], starts[node + 1]):
            parent = targets[entry]
            width_to[parent] = max(width_to[parent], weights[entry])
            for k in range(closure_starts[parent], closure_starts[parent + 1]):
                ancestor = closure_targets[k]
                width_to[ancestor] = max(width_to[ancestor], min(weights[entry], widths[k]))
        for entry in range(closure_starts[node], closure_starts[node + 1]):
            ancestor = closure_targets[entry]
            has_risen |= width_to[ancestor] > widths[entry]
            widths[entry] = width_to[ancestor]
        PyErr_CheckSignals()
    return has_risen


def find_entries(
    const int64_t[::1] starts, const int32_t[::1] targets,
    const int32_t[::1] pair_sources, const int32_t[::1] pair_targets,
    const int64_t[::1] order, int64_t[::1] entries,
):
    """Fill `entries` with the entry of each pair, or with -1 if the graph lacks it. `order` sorts pairs by source."""
    cdef Py_ssize_t i, entry, pair
    cdef int32_t source = -1
    cdef int64_t[::1] entry_of = np.full(starts.shape[0] - 1, -1, np.int64)
    with nogil:
        for i in range(order.shape[0]):
            pair = order[i]
            if pair_sources[pair] != source:
                source = pair_sources[pair]
                for entry in range(starts[source], starts[source + 1]):
                    entry_of[targets[entry]] = entry
            entry = entry_of[pair_targets[pair]]  # which may be left over from an earlier row
            entries[pair] = entry if starts[source] <= entry < starts[source + 1] else -1


def gather_rows(
    const int64_t[::1] firsts, const int64_t[::1] starts, const uint8_t[::1] source, uint8_t[::1] out,
    Py_ssize_t item_size,
):
    """Fill each row u of `out` with the items of `source` from `firsts[u]` on. Both arrays are given as bytes."""
    cdef Py_ssize_t row, length
    with nogil:
        for row in range(firsts.shape[0]):
            length = starts[row + 1] - starts[row]
            if length > 0:
                memcpy(&out[starts[row] * item_size], &source[firsts[row] * item_size], length * item_size)


def measure_tree(const int32_t[::1] parents, const int32_t[::1] order):
    """Return each node's subtree size, height and position in depth-first order.

    A root has a negative parent. `order` lists parents first.
    """
    cdef Py_ssize_t i
    cdef int32_t node, parent
    cdef Py_ssize_t node_count = order.shape[0]
    size_array = np.ones(node_count, np.int32)
    height_array = np.zeros(node_count, np.int32)
    position_array = np.empty(node_count, np.int32)
    cdef int32_t[::1] sizes = size_array
    cdef int32_t[::1] heights = height_array
    cdef int32_t[::1] positions = position_array
    cdef int32_t[::1] next_child_position = np.empty(node_count, np.int32)
    cdef int32_t next_root_position = 0
    with nogil:
        for i in range(node_count - 1, -1, -1):
            node = order[i]
            parent = parents[node]
            if parent >= 0:
                sizes[parent] += sizes[node]
                heights[parent] = max(heights[parent], heights[node] + 1)
        for i in range(node_count):
            node = order[i]
            parent = parents[node]
            if parent < 0:
                positions[node] = next_root_position
                next_root_position += sizes[node]
            else:
                positions[node] = next_child_position[parent]
                next_child_position[parent] += sizes[node]
            next_child_position[node] = positions[node] + 1
    return size_array, height_array, position_array
