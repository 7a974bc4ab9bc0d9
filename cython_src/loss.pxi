# One node's term of the loss: draw its negatives, measure, and find the slope of the loss along each distance.

cdef double NEGLIGIBLE = 1e-3  # a point with less pull than this is not moved
cdef double LEAST_CLOSENESS = 1e-250  # so that no ratio is 0 / 0

cdef enum:  # the bits of an ancestor's role; see training/plan.py
    IS_DIRECT = 1
    BEATS_NEXT = 2
    IS_RUNNER_UP = 4


@cython.final
cdef class Batch:
    """A node with its ancestors and negatives. Each thread has its own.

    With e(v) = exp(-sharpness d(u, v)) and Z the sum of e over the negatives, ancestor p adds
    weight(p) c log(1 + Z / e(p)) to the loss. With k negatives nearer than p, c is 1 + emphasis k, or for a negative
    emphasis 1 / (1 - emphasis k).
    Two more terms keep ancestors in order. One is parent_weight log(1 + (e summed over the other ancestors) /
    (e summed over direct parents)). The other is chain_weight log(1 + e(q) / e(p)), for each p that should be
    nearer than the q that follows it in the row.

    In a network a row may end in runners-up. They are negatives to the rest of the row, and ancestors to the negatives.

    In flat space a(x) stays 1, which makes d grow as the logarithm of the Euclidean distance. With `squared`, d is
    the squared Euclidean distance.
    """

    cdef const double[:, ::1] points
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] targets
    cdef const uint8_t[::1] roles
    cdef const float[::1] weights
    cdef Py_ssize_t stride
    cdef public Py_ssize_t squarings  # the sharpness is 2 ** squarings
    cdef public double emphasis, parent_weight, chain_weight
    cdef public bint squared

    cdef int32_t node
    cdef Py_ssize_t positives, count
    cdef int32_t[::1] members  # ancestors first
    cdef int32_t[::1] pulled
    cdef uint32_t[::1] taken  # equal to `turn` for the node and its members
    cdef uint32_t turn
    cdef double[::1] gaps  # |u - v|^2
    cdef double[::1] closeness  # e(v)
    cdef double[::1] slopes  # the derivative of d(u, v) by log |u - v|^2
    cdef double[::1] pulls  # the derivative of loss / sharpness by d(u, v)

    def __init__(self, points, starts, targets, roles, weights, Py_ssize_t capacity):
        """`weights` is empty if all are 1. `capacity` bounds ancestors plus negatives."""
        self.points, self.starts, self.targets, self.roles, self.weights = points, starts, targets, roles, weights
        self.stride = points.shape[1]
        # The spare room takes whole blocks of four, and keeps two threads' arrays off one cache line.
        self.members, self.pulled = np.zeros((2, capacity + 32), np.int32)
        self.gaps, self.closeness, self.slopes, self.pulls = np.ones((4, capacity + 32))
        self.taken = np.zeros(points.shape[0], np.uint32)

    def last_members(self):
        """The ancestors and then the negatives of the node handled last."""
        return np.array(self.members[:self.count])

    cdef inline void start(self, int32_t node) noexcept nogil:
        cdef Py_ssize_t j
        cdef const int32_t* ancestors = &self.targets[self.starts[node]]
        self.turn += 1
        if self.turn == 0:
            self.taken[:] = 0
            self.turn = 1
        cdef uint32_t turn = self.turn
        self.node = node
        self.taken[node] = turn
        self.positives = self.count = self.starts[node + 1] - self.starts[node]
        for j in range(self.positives):
            self.members[j] = ancestors[j]
            self.taken[ancestors[j]] = turn

    cdef inline void offer(self, int32_t negative) noexcept nogil:
        """Add a negative unless it is the node, an ancestor or here already. A clash is dropped, never redrawn."""
        self.members[self.count] = negative
        self.count += self.taken[negative] != self.turn
        self.taken[negative] = self.turn
        prefetch_row(&self.points[negative, 0], self.stride)

    cdef inline void measure(self) noexcept nogil:
        cdef Py_ssize_t j, _squaring, stride = self.stride, blocks = (self.count + 3) & ~3
        cdef const double* points = &self.points[0, 0]
        cdef const double* own = points + self.node * stride
        cdef const double* other
        cdef double* closeness = &self.closeness[0]
        cdef double* slopes = &self.slopes[0]
        cdef double g, root, shared, own_factor = 2 * own[stride - 1]
        for j in range(self.count):
            other = points + self.members[j] * stride
            self.gaps[j] = squared_gap(own, other, stride) + 1e-100
            slopes[j] = self.gaps[j] * own_factor * other[stride - 1]
        for j in range(self.count, blocks):
            slopes[j] = 1
        for j in range(blocks):
            # cosh d = 1 + g, so exp(-d) = 1 / (1 + g + root). One division serves both results.
            g = slopes[j]
            root = sqrt(g * (g + 2))
            shared = 1 / ((1 + g + root) * root)
            closeness[j] = root * shared
            slopes[j] = g * (1 + g + root) * shared
        if self.squared:
            self.use_squared_distances()
        for _squaring in range(self.squarings):
            for j in range(0, blocks, 4):
                store(closeness + j, plus(times(load(closeness + j), load(closeness + j)), splat(LEAST_CLOSENESS)))

    cdef void use_squared_distances(self) noexcept nogil:
        # The loss sees only ratios of e(v), so measuring from the nearest member is free, and keeps them in range.
        cdef Py_ssize_t j
        cdef double least = INFINITY
        for j in range(self.count):
            least = min(least, self.gaps[j])
        for j in range(self.count):
            self.closeness[j], self.slopes[j] = exp(max(-300, least - self.gaps[j])), self.gaps[j]

    cdef inline double find_pulls(self, double load_factor) noexcept nogil:
        """Fill `pulls` and return the loss, counted `load_factor` times."""
        cdef Py_ssize_t j, true_ones = self.positives
        cdef double loss
        while self.roles[self.starts[self.node] + true_ones - 1] & IS_RUNNER_UP:
            true_ones -= 1
        for j in range(self.count):
            self.pulls[j] = 0
        loss = self.add_softmax_terms(0, true_ones, load_factor, self.emphasis)
        if true_ones < self.positives:
            loss += self.add_softmax_terms(true_ones, self.positives, load_factor, 0)
        if self.parent_weight:
            loss += self.add_parent_term(self.parent_weight * load_factor)
        if self.chain_weight:
            loss += self.add_chain_term(self.chain_weight * load_factor)
        return loss

    cdef inline double add_softmax_terms(self, Py_ssize_t start, Py_ssize_t stop, double load_factor,
                                         double emphasis) noexcept nogil:
        """Rank each member from `start` to `stop` ahead of all the members after `stop`."""
        cdef Py_ssize_t i, j, nearer, first = self.starts[self.node]
        cdef const double* closeness = &self.closeness[0]
        cdef double* pulls = &self.pulls[0]
        cdef double rivals = 0, push = 0, loss = 0, product = 1, weight, share, odds
        for j in range(stop, self.count):
            rivals += closeness[j]
        for j in range(start, stop):
            weight = load_factor * self.weights[first + j] if self.weights.shape[0] else load_factor
            if emphasis and rivals > closeness[j]:
                nearer = 0
                for i in range(stop, self.count):
                    nearer += closeness[i] > closeness[j]
                weight *= 1 + emphasis * nearer if emphasis > 0 else 1 / (1 - emphasis * nearer)
            share = 1 / (closeness[j] + rivals)
            odds = rivals * share
            pulls[j] += weight * odds
            push += weight * share
            if weight == load_factor and product > 1e-50:
                product *= closeness[j] * share  # one logarithm serves many terms
            else:
                loss -= weight * log(closeness[j] * share)
        for j in range(stop, self.count):
            pulls[j] -= push * closeness[j]
        return loss - load_factor * log(product)

    cdef inline Py_ssize_t list_pulled(self) noexcept nogil:
        """Put in `pulled` the places of the members whose pull matters, and count them. A branch would mispredict."""
        cdef Py_ssize_t j, count = 0
        for j in range(self.count):
            self.pulled[count] = j
            count += fabs(self.pulls[j]) > NEGLIGIBLE
        return count

    cdef inline double add_chain_term(self, double weight) noexcept nogil:
        cdef Py_ssize_t j
        cdef const uint8_t* roles = &self.roles[self.starts[self.node]]
        cdef double share, product = 1, logs = 0
        for j in range(self.positives - 1):
            if roles[j] & BEATS_NEXT:
                share = self.closeness[j] / (self.closeness[j] + self.closeness[j + 1])
                self.pulls[j] += weight * (1 - share)
                self.pulls[j + 1] -= weight * (1 - share)
                product *= share  # one logarithm serves many terms
                if product < 1e-50:
                    logs, product = logs + log(product), 1
        return -weight * (logs + log(product))

    cdef inline double add_parent_term(self, double weight) noexcept nogil:
        cdef Py_ssize_t j, first = self.starts[self.node]
        cdef double parents = 0, others = 0, share, pull
        for j in range(self.positives):
            parents += self.closeness[j] * (self.roles[first + j] & IS_DIRECT)
            others += self.closeness[j] * (1 - (self.roles[first + j] & IS_DIRECT))
        if parents == 0 or others == 0:
            return 0
        share = weight / (parents + others)
        pull = share * others / parents
        for j in range(self.positives):
            self.pulls[j] += self.closeness[j] * (pull if self.roles[first + j] & IS_DIRECT else -share)
        return weight * log1p(others / parents)


cdef inline void add_pair_gradient(double* own_sum, double* other_sum, const double* own, const double* other,
                                   double pull, double gap, Py_ssize_t stride) noexcept nogil:
    """Add to both points' gradient rows, given the derivative of the loss by log |u - v|^2.

    A gradient row G stands for the Euclidean gradient G[:size] + 2 G[-1] a(x) x. The second part is huge near the
    rim, and kept apart so that it does not swamp the first.
    """
    cdef Py_ssize_t k, last = stride - 4
    cdef double factor = 2 * pull / gap
    cdef lanes part, radial = four(0, 0, 0, pull)
    for k in range(0, last, 4):
        part = times(minus(load(own + k), load(other + k)), splat(factor))
        store(own_sum + k, plus(load(own_sum + k), part))
        store(other_sum + k, minus(load(other_sum + k), part))
    part = times(minus(load(own + last), load(other + last)), four(factor, factor, factor, 0))
    store(own_sum + last, plus(load(own_sum + last), plus(radial, part)))
    store(other_sum + last, plus(load(other_sum + last), minus(radial, part)))
