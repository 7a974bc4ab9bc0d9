# One node's term of a network's loss, and its derivative by the distance to each member.

cdef enum:
    SOFT_INVERSE_TEMPERATURE = 2  # sharper ones learn the given edges by heart, and predict fewer new ones


@cython.final
cdef class NetworkBatch(Members):
    """The loss of a node whose positives are its neighbours and then its likely edges, best first.

    Its negatives are its hard ones, then some drawn near its members, and then uniform ones. The last members are the
    repeats: uniform draws that are neighbours, or that were listed before.

    Member v has the soft score f(v) = exp(-2 d(u, v)), and the sharp score e(v) = f(v)^power. A term is divided by the
    inverse temperature of its scores.

    - The soft term of a neighbour p is log(1 + soft_scale F / f(p)), where F sums f over all uniform draws. It shapes
      the network as a whole, and gives a hub its small radius.
    - The sharp term of p is c log(1 + Z / e(p)), where Z sums e over the likely edges and the negatives. If k of those
      are nearer than p, then c is 1 + rank_weight k, or 1 / (1 - rank_weight k) when rank_weight is negative.
    - The term of a likely edge q is log(1 + Y / e(q)), where Y sums e over the later likely edges and the negatives.
      Together these are the Plackett-Luce loss of their order.

    A neighbour's two terms are multiplied by `soft_weight` and `sharp_weight`, and both by its entry of `edge_weights`
    and the node's of `node_weights`. A likely edge's term is multiplied by its entry of `likely_weights`.
    """

    cdef const int64_t[::1] starts, likely_starts
    cdef const int32_t[::1] targets, likely_targets
    cdef const double[::1] edge_weights, likely_weights, node_weights
    cdef Py_ssize_t most_neighbours  # a node with more meets so many of them in each pass

    cdef public Py_ssize_t power  # a power of two up to 8
    cdef public double soft_weight, soft_scale, sharp_weight, rank_weight

    cdef Py_ssize_t neighbours_stop, uniform_start, repeats_start
    cdef double[::1] neighbour_weights, sharp_scores, ratios

    def __init__(
        self, points, edges, edge_weights, likely_edges, likely_weights, node_weights,
        Py_ssize_t most_neighbours, Py_ssize_t capacity, double min_derivative,
    ):
        """Make room for `capacity` members. `edges` and `likely_edges` have `starts` and `targets`."""
        super().__init__(points, capacity, min_derivative)
        self.inverse_temperature = SOFT_INVERSE_TEMPERATURE
        self.starts = edges.starts
        self.targets = edges.targets
        self.edge_weights = edge_weights
        self.likely_starts = likely_edges.starts
        self.likely_targets = likely_edges.targets
        self.likely_weights = likely_weights
        self.node_weights = node_weights
        self.most_neighbours = most_neighbours
        self.neighbour_weights, self.sharp_scores, self.ratios = np.ones((3, capacity + 32))

    def last_stops(self):
        """Return where the neighbours, likely edges, near negatives and uniform negatives end in `last_members`."""
        return self.neighbours_stop, self.positives, self.uniform_start, self.repeats_start

    cdef inline void start(self, int32_t node, uint64_t* state) noexcept nogil:
        """Begin a new node, with its positives as the only members."""
        cdef Py_ssize_t j, entry
        cdef Py_ssize_t first = self.starts[node]
        cdef Py_ssize_t degree = self.starts[node + 1] - first
        cdef Py_ssize_t count = min(degree, self.most_neighbours)
        self.clear(node)
        cdef uint32_t stamp = self.stamp
        cdef uint32_t* stamps = &self.stamps[0]
        cdef const int32_t* targets = &self.targets[0]
        for entry in range(first, first + degree):
            stamps[targets[entry]] = stamp

        # Evenly spaced neighbours, from a random offset: each is as likely as another, and none comes twice.
        cdef Py_ssize_t offset = random_below(state, degree)
        for j in range(count):
            entry = first + (j if count == degree else (j * degree + offset) // count)
            self.members[j] = targets[entry]
            self.neighbour_weights[j] = self.node_weights[node] * self.edge_weights[entry]
        self.neighbours_stop = count

        for entry in range(self.likely_starts[node], self.likely_starts[node + 1]):
            self.members[count] = self.likely_targets[entry]
            stamps[self.likely_targets[entry]] = stamp
            count += 1
        self.positives = count
        self.count = count

    cdef inline void add_uniform_draws(self, const int32_t* drawn, Py_ssize_t length) noexcept nogil:
        """Add the new ones as negatives, and after them the repeats. The node itself is dropped."""
        cdef Py_ssize_t j
        self.uniform_start = self.count
        self.add_negatives(drawn, length, self.points.shape[0])
        self.repeats_start = self.count
        cdef Py_ssize_t next_new = self.uniform_start
        for j in range(length):
            if next_new < self.repeats_start and drawn[j] == self.members[next_new]:
                next_new += 1
            elif drawn[j] != self.node:
                self.members[self.count] = drawn[j]
                self.count += 1

    cdef inline double differentiate(self) noexcept nogil:
        """Fill `derivatives`, and return the loss."""
        cdef Py_ssize_t j
        for j in range(0, self.repeats_start, 4):
            store(&self.sharp_scores[j], sharpened(load(&self.scores[j]), self.power))
        store(&self.scores[self.count], splat(0))  # for `padded_sum`
        store(&self.sharp_scores[self.repeats_start], splat(0))

        cdef double soft_loss = self.add_soft_terms()
        cdef double sharp_loss = self.add_sharp_terms() + self.add_likely_terms()
        return (soft_loss + sharp_loss / self.power) / SOFT_INVERSE_TEMPERATURE

    cdef inline double add_soft_terms(self) noexcept nogil:
        cdef Py_ssize_t j
        cdef double weight, reciprocal
        cdef const double* scores = &self.scores[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef double uniform_sum = padded_sum(scores + self.uniform_start, self.count - self.uniform_start)
        cdef double rival_sum = self.soft_scale * uniform_sum
        cdef double by_rival_sum = 0  # the derivative of these terms by that sum
        cdef double loss = 0
        for j in range(self.neighbours_stop):
            weight = self.soft_weight * self.neighbour_weights[j]
            reciprocal = 1 / (scores[j] + rival_sum)
            derivatives[j] += weight * rival_sum * reciprocal
            by_rival_sum += weight * reciprocal
            if self.sums_loss:
                loss -= weight * log(scores[j] * reciprocal)
        for j in range(self.uniform_start, self.count):
            derivatives[j] -= by_rival_sum * self.soft_scale * scores[j]
        return loss

    cdef inline double add_sharp_terms(self) noexcept nogil:
        cdef Py_ssize_t j
        cdef double weight, reciprocal
        cdef const double* scores = &self.sharp_scores[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef Py_ssize_t stop = self.neighbours_stop
        cdef double rival_sum = padded_sum(scores + stop, self.repeats_start - stop)
        cdef double by_rival_sum = 0
        cdef double loss = 0
        for j in range(stop):
            weight = self.sharp_weight * self.neighbour_weights[j]
            if rival_sum > scores[j]:  # otherwise no rival can be nearer
                weight *= rank_factor(scores[j], scores + stop, self.repeats_start - stop, self.rank_weight)
            reciprocal = 1 / (scores[j] + rival_sum)
            derivatives[j] += weight * rival_sum * reciprocal
            by_rival_sum += weight * reciprocal
            if self.sums_loss:
                loss -= weight * log(scores[j] * reciprocal)
        for j in range(stop, self.repeats_start):
            derivatives[j] -= by_rival_sum * scores[j]
        return loss

    cdef inline double add_likely_terms(self) noexcept nogil:
        cdef Py_ssize_t j
        cdef double weight
        cdef const double* scores = &self.sharp_scores[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef Py_ssize_t entry_offset = self.likely_starts[self.node] - self.neighbours_stop
        # The sum of the scores from the member in hand on.
        cdef double tail_sum = padded_sum(scores + self.positives, self.repeats_start - self.positives)
        cdef double loss = 0
        for j in range(self.positives - 1, self.neighbours_stop - 1, -1):
            weight = self.likely_weights[entry_offset + j]
            tail_sum += scores[j]
            derivatives[j] += weight
            self.ratios[j] = weight / tail_sum
            if self.sums_loss:
                loss -= weight * log(scores[j] / tail_sum)

        # A member is in the sum of every term up to its own.
        cdef double by_score = 0
        for j in range(self.neighbours_stop, self.positives):
            by_score += self.ratios[j]
            derivatives[j] -= by_score * scores[j]
        for j in range(self.positives, self.repeats_start):
            derivatives[j] -= by_score * scores[j]
        return loss
