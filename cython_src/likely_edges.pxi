# Finds the nodes of a network that are not linked, but are likely to be.

@cython.final
cdef class Tally:
    """Sums a score for some nodes. Its work grows with the nodes that were reached, and not with the network."""

    cdef double[::1] sums  # 0 for a node that was not reached
    cdef int32_t[::1] reached
    cdef Py_ssize_t count

    def __init__(self, Py_ssize_t node_count):
        self.sums = np.zeros(node_count)
        self.reached = np.empty(node_count + 1, np.int32)

    cdef inline void add(self, const int32_t* nodes, Py_ssize_t length, double score) noexcept nogil:
        """Add a score, which must be above 0, to each of the nodes."""
        cdef Py_ssize_t i
        cdef Py_ssize_t count = self.count
        cdef double* sums = &self.sums[0]
        cdef int32_t* reached = &self.reached[0]
        for i in range(length):
            reached[count] = nodes[i]
            count += sums[nodes[i]] == 0  # keeps it only if it is new, without a branch
            sums[nodes[i]] += score
        self.count = count

    cdef inline void rule_out(self, int32_t node) noexcept nogil:
        """Keep a node from being among the best, whatever is added to it."""
        self.add(&node, 1, 1)
        self.sums[node] = -INFINITY

    cdef void find_best(self, const double* factors, int64_t* nodes, double* scores, Py_ssize_t count) noexcept nogil:
        """List the nodes with the highest sum times factor, best first. Places left over get -1 and the score 0."""
        cdef Py_ssize_t i
        cdef int32_t node
        cdef double key
        clear_heap(scores, nodes, count)
        for i in range(self.count):
            node = self.reached[i]
            key = -self.sums[node] * factors[node]
            if key < 0 and ranks_after(scores[0], nodes[0], key, node):
                replace_worst(scores, nodes, count, key, node)
        sort_heap(scores, nodes, count)
        for i in range(count):
            scores[i] = max(0, -scores[i])

    cdef inline void clear(self) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.count):
            self.sums[self.reached[i]] = 0
        self.count = 0


def rank_likely_edges(
    const int64_t[::1] starts, const int32_t[::1] targets, const int32_t[::1] nodes,
    const double[::1] neighbour_votes, const double[::1] peer_votes, Py_ssize_t peer_count,
    const double[::1] factors, bint is_two_sided,
    const int64_t[::1] out_starts, int64_t[::1] found, double[::1] scores, double[::1] supports,
):
    """Find the best non-neighbours of each of `nodes`, by two rounds of votes.

    Each neighbour m of the node gives `neighbour_votes[m]` to its own neighbours. The `peer_count` nodes with the
    highest scores are the node's peers. Each peer p then gives its score times `peer_votes[p]` to its neighbours. A
    score is the sum of the votes, times the entry of `factors`. In a two-sided network the first round reaches the
    node's own side, so it only elects the peers.

    The results fill the node's row of `found` and `scores`, best first. `out_starts` marks those rows, which must not
    be empty. Places left over get the node -1 and the score 0. Each of the node's edges gets, in `supports`, the votes
    that its other end had in the first round.
    """
    cdef Py_ssize_t i, j, entry, first
    cdef int32_t node, voter
    cdef double vote
    cdef Tally tally = Tally(starts.shape[0] - 1)
    cdef int64_t[::1] peers = np.empty(peer_count, np.int64)
    cdef double[::1] peer_scores = np.empty(peer_count)
    cdef const int32_t* neighbours = &targets[0]
    with nogil:
        for i in range(nodes.shape[0]):
            node = nodes[i]
            tally.rule_out(node)
            for entry in range(starts[node], starts[node + 1]):
                voter = targets[entry]
                if neighbour_votes[voter] > 0:
                    tally.add(neighbours + starts[voter], starts[voter + 1] - starts[voter], neighbour_votes[voter])
            for entry in range(starts[node], starts[node + 1]):
                supports[entry] = tally.sums[targets[entry]]

            tally.find_best(&factors[0], &peers[0], &peer_scores[0], peer_count)
            if is_two_sided:
                tally.clear()
            for j in range(peer_count):
                voter = peers[j]
                vote = peer_scores[j] * peer_votes[voter] if voter >= 0 else 0
                if vote > 0:
                    tally.add(neighbours + starts[voter], starts[voter + 1] - starts[voter], vote)

            for entry in range(starts[node], starts[node + 1]):
                tally.rule_out(targets[entry])
            first = out_starts[node]
            tally.find_best(&factors[0], &found[first], &scores[first], out_starts[node + 1] - first)
            tally.clear()
