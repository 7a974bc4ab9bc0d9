# One node's term of the ranking loss, and its derivative by the distance to each ancestor and negative.

cdef double MIN_SCORE = 1e-250  # so that no ratio of scores is 0 / 0
cdef double SCORE_UNIT = 1e12  # the loss sees only ratios, and in this unit a 16th power is in range up to d = 63
cdef double MIN_PRODUCT = 1e-50  # terms are multiplied to share one logarithm, until the product is this small

cpdef enum Role:  # the bits that describe an entry in a node's row
    IS_DIRECT = 1  # it is a direct parent
    PRECEDES_NEXT = 2  # it should be nearer to the node than the next entry
    IS_TWO_HOP = 4  # in a network, it is no neighbour but is likely to become one


cdef inline double padded_sum(const double* values, Py_ssize_t count) noexcept nogil:
    """Return the sum of the values, which must be followed by three zeros."""
    cdef Py_ssize_t j
    cdef lanes sums = splat(0)
    for j in range(0, count, 4):
        sums = plus(sums, load(values + j))
    return lane_sum(sums)


@cython.final
cdef class Batch:
    """A node u with its members: its ancestors, which are the positives, and then its negatives.

    Each thread has its own batch. For each node it calls `start`, `add_negatives`, `measure` and `differentiate`.

    Member v has the score e(v) = exp(-inverse_temperature d(u, v)). With Z the sum of e over the negatives, the loss
    has these terms:

    - For each ancestor p, weight(p) c log(1 + Z / e(p)). If k negatives are nearer than p, then c is
      1 + rank_weight k, or 1 / (1 - rank_weight k) when rank_weight is negative.
    - parent_weight log(1 + (e summed over the other ancestors) / (e summed over the direct parents)), which makes
      the direct parents the nearest ancestors.
    - chain_weight log(1 + e(q) / e(p)), for each ancestor p that should be nearer than the next one, q.
    - The first negative may be a relative of the node. Then it also counts as an ancestor against the other
      negatives, with relative_weight.

    In a network the neighbours take the place of ancestors, and a row may end in two-hop neighbours. These count as
    negatives against the rest of the row, and as ancestors against the negatives.

    In flat space a(x) stays 1, which makes d grow as the logarithm of the Euclidean distance. With
    `squared_euclidean`, d is the square of that distance.
    """

    # What all threads share: the points, and each node's row of ancestors.
    cdef const double[:, ::1] points
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] targets
    cdef const uint8_t[::1] roles
    cdef const float[::1] weights
    cdef Py_ssize_t stride

    # The settings of the loss.
    cdef public Py_ssize_t inverse_temperature  # a power of two up to 16, so that e(v) needs no call of exp
    cdef public double rank_weight, parent_weight, chain_weight, relative_weight
    cdef double min_derivative  # a member with a smaller derivative is not moved
    cdef public bint squared_euclidean
    cdef public bint sums_loss  # if False, the loss is given as 0, which saves its logarithms

    # The node in hand. Its members are ancestors up to `positives`, and then relatives up to `relatives_stop`.
    cdef int32_t node
    cdef Py_ssize_t positives, relatives_stop, count
    cdef int32_t[::1] members
    cdef int32_t[::1] active  # see `list_active`; until then it is scratch space for drawn negatives
    cdef uint32_t[::1] stamps  # for each point, equal to `stamp` if it is the node or one of its members
    cdef uint32_t stamp

    # What is known of each member v.
    cdef double[::1] squares  # |u - v|^2
    cdef double[::1] scores  # e(v)
    cdef double[::1] slopes  # the derivative of d(u, v) by log |u - v|^2
    cdef double[::1] derivatives  # the derivative of loss / inverse_temperature by d(u, v)

    cdef double[::1] unused_rows  # two rows, which take the gradients of points that do not move

    def __init__(self, points, starts, targets, roles, weights, Py_ssize_t capacity, double min_derivative):
        """Make room for `capacity` members. `weights` is empty if every entry weighs 1."""
        self.points = points
        self.starts = starts
        self.targets = targets
        self.roles = roles
        self.weights = weights
        self.stride = points.shape[1]
        self.inverse_temperature = 1
        self.min_derivative = min_derivative
        self.sums_loss = True
        # The padding leaves room for whole blocks of four, and keeps two threads' arrays off one cache line.
        self.members, self.active = np.zeros((2, capacity + 32), np.int32)
        self.squares, self.scores, self.slopes, self.derivatives = np.ones((4, capacity + 32))
        self.stamps = np.zeros(points.shape[0], np.uint32)
        self.unused_rows = np.zeros(2 * self.stride + 16)

    def last_members(self):
        """Return the ancestors and then the negatives of the node that was handled last."""
        return np.array(self.members[:self.count])

    cdef inline void start(self, int32_t node) noexcept nogil:
        """Begin a new node, with its ancestors as the only members."""
        cdef Py_ssize_t j
        cdef const int32_t* ancestors = &self.targets[self.starts[node]]
        self.stamp += 1
        if self.stamp == 0:  # the counter has wrapped round, and old stamps could match
            self.stamps[:] = 0
            self.stamp = 1
        cdef uint32_t stamp = self.stamp
        self.node = node
        self.stamps[node] = stamp
        self.positives = self.starts[node + 1] - self.starts[node]
        self.relatives_stop = self.positives
        self.count = self.positives
        for j in range(self.positives):
            self.members[j] = ancestors[j]
            self.stamps[ancestors[j]] = stamp

    cdef inline void add_negatives(self, const int32_t* negatives, Py_ssize_t length, int32_t limit) noexcept nogil:
        """Add the negatives that are numbered below `limit`. The node and its members are dropped, not redrawn."""
        cdef Py_ssize_t j
        cdef int32_t negative
        # Local copies stay in registers, where attributes would be read again after every store.
        cdef Py_ssize_t count = self.count
        cdef Py_ssize_t stride = self.stride
        cdef int32_t node = self.node
        cdef int32_t* members = &self.members[0]
        cdef uint32_t* stamps = &self.stamps[0]
        cdef uint32_t stamp = self.stamp
        cdef const double* points = &self.points[0, 0]
        for j in range(length):
            negative = negatives[j] if negatives[j] < limit else node
            members[count] = negative
            count += stamps[negative] != stamp  # keeps it only if it is new, without a branch to mispredict
            stamps[negative] = stamp
            prefetch_row(points + negative * stride, stride)
        self.count = count

    cdef inline void measure(self) noexcept nogil:
        """Fill `squares`, `scores` and `slopes`, and zero `derivatives`, for four members at a time."""
        cdef Py_ssize_t j, power
        cdef const double* a
        cdef const double* b
        cdef const double* c
        cdef const double* d
        cdef lanes square, factors, g, sinh_d, exp_d, reciprocal, score
        cdef Py_ssize_t count = self.count
        cdef Py_ssize_t stride = self.stride
        cdef Py_ssize_t inverse_temperature = self.inverse_temperature
        cdef const double* points = &self.points[0, 0]
        cdef const double* point = points + self.node * stride
        cdef int32_t* members = &self.members[0]
        cdef double* scores = &self.scores[0]
        cdef double* slopes = &self.slopes[0]
        cdef double* squares = &self.squares[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef int32_t filler = members[0]  # a row that is safe to read, to fill the last block of four
        for j in range(3):
            members[count + j] = filler

        # The first loop leaves g = cosh d - 1 = 2 |u - v|^2 a(u) a(v) in `slopes`.
        for j in range(0, count, 4):
            a = points + members[j] * stride
            b = points + members[j + 1] * stride
            c = points + members[j + 2] * stride
            d = points + members[j + 3] * stride
            square = plus(four_squared_differences(point, a, b, c, d, stride), splat(TINY))
            factors = lanes_of(a[stride - 1], b[stride - 1], c[stride - 1], d[stride - 1])
            store(squares + j, square)
            store(slopes + j, times(times(square, factors), splat(2 * point[stride - 1])))

        # The slope is g / sinh d, and the score is a power of 1 / exp d. One division serves both.
        for j in range(0, count, 4):
            g = load(slopes + j)
            sinh_d = square_root(times(g, plus(g, splat(2))))
            exp_d = plus(plus(g, splat(1)), sinh_d)
            reciprocal = divide(splat(1), times(exp_d, sinh_d))
            store(slopes + j, times(times(g, exp_d), reciprocal))
            score = times(times(sinh_d, reciprocal), splat(SCORE_UNIT))
            power = 1
            while power < inverse_temperature:
                score = plus(squared(score), splat(MIN_SCORE))
                power *= 2
            store(scores + j, score)
            store(derivatives + j, splat(0))
        if self.squared_euclidean:
            self.use_squared_distances()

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

    cdef inline double differentiate(self, double node_weight) noexcept nogil:
        """Fill `derivatives` and return the loss, both multiplied by `node_weight`."""
        cdef double loss
        cdef Py_ssize_t two_hop_start = self.positives
        while self.roles[self.starts[self.node] + two_hop_start - 1] & IS_TWO_HOP:
            two_hop_start -= 1
        store(&self.scores[self.count], splat(0))  # for `padded_sum`

        loss = self.add_softmax_terms(0, two_hop_start, node_weight, self.rank_weight)
        if two_hop_start < self.positives:
            loss += self.add_softmax_terms(two_hop_start, self.positives, node_weight, 0)
        if self.parent_weight:
            loss += self.add_parent_term(self.parent_weight * node_weight)
        if self.chain_weight:
            loss += self.add_chain_term(self.chain_weight * node_weight)
        if self.positives < self.relatives_stop:
            loss += self.add_softmax_terms(self.positives, self.relatives_stop, self.relative_weight * node_weight, 0)
        return loss

    cdef inline double add_softmax_terms(
        self, Py_ssize_t start, Py_ssize_t stop, double node_weight, double rank_weight
    ) noexcept nogil:
        """Add the terms that rank each member from `start` to `stop` ahead of all later members; return their loss."""
        cdef Py_ssize_t i, j, nearer_count
        cdef double weight, reciprocal
        cdef Py_ssize_t first_entry = self.starts[self.node]
        cdef const double* scores = &self.scores[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef double negative_sum = padded_sum(scores + stop, self.count - stop)
        cdef double by_negative_sum = 0  # the derivative of these terms by Z
        cdef double loss = 0
        cdef double product = 1
        cdef bint is_weighted = self.weights.shape[0] > 0 and start < self.positives
        for j in range(start, stop):
            weight = node_weight
            if is_weighted:
                weight *= self.weights[first_entry + j]
            if rank_weight and negative_sum > scores[j]:  # otherwise no negative can be nearer
                nearer_count = 0
                for i in range(stop, self.count):
                    nearer_count += scores[i] > scores[j]
                if rank_weight > 0:
                    weight *= 1 + rank_weight * nearer_count
                else:
                    weight *= 1 / (1 - rank_weight * nearer_count)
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
        """Add the term that ranks the direct parents ahead of the other ancestors, and return its loss."""
        cdef Py_ssize_t j
        cdef int is_direct
        cdef Py_ssize_t first_entry = self.starts[self.node]
        cdef double parent_sum = 0
        cdef double other_sum = 0
        for j in range(self.positives):
            is_direct = self.roles[first_entry + j] & IS_DIRECT
            parent_sum += self.scores[j] * is_direct
            other_sum += self.scores[j] * (1 - is_direct)
        if parent_sum == 0 or other_sum == 0:
            return 0

        cdef double push = weight / (parent_sum + other_sum)
        cdef double pull = push * other_sum / parent_sum
        for j in range(self.positives):
            is_direct = self.roles[first_entry + j] & IS_DIRECT
            self.derivatives[j] += self.scores[j] * (pull if is_direct else -push)
        if not self.sums_loss:
            return 0
        return weight * log1p(other_sum / parent_sum)

    cdef inline double add_chain_term(self, double weight) noexcept nogil:
        """Add the terms that rank an ancestor ahead of the next one, and return their loss."""
        cdef Py_ssize_t j
        cdef double share
        cdef const uint8_t* roles = &self.roles[self.starts[self.node]]
        cdef double product = 1
        cdef double log_sum = 0
        for j in range(self.positives - 1):
            if roles[j] & PRECEDES_NEXT:
                share = self.scores[j] / (self.scores[j] + self.scores[j + 1])
                self.derivatives[j] += weight * (1 - share)
                self.derivatives[j + 1] -= weight * (1 - share)
                product *= share
                if product < MIN_PRODUCT:
                    log_sum += log(product)
                    product = 1
        if not self.sums_loss:
            return 0
        return -weight * (log_sum + log(product))

    cdef inline Py_ssize_t list_active(self) noexcept nogil:
        """Fill `active` with the places of the members whose derivative matters, and return their number."""
        cdef Py_ssize_t j
        cdef Py_ssize_t count = 0
        for j in range(self.count):
            self.active[count] = j
            count += fabs(self.derivatives[j]) > self.min_derivative  # a branch would mispredict
        return count


cdef inline void add_pair_gradient(
    double* gradient, double* other_gradient, const double* point, const double* other_point,
    double derivative, double square, Py_ssize_t stride,
) noexcept nogil:
    """Add to the gradient rows of two points u and v, given |u - v|^2 and the loss's derivative by its logarithm.

    The gradient row G of a point x stands for the Euclidean gradient G[:size] + 2 G[-1] a(x) x. The second, radial
    part is huge near the rim, and is kept apart so that it does not swamp the first.
    """
    cdef Py_ssize_t k
    cdef lanes part
    cdef Py_ssize_t last_block = stride - 4
    cdef double factor = 2 * derivative / square
    cdef lanes radial = lanes_of(0, 0, 0, derivative)
    for k in range(0, last_block, 4):
        part = times(minus(load(point + k), load(other_point + k)), splat(factor))
        store(gradient + k, plus(load(gradient + k), part))
        store(other_gradient + k, minus(load(other_gradient + k), part))
    part = times(minus(load(point + last_block), load(other_point + last_block)), lanes_of(factor, factor, factor, 0))
    store(gradient + last_block, plus(load(gradient + last_block), plus(radial, part)))
    store(other_gradient + last_block, plus(load(other_gradient + last_block), minus(radial, part)))
