# One node's term of the ranking loss, and its derivative by the distance to each ancestor and negative.

cdef double MIN_PRODUCT = 1e-50  # terms are multiplied to share one logarithm, until the product is this small
cdef double PARENT_LEAD = 2  # a parent's score should be this many times another ancestor's; more costs MAP


@cython.final
cdef class Batch(Members):
    """The loss of a node whose positives are its ancestors.

    For each node a thread calls `start`, `add_negatives`, `measure` and `differentiate`. With Z the sum of e over the
    negatives, the loss has these terms:

    - For each ancestor p, weight(p) c log(1 + Z / e(p)), times direct_weight if p is a direct parent. If k negatives
      are nearer than p, then c is 1 + rank_weight k, or 1 / (1 - rank_weight k) when rank_weight is negative.
    - parent_weight (log x + 1 / x - 1), for each other ancestor q that rivals the nearest direct parent p. That is
      where x = PARENT_LEAD e(q) / e(p) is above 1. The term is 0 once the parent leads, so it can weigh much.
    - chain_weight log(1 + e(q) / e(p)), for each ancestor p whose parent q in the spanning tree comes next in the row.
    - The first negative may be a relative of the node. Then it also counts as an ancestor against the other
      negatives, with relative_weight.

    With `squared_euclidean`, the published method takes the square of the Euclidean distance for d.
    """

    # Each node's row of ancestors.
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] targets
    cdef const uint8_t[::1] direct
    cdef const float[::1] weights

    cdef public double rank_weight, direct_weight, parent_weight, chain_weight, relative_weight
    cdef public const int32_t[::1] tree_parents  # needed only with a chain_weight
    # For each node, a factor on its whole loss and one on its parent_weight. Each is empty if all are 1.
    cdef public const double[::1] node_weights, parent_scales
    cdef public bint squared_euclidean
    cdef Py_ssize_t relatives_stop  # the members from `positives` up to here are relatives

    def __init__(self, points, starts, targets, direct, weights, Py_ssize_t capacity, double min_derivative):
        """Make room for `capacity` members. `weights` is empty if every entry weighs 1."""
        super().__init__(points, capacity, min_derivative)
        self.starts = starts
        self.targets = targets
        self.direct = direct.view(np.uint8)
        self.weights = weights
        self.direct_weight = 1
        self.node_weights = np.empty(0)
        self.parent_scales = np.empty(0)

    cdef inline void start(self, int32_t node) noexcept nogil:
        """Begin a new node, with its ancestors as the only members."""
        cdef Py_ssize_t j
        cdef const int32_t* ancestors = &self.targets[self.starts[node]]
        self.clear(node)
        if self.node_weights.shape[0]:
            self.node_weight = self.node_weights[node]
        cdef Py_ssize_t count = self.starts[node + 1] - self.starts[node]
        cdef int32_t* members = &self.members[0]
        cdef uint32_t* stamps = &self.stamps[0]
        cdef uint32_t stamp = self.stamp
        for j in range(count):
            members[j] = ancestors[j]
            stamps[ancestors[j]] = stamp
        self.positives = count
        self.relatives_stop = count
        self.count = count

    cdef void use_squared_distances(self) noexcept nogil:
        """Replace the scores and slopes with those of d = |u - v|^2."""
        # The loss sees only ratios of scores, so d may be counted from the nearest member, which keeps them in range.
        cdef Py_ssize_t j
        cdef double min_square = INFINITY
        for j in range(self.count):
            min_square = min(min_square, self.squares[j])
        for j in range(self.count):
            self.scores[j] = exp(max(-300, min_square - self.squares[j]))
            self.slopes[j] = self.squares[j]

    cdef inline double differentiate(self) noexcept nogil:
        """Fill `derivatives`, and return the loss."""
        cdef double loss, parent_scale
        cdef double node_weight = self.node_weight
        store(&self.scores[self.count], splat(0))  # for `padded_sum`

        loss = self.add_softmax_terms(0, self.positives, node_weight, self.rank_weight)
        if self.parent_weight:
            parent_scale = self.parent_scales[self.node] if self.parent_scales.shape[0] else 1
            loss += self.add_parent_term(self.parent_weight * parent_scale * node_weight)
        if self.chain_weight:
            loss += self.add_chain_term(self.chain_weight * node_weight)
        if self.positives < self.relatives_stop:
            loss += self.add_softmax_terms(self.positives, self.relatives_stop, self.relative_weight * node_weight, 0)
        return loss

    cdef inline double add_softmax_terms(
        self, Py_ssize_t start, Py_ssize_t stop, double node_weight, double rank_weight
    ) noexcept nogil:
        """Add the terms that rank each member from `start` to `stop` ahead of all later members; return their loss."""
        cdef Py_ssize_t j
        cdef double weight, reciprocal
        cdef Py_ssize_t first_entry = self.starts[self.node]
        cdef const double* scores = &self.scores[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef double negative_sum = padded_sum(scores + stop, self.count - stop)
        cdef double by_negative_sum = 0  # the derivative of these terms by Z
        cdef double loss = 0
        cdef double product = 1
        cdef bint are_ancestors = start < self.positives
        for j in range(start, stop):
            weight = node_weight
            if are_ancestors and self.direct_weight != 1 and self.direct[first_entry + j]:
                weight *= self.direct_weight
            if are_ancestors and self.weights.shape[0]:
                weight *= self.weights[first_entry + j]
            if rank_weight and negative_sum > scores[j]:  # otherwise no negative can be nearer
                weight *= rank_factor(scores[j], scores + stop, self.count - stop, rank_weight)
            reciprocal = 1 / (scores[j] + negative_sum)
            derivatives[j] += weight * negative_sum * reciprocal
            by_negative_sum += weight * reciprocal

            if not self.sums_loss:
                continue
            if weight == node_weight and product > MIN_PRODUCT:
                product *= scores[j] * reciprocal
            else:
                loss -= weight * log(scores[j] * reciprocal)
        for j in range(stop, self.count):
            derivatives[j] -= by_negative_sum * scores[j]
        if not self.sums_loss:
            return 0
        return loss - node_weight * log(product)

    cdef inline double add_parent_term(self, double weight) noexcept nogil:
        """Add the terms that rank the nearest direct parent ahead of the other ancestors, and return their loss."""
        cdef Py_ssize_t j
        cdef double score, shortfall
        cdef const uint8_t* direct = &self.direct[self.starts[self.node]]
        cdef const double* scores = &self.scores[0]
        cdef Py_ssize_t parent = 0
        cdef double parent_score = 0
        cdef double rival_score = 0
        for j in range(self.positives):  # written so that it compiles without branches
            score = scores[j] * direct[j]
            parent = j if score > parent_score else parent
            parent_score = max(parent_score, score)
            rival_score = max(rival_score, scores[j] - score)
        cdef double limit = parent_score / PARENT_LEAD
        if parent_score == 0 or rival_score <= limit:
            return 0

        cdef double loss = 0
        for j in range(self.positives):
            if self.scores[j] > limit and not direct[j]:
                shortfall = 1 - limit / self.scores[j]
                self.derivatives[parent] += weight * shortfall
                self.derivatives[j] -= weight * shortfall
                if self.sums_loss:
                    loss += weight * (log(self.scores[j] / limit) - shortfall)
        return loss

    cdef inline double add_chain_term(self, double weight) noexcept nogil:
        """Add the terms that rank an ancestor ahead of its own parent, and return their loss."""
        cdef Py_ssize_t j
        cdef double share
        cdef const int32_t* members = &self.members[0]
        cdef const int32_t* tree_parents = &self.tree_parents[0]
        cdef const double* scores = &self.scores[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef double loss = 0
        for j in range(self.positives - 1):
            if tree_parents[members[j]] == members[j + 1]:
                share = scores[j] / (scores[j] + scores[j + 1])
                derivatives[j] += weight * (1 - share)
                derivatives[j + 1] -= weight * (1 - share)
                if self.sums_loss:
                    loss -= weight * log(share)
        return loss
