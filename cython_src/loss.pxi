# One node's term of the loss: draw its negatives, measure, and find the slope of the loss along each distance.

cdef double MIN_SCORE = 1e-250  # so that no ratio is 0 / 0
cdef double SCORE_UNIT = 1e12  # the loss sees only ratios, and in this unit a 16th power is in range up to d = 63

cpdef enum Role:  # the bits of an entry in a node's row
    IS_DIRECT = 1  # a direct parent
    PRECEDES_NEXT = 2  # to be nearer than the next entry
    IS_TWO_HOP = 4  # in a network, a non-neighbour that is likely to be linked


cdef inline double sum_of(const double* values, Py_ssize_t count) noexcept nogil:
    """Zeros follow the values."""
    cdef Py_ssize_t j
    cdef lanes sums = splat(0)
    for j in range(0, count, 4):
        sums = plus(sums, load(values + j))
    return total(sums)


@cython.final
cdef class Batch:
    """A node with its ancestors and negatives. Each thread has its own.

    With the score e(v) = exp(-inverse_temperature d(u, v)) and Z the sum of e over the negatives, ancestor p adds
    weight(p) c log(1 + Z / e(p)) to the loss. With k negatives nearer than p, c is 1 + rank_weight k, or for a
    negative rank_weight 1 / (1 - rank_weight k).
    Two more terms keep ancestors in order. One is parent_weight log(1 + (e summed over the other ancestors) /
    (e summed over direct parents)). The other is chain_weight log(1 + e(q) / e(p)), for each p that should be
    nearer than the q that follows it in the row.
    The first negative may be one of its kin. That also counts, by relative_weight, as an ancestor to the other negatives.

    In a network a row may end in two-hop neighbours: negatives to the rest of the row, and ancestors to the negatives.

    In flat space a(x) stays 1, which makes d grow as the logarithm of the Euclidean distance. With
    `squared_euclidean`, d is the square of that distance.
    """

    cdef const double[:, ::1] points
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] targets
    cdef const uint8_t[::1] roles
    cdef const float[::1] weights
    cdef Py_ssize_t stride
    cdef public Py_ssize_t inverse_temperature  # a power of two up to 16, so that e(v) needs no exp
    cdef public double rank_weight, parent_weight, chain_weight, relative_weight
    cdef double min_derivative  # a member with a smaller one is not moved
    cdef public bint squared_euclidean
    cdef public bint sums_loss  # which only a log needs, and which takes logarithms

    cdef int32_t node
    cdef Py_ssize_t positives, relatives_stop, count
    cdef int32_t[::1] members  # ancestors first
    cdef int32_t[::1] active
    cdef uint32_t[::1] stamps  # equal to `stamp` for the node and its members
    cdef uint32_t stamp
    cdef double[::1] squares  # |u - v|^2
    cdef double[::1] scores  # e(v)
    cdef double[::1] slopes  # the derivative of d(u, v) by log |u - v|^2
    cdef double[::1] derivatives  # the derivative of loss / inverse_temperature by d(u, v)
    cdef double[::1] unused_rows  # two, which take the gradients of points that do not move

    def __init__(self, points, starts, targets, roles, weights, Py_ssize_t capacity, double min_derivative):
        """`weights` is empty if all are 1. `capacity` bounds ancestors plus negatives."""
        self.points, self.starts, self.targets, self.roles, self.weights = points, starts, targets, roles, weights
        self.stride, self.inverse_temperature, self.min_derivative = points.shape[1], 1, min_derivative
        self.sums_loss = True
        # The padding takes whole blocks of four, and keeps two threads' arrays off one cache line.
        self.members, self.active = np.zeros((2, capacity + 32), np.int32)
        self.squares, self.scores, self.slopes, self.derivatives = np.ones((4, capacity + 32))
        self.stamps, self.unused_rows = np.zeros(points.shape[0], np.uint32), np.zeros(2 * self.stride + 16)

    def last_members(self):
        """The ancestors and then the negatives of the node handled last."""
        return np.array(self.members[:self.count])

    cdef inline void start(self, int32_t node) noexcept nogil:
        cdef Py_ssize_t j
        cdef const int32_t* ancestors = &self.targets[self.starts[node]]
        self.stamp += 1
        if self.stamp == 0:
            self.stamps[:] = 0
            self.stamp = 1
        cdef uint32_t stamp = self.stamp
        self.node = node
        self.stamps[node] = stamp
        self.positives = self.relatives_stop = self.count = self.starts[node + 1] - self.starts[node]
        for j in range(self.positives):
            self.members[j] = ancestors[j]
            self.stamps[ancestors[j]] = stamp

    cdef inline void add_negatives(self, const int32_t* negatives, Py_ssize_t listed, int32_t below) noexcept nogil:
        """Add those below `below`, but not the node or a member. A clash is dropped, never redrawn."""
        cdef Py_ssize_t j, count = self.count, stride = self.stride
        cdef int32_t negative, node = self.node
        cdef int32_t* members = &self.members[0]
        cdef uint32_t* stamps = &self.stamps[0]
        cdef uint32_t stamp = self.stamp
        cdef const double* points = &self.points[0, 0]
        for j in range(listed):
            members[count] = negative = negatives[j] if negatives[j] < below else node
            count += stamps[negative] != stamp
            stamps[negative] = stamp
            prefetch_row(points + negative * stride, stride)
        self.count = count

    cdef inline void measure(self) noexcept nogil:
        """Fill `squares`, `scores` and `slopes`, and zero `derivatives`, for four members at a time."""
        cdef Py_ssize_t j, power, count = self.count, stride = self.stride
        cdef Py_ssize_t inverse_temperature = self.inverse_temperature
        cdef const double* points = &self.points[0, 0]
        cdef const double* own = points + self.node * stride
        cdef const double* a
        cdef const double* b
        cdef const double* c
        cdef const double* d
        cdef int32_t* members = &self.members[0]
        cdef double* scores = &self.scores[0]
        cdef double* slopes = &self.slopes[0]
        cdef double* squares = &self.squares[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef lanes square, factors, g, root, far, shared, score
        members[count] = members[count + 1] = members[count + 2] = members[0]
        for j in range(0, count, 4):
            a, b = points + members[j] * stride, points + members[j + 1] * stride
            c, d = points + members[j + 2] * stride, points + members[j + 3] * stride
            square = plus(four_squared_differences(own, a, b, c, d, stride), splat(1e-100))
            factors = four(a[stride - 1], b[stride - 1], c[stride - 1], d[stride - 1])
            store(squares + j, square)
            store(slopes + j, times(times(square, factors), splat(2 * own[stride - 1])))
        for j in range(0, count, 4):
            # cosh d = 1 + g, so exp(d) = 1 + g + root. One division serves both results.
            g = load(slopes + j)
            root = square_root(times(g, plus(g, splat(2))))
            far = plus(plus(g, splat(1)), root)
            shared = over(splat(1), times(far, root))
            store(slopes + j, times(times(g, far), shared))
            score, power = times(times(root, shared), splat(SCORE_UNIT)), 1
            while power < inverse_temperature:
                score, power = plus(squared(score), splat(MIN_SCORE)), 2 * power
            store(scores + j, score)
            store(derivatives + j, splat(0))
        if self.squared_euclidean:
            self.use_squared_distances()

    cdef void use_squared_distances(self) noexcept nogil:
        # The loss sees only ratios of e(v), so measuring from the nearest member is free, and keeps them in range.
        cdef Py_ssize_t j
        cdef double least = INFINITY
        for j in range(self.count):
            least = min(least, self.squares[j])
        for j in range(self.count):
            self.scores[j], self.slopes[j] = exp(max(-300, least - self.squares[j])), self.squares[j]

    cdef inline double differentiate(self, double node_weight) noexcept nogil:
        """Fill `derivatives` and return the loss, counted `node_weight` times."""
        cdef Py_ssize_t linked = self.positives
        cdef double loss
        while self.roles[self.starts[self.node] + linked - 1] & IS_TWO_HOP:
            linked -= 1
        store(&self.scores[self.count], splat(0))
        loss = self.add_softmax_terms(0, linked, node_weight, self.rank_weight)
        if linked < self.positives:
            loss += self.add_softmax_terms(linked, self.positives, node_weight, 0)
        if self.parent_weight:
            loss += self.add_parent_term(self.parent_weight * node_weight)
        if self.chain_weight:
            loss += self.add_chain_term(self.chain_weight * node_weight)
        if self.positives < self.relatives_stop:
            loss += self.add_softmax_terms(self.positives, self.relatives_stop, self.relative_weight * node_weight, 0)
        return loss

    cdef inline double add_softmax_terms(self, Py_ssize_t start, Py_ssize_t stop, double node_weight,
                                         double rank_weight) noexcept nogil:
        """Rank each member from `start` to `stop` ahead of all the members after `stop`."""
        cdef Py_ssize_t i, j, nearer, first = self.starts[self.node]
        cdef const double* scores = &self.scores[0]
        cdef double* derivatives = &self.derivatives[0]
        cdef double negative_sum = sum_of(scores + stop, self.count - stop)
        cdef double negative_slope = 0, loss = 0, product = 1, weight, share
        cdef bint is_weighted = self.weights.shape[0] and start < self.positives
        for j in range(start, stop):
            weight = node_weight * self.weights[first + j] if is_weighted else node_weight
            if rank_weight and negative_sum > scores[j]:
                nearer = 0
                for i in range(stop, self.count):
                    nearer += scores[i] > scores[j]
                weight *= 1 + rank_weight * nearer if rank_weight > 0 else 1 / (1 - rank_weight * nearer)
            share = 1 / (scores[j] + negative_sum)
            derivatives[j] += weight * negative_sum * share
            negative_slope += weight * share
            if not self.sums_loss:
                continue
            if weight == node_weight and product > 1e-50:
                product *= scores[j] * share  # one logarithm serves many terms
            else:
                loss -= weight * log(scores[j] * share)
        for j in range(stop, self.count):
            derivatives[j] -= negative_slope * scores[j]
        return loss - node_weight * log(product) if self.sums_loss else 0

    cdef inline Py_ssize_t list_active(self) noexcept nogil:
        """Put in `active` the members whose derivative matters, and count them. A branch would mispredict."""
        cdef Py_ssize_t j, count = 0
        for j in range(self.count):
            self.active[count] = j
            count += fabs(self.derivatives[j]) > self.min_derivative
        return count

    cdef inline double add_chain_term(self, double weight) noexcept nogil:
        cdef Py_ssize_t j
        cdef const uint8_t* roles = &self.roles[self.starts[self.node]]
        cdef double share, product = 1, logs = 0
        for j in range(self.positives - 1):
            if roles[j] & PRECEDES_NEXT:
                share = self.scores[j] / (self.scores[j] + self.scores[j + 1])
                self.derivatives[j] += weight * (1 - share)
                self.derivatives[j + 1] -= weight * (1 - share)
                product *= share  # one logarithm serves many terms
                if product < 1e-50:
                    logs, product = logs + log(product), 1
        return -weight * (logs + log(product)) if self.sums_loss else 0

    cdef inline double add_parent_term(self, double weight) noexcept nogil:
        cdef Py_ssize_t j, first = self.starts[self.node]
        cdef double parents = 0, others = 0, share, derivative
        for j in range(self.positives):
            parents += self.scores[j] * (self.roles[first + j] & IS_DIRECT)
            others += self.scores[j] * (1 - (self.roles[first + j] & IS_DIRECT))
        if parents == 0 or others == 0:
            return 0
        share = weight / (parents + others)
        derivative = share * others / parents
        for j in range(self.positives):
            self.derivatives[j] += self.scores[j] * (derivative if self.roles[first + j] & IS_DIRECT else -share)
        return weight * log1p(others / parents) if self.sums_loss else 0


cdef inline void add_pair_gradient(double* own_sum, double* other_sum, const double* own, const double* other,
                                   double derivative, double square, Py_ssize_t stride) noexcept nogil:
    """Add to both points' gradient rows, given the derivative of the loss by log |u - v|^2.

    A gradient row G stands for the Euclidean gradient G[:size] + 2 G[-1] a(x) x. The second part is huge near the
    max_norm, and kept apart so that it does not swamp the first.
    """
    cdef Py_ssize_t k, last = stride - 4
    cdef double factor = 2 * derivative / square
    cdef lanes part, radial = four(0, 0, 0, derivative)
    for k in range(0, last, 4):
        part = times(minus(load(own + k), load(other + k)), splat(factor))
        store(own_sum + k, plus(load(own_sum + k), part))
        store(other_sum + k, minus(load(other_sum + k), part))
    part = times(minus(load(own + last), load(other + last)), four(factor, factor, factor, 0))
    store(own_sum + last, plus(load(own_sum + last), plus(radial, part)))
    store(other_sum + last, plus(load(other_sum + last), minus(radial, part)))
