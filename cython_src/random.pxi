# Random numbers. Each node or token has a stream of its own, so draws do not depend on how the work is shared out.

cdef inline uint64_t random_stream(uint64_t seed, uint64_t index) noexcept nogil:
    """Return the first state of a stream: a hash of the seed and the index, by SplitMix64's mixing function."""
    cdef uint64_t state = seed + (index + 1) * 0x9E3779B97F4A7C15ULL
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9ULL
    state = (state ^ (state >> 27)) * 0x94D049BB133111EBULL
    return state ^ (state >> 31)


cdef inline int32_t random_below(uint64_t* state, uint32_t bound) noexcept nogil:
    """Advance a linear congruential generator, and scale its upper 32 bits to a number from 0 to `bound` - 1."""
    state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return <int32_t>(((state[0] >> 32) * bound) >> 32)


cdef inline int32_t random_target(
    const int64_t* starts, const int32_t* targets, int32_t node, uint64_t* state
) noexcept nogil:
    """Return a random target from the node's row, or the node itself if its row is empty.

    A branch on that would mispredict, so an empty row reads targets[0] and discards it.
    """
    cdef int64_t length = starts[node + 1] - starts[node]
    cdef bint has_targets = length > 0
    cdef int32_t drawn = targets[(starts[node] + random_below(state, length)) * has_targets]
    return node + (drawn - node) * has_targets
