# Where the default method finds a node's negatives.
#
# A node keeps the nearest negatives that it has met, its hard negatives, and meets them again in the next pass.

cdef enum:
    NODES_SHARING_DRAWS = 16  # this many in a run share their uniform draws, whose rows are then in the cache

# Where a new negative in a hierarchy comes from. One that is too near most often lies next to a near point.
# A branch of a node is a child that is no leaf.
cpdef enum Source:
    CHILD
    NEGATIVE_OF_ANCESTOR  # one of its hard negatives
    BRANCH_OF_ANCESTOR
    NEGATIVE_OF_NEGATIVE
    BRANCH_OF_NEGATIVE
    SIBLING
    ANY_NODE


cdef inline Py_ssize_t argmin(const double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    cdef Py_ssize_t place = 0
    cdef double minimum = values[0]
    for i in range(1, count):
        place = i if values[i] < minimum else place
        minimum = min(minimum, values[i])
    return place


cdef class Negatives:
    """Each node's hard negatives. All threads share it, and a subclass draws the new ones.

    A node's own number marks an empty place. Only the thread that has a node uses its row. Others read a copy from the
    start of the pass, so that no draw depends on timing.
    """

    cdef int32_t[:, ::1] hard
    cdef int32_t[:, ::1] earlier
    cdef Py_ssize_t slots
    cdef uint64_t seed

    def __init__(self, hard_negatives, Py_ssize_t shared_rows):
        """Draws can lead to the hard negatives of the first `shared_rows` nodes."""
        self.hard = hard_negatives
        self.earlier = np.empty_like(hard_negatives[:shared_rows])
        self.slots = hard_negatives.shape[1]

    def begin_pass(self, uint64_t seed):
        self.seed = seed
        self.earlier[:] = self.hard[:self.earlier.shape[0]]

    @cython.final
    cdef inline int32_t draw_hard(self, int32_t node, uint64_t* state) noexcept nogil:
        """Return one of a node's hard negatives, or the node itself if they are not shared."""
        if node >= self.earlier.shape[0]:
            return node
        return self.earlier[node, random_below(state, self.slots)]

    @cython.final
    cdef inline void keep_nearest(self, Members batch, Py_ssize_t stop) noexcept nogil:
        """Make the nearest negatives before the place `stop` the node's hard ones. This overwrites their scores."""
        cdef Py_ssize_t j, farthest
        cdef Py_ssize_t count = stop - batch.positives
        cdef Py_ssize_t filled = min(self.slots, count)
        cdef double* scores = &batch.scores[batch.positives]
        cdef const int32_t* negatives = &batch.members[batch.positives]
        cdef int32_t* kept = &self.hard[batch.node, 0]
        memcpy(kept, negatives, filled * sizeof(int32_t))
        for j in range(filled, self.slots):
            kept[j] = batch.node
        farthest = argmin(scores, filled)
        for j in range(filled, count):
            if scores[j] > scores[farthest]:
                kept[farthest] = negatives[j]
                scores[farthest] = scores[j]
                farthest = argmin(scores, filled)


@cython.final
cdef class TreeNegatives(Negatives):
    """Gives a node its entry of `relatives`, if it has one, its hard negatives, and a draw from each of `sources`."""

    cdef const int64_t[::1] child_starts, branch_starts
    cdef const int32_t[::1] children, branches
    cdef int32_t candidates
    cdef public const int32_t[::1] relatives
    cdef public const uint8_t[::1] sources

    def __init__(self, hard_negatives, Py_ssize_t shared_rows, children, branches, int32_t candidates):
        """Only the nodes below `candidates` count. `children` and `branches` have a row for every node."""
        super().__init__(hard_negatives, shared_rows)
        self.child_starts = children.starts
        self.branch_starts = branches.starts
        # `random_target` reads a first entry even from an empty list.
        self.children = children.targets if len(children.targets) else np.zeros(1, np.int32)
        self.branches = branches.targets if len(branches.targets) else np.zeros(1, np.int32)
        self.candidates = candidates
        self.relatives = np.empty(0, np.int32)
        self.sources = np.empty(0, np.uint8)

    cdef inline void add_to(self, Batch batch) noexcept nogil:
        cdef Py_ssize_t j
        cdef uint8_t source
        cdef int32_t origin
        cdef int32_t node = batch.node
        cdef int32_t* members = &batch.members[0]
        cdef int32_t* drawn = &batch.active[0]
        if node < self.relatives.shape[0]:
            batch.add_negatives(&self.relatives[node], 1, self.candidates)
        batch.relatives_stop = batch.count
        batch.add_negatives(&self.hard[node, 0], self.slots, self.candidates)

        cdef Py_ssize_t ancestor_count = batch.positives
        cdef Py_ssize_t negative_count = batch.count - batch.positives
        members[batch.count] = node  # it stands in if there is no negative yet
        cdef uint64_t state = random_stream(self.seed, node)
        cdef uint64_t shared_state = random_stream(self.seed + 1, node // NODES_SHARING_DRAWS)
        for j in range(self.sources.shape[0]):
            source = self.sources[j]
            if source == CHILD:
                drawn[j] = random_target(&self.child_starts[0], &self.children[0], node, &state)
            elif source == NEGATIVE_OF_ANCESTOR:
                origin = members[random_below(&state, ancestor_count)]
                drawn[j] = self.draw_hard(origin, &state)
            elif source == BRANCH_OF_ANCESTOR:
                origin = members[random_below(&state, ancestor_count)]
                drawn[j] = random_target(&self.branch_starts[0], &self.branches[0], origin, &state)
            elif source == NEGATIVE_OF_NEGATIVE:
                origin = members[ancestor_count + random_below(&state, negative_count)]
                drawn[j] = self.draw_hard(origin, &state)
            elif source == BRANCH_OF_NEGATIVE:
                origin = members[ancestor_count + random_below(&state, negative_count)]
                drawn[j] = random_target(&self.branch_starts[0], &self.branches[0], origin, &state)
            elif source == SIBLING:
                drawn[j] = random_target(&self.child_starts[0], &self.children[0], members[0], &state)
            else:
                drawn[j] = random_below(&shared_state, self.candidates)
        batch.add_negatives(drawn, self.sources.shape[0], self.candidates)


@cython.final
cdef class NetworkNegatives(Negatives):
    """Gives a node its hard negatives, some near draws and some uniform ones.

    A near draw is a neighbour or a hard negative of one of the node's members. With two sides that leads to the node's
    own side, so the draw takes a further step. Uniform draws come from the row of `pools` that `pool_of` names: there
    is one for each side of the network.
    """

    cdef const int64_t[::1] pool_starts
    cdef const int32_t[::1] pools, pool_of
    cdef Py_ssize_t near_draws, uniform_draws

    def __init__(self, hard_negatives, pools, pool_of, Py_ssize_t near_draws, Py_ssize_t uniform_draws):
        super().__init__(hard_negatives, len(hard_negatives))
        self.pool_starts = pools.starts
        self.pools = pools.targets
        self.pool_of = pool_of
        self.near_draws = near_draws
        self.uniform_draws = uniform_draws

    cdef inline void add_to(self, NetworkBatch batch, uint64_t* state) noexcept nogil:
        cdef Py_ssize_t j
        cdef int32_t negative
        cdef int32_t node = batch.node
        cdef int32_t node_count = self.hard.shape[0]
        cdef bint is_two_sided = self.pool_starts.shape[0] > 2
        cdef int32_t* drawn = &batch.active[0]
        cdef const int64_t* starts = &batch.starts[0]
        cdef const int32_t* targets = &batch.targets[0]
        batch.add_negatives(&self.hard[node, 0], self.slots, node_count)

        for j in range(self.near_draws):
            negative = batch.members[random_below(state, batch.count)]
            if is_two_sided:
                negative = random_target(starts, targets, negative, state)
            if j % 2:
                negative = self.draw_hard(negative, state)
            else:
                negative = random_target(starts, targets, negative, state)
            if is_two_sided and self.pool_of[negative] == self.pool_of[node]:  # a step had nowhere to go
                negative = node
            drawn[j] = negative
        batch.add_negatives(drawn, self.near_draws, node_count)

        for j in range(self.uniform_draws):
            drawn[j] = random_target(&self.pool_starts[0], &self.pools[0], self.pool_of[node], state)
        batch.add_uniform_draws(drawn, self.uniform_draws)
