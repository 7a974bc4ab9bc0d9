# A hash table of unordered pairs of words, with the sum of each pair's weights. It uses linear probing.
#
# A slot's key is (lower word << 32) | higher word. The two words differ, so 0 is no key, and marks an empty slot.

cdef struct PairSlot:
    uint64_t key
    double weight


cdef inline uint64_t pair_key(int32_t word, int32_t other_word) noexcept nogil:
    return (<uint64_t>min(word, other_word) << 32) | <uint64_t>max(word, other_word)


cdef inline Py_ssize_t home_slot(uint64_t key, uint64_t seed, Py_ssize_t slot_count) noexcept nogil:
    """Return the slot where the search for a key starts.

    The hash is scaled, not divided for a remainder. So keys keep their order when the table grows, and moving them to
    a new table writes from front to back.
    """
    cdef uint64_t hash_bits = random_stream(seed, key) >> 32
    return <Py_ssize_t>((hash_bits * <uint64_t>slot_count) >> 32)


cdef inline bint add_to_pair(
    PairSlot* table, Py_ssize_t slot_count, Py_ssize_t slot, uint64_t key, double weight
) noexcept nogil:
    """Add to a pair's weight, given its home slot, and return whether it is new. The table must have an empty slot."""
    while table[slot].key != key and table[slot].key != 0:
        slot = slot + 1 if slot + 1 < slot_count else 0
    cdef bint is_new = table[slot].key == 0
    table[slot].key = key
    table[slot].weight += weight
    return is_new


def count_pairs(
    PairSlot[::1] table, Py_ssize_t free_slots, const int32_t[::1] tokens, Py_ssize_t start, Py_ssize_t stop,
    const double[::1] weights, uint64_t seed,
):
    """Pair each token from `start` to `stop` with those before it in its sentence.

    A token k places back adds weights[k - 1]. `tokens` must have a negative number before each sentence. The loop
    stops early at a token that could bring more new pairs than there are free slots. Returns the position where it
    stopped, and the number of new pairs.
    """
    cdef Py_ssize_t k, context_count
    cdef int32_t word, context
    cdef Py_ssize_t slot_count = table.shape[0]
    cdef Py_ssize_t window = weights.shape[0]
    cdef Py_ssize_t position = start
    cdef Py_ssize_t added = 0
    cdef int64_t[::1] homes = np.empty(window, np.int64)
    with nogil:
        while position < stop and added + window <= free_slots:
            word = tokens[position]
            # All the slots are prefetched before any is used, so that their cache misses overlap.
            context_count = 0
            while word >= 0 and context_count < window:
                context = tokens[position - 1 - context_count]
                if context < 0:
                    break
                homes[context_count] = home_slot(pair_key(word, context), seed, slot_count)
                prefetch(&table[homes[context_count]])
                context_count += 1
            for k in range(context_count):
                context = tokens[position - 1 - k]
                if context != word:
                    added += add_to_pair(&table[0], slot_count, homes[k], pair_key(word, context), weights[k])
            position += 1
    return position, added


def move_pairs(PairSlot[::1] table, const PairSlot[::1] old_slots, double min_weight, uint64_t seed):
    """Add the pairs in `old_slots` that weigh more than `min_weight` to the table, and return how many are new."""
    cdef Py_ssize_t i, home
    cdef Py_ssize_t slot_count = table.shape[0]
    cdef Py_ssize_t added = 0
    with nogil:
        for i in range(old_slots.shape[0]):
            if old_slots[i].weight > min_weight:
                home = home_slot(old_slots[i].key, seed, slot_count)
                added += add_to_pair(&table[0], slot_count, home, old_slots[i].key, old_slots[i].weight)
    return added


def first_of_each(const int32_t[:, ::1] pairs, Py_ssize_t word_count, int64_t count):
    """Return a flag for each pair: whether it is among the first `count` pairs of either of its words."""
    cdef Py_ssize_t i
    cdef int64_t[::1] pairs_seen = np.zeros(word_count, np.int64)
    flag_array = np.zeros(pairs.shape[0], np.uint8)
    cdef uint8_t[::1] flags = flag_array
    with nogil:
        for i in range(pairs.shape[0]):
            flags[i] = min(pairs_seen[pairs[i, 0]], pairs_seen[pairs[i, 1]]) < count
            pairs_seen[pairs[i, 0]] += 1
            pairs_seen[pairs[i, 1]] += 1
    return flag_array
