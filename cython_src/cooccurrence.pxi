# A hash table of unordered pairs of words, with the sum of each pair's weights.
#
# A slot's key is (lower << 32) | higher. The two differ, so 0 is no key, and marks an empty slot.

cdef struct pair_slot:
    uint64_t key
    double weight


cdef inline Py_ssize_t home_slot(uint64_t key, uint64_t seed, Py_ssize_t slots) noexcept nogil:
    """Keeps its order when the table grows, so that moving to a new table writes from front to back."""
    return <Py_ssize_t>(((random_stream(seed, key) >> 32) * <uint64_t>slots) >> 32)


cdef inline bint add_to_pair(pair_slot* table, Py_ssize_t slots, Py_ssize_t at, uint64_t key,
                             double weight) noexcept nogil:
    """Return whether the pair is new. The table must have an empty slot."""
    while table[at].key != key and table[at].key:
        at = at + 1 if at + 1 < slots else 0
    cdef bint is_new = table[at].key == 0
    table[at].key = key
    table[at].weight += weight
    return is_new


cdef inline uint64_t pair_key(int32_t a, int32_t b) noexcept nogil:
    return (<uint64_t>min(a, b) << 32) | <uint64_t>max(a, b)


def count_pairs(pair_slot[::1] table, Py_ssize_t free, const int32_t[::1] run, Py_ssize_t start, Py_ssize_t stop,
                const double[::1] weights, uint64_t seed):
    """Pair each token from `start` with those before it in its sentence; one k places back adds weights[k - 1].

    Stops early at a token that could bring more new pairs than the `free` slots. Returns its position, or `stop`,
    and the number of new pairs. The run starts with a negative number, as does each sentence.
    """
    cdef Py_ssize_t k, behind, i = start, added = 0, slots = table.shape[0], window = weights.shape[0]
    cdef int64_t[::1] homes = np.empty(window, np.int64)
    with nogil:
        while i < stop and added + window <= free:
            behind = 0
            while run[i] >= 0 and behind < window and run[i - 1 - behind] >= 0:
                homes[behind] = home_slot(pair_key(run[i], run[i - 1 - behind]), seed, slots)
                prefetch(&table[homes[behind]])
                behind += 1
            for k in range(behind):
                if run[i] != run[i - 1 - k]:
                    added += add_to_pair(&table[0], slots, homes[k], pair_key(run[i], run[i - 1 - k]), weights[k])
            i += 1
    return i, added


def move_pairs(pair_slot[::1] table, const pair_slot[::1] old, double min_weight, uint64_t seed):
    """Add those of some old slots that weigh more than `min_weight`, and return their number."""
    cdef Py_ssize_t i, added = 0, slots = table.shape[0]
    with nogil:
        for i in range(old.shape[0]):
            if old[i].weight > min_weight:
                added += add_to_pair(&table[0], slots, home_slot(old[i].key, seed, slots), old[i].key, old[i].weight)
    return added


def first_of_each(const int32_t[:, ::1] pairs, Py_ssize_t words, int64_t count):
    """Mark the pairs that are among the first `count` of either of their words."""
    cdef Py_ssize_t i
    cdef int64_t[::1] seen = np.zeros(words, np.int64)
    marks = np.zeros(pairs.shape[0], np.uint8)
    cdef uint8_t[::1] is_first = marks
    with nogil:
        for i in range(pairs.shape[0]):
            is_first[i] = min(seen[pairs[i, 0]], seen[pairs[i, 1]]) < count
            seen[pairs[i, 0]] += 1
            seen[pairs[i, 1]] += 1
    return marks
