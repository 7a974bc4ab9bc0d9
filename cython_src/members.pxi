# A node with the other nodes in its term of a loss: their distances, and the gradient that follows from the loss.

cdef double MIN_SCORE = 1e-250  # so that no ratio of scores is 0 / 0
cdef double SCORE_UNIT = 1e12  # the loss sees only ratios, and in this unit a 16th power is in range up to d = 63


cdef inline double padded_sum(const double* values, Py_ssize_t count) noexcept nogil:
    """Return the sum of the values, which must be followed by three zeros."""
    cdef Py_ssize_t j
    cdef lanes sums = splat(0)
    for j in range(0, count, 4):
        sums = plus(sums, load(values + j))
    return lane_sum(sums)


cdef inline lanes sharpened(lanes scores, Py_ssize_t power) noexcept nogil:
    """Return the scores to a power of two, by squaring."""
    cdef Py_ssize_t reached = 1
    while reached < power:
        scores = plus(squared(scores), splat(MIN_SCORE))
        reached *= 2
    return scores


cdef inline double rank_factor(double score, const double* rivals, Py_ssize_t count, double rank_weight) noexcept nogil:
    """Return 1 + rank_weight k, or 1 / (1 - rank_weight k) for a negative weight, where k rivals beat the score."""
    cdef Py_ssize_t i
    cdef Py_ssize_t nearer_count = 0
    for i in range(count):
        nearer_count += rivals[i] > score
    if rank_weight > 0:
        return 1 + rank_weight * nearer_count
    return 1 / (1 - rank_weight * nearer_count)


cdef class Members:
    """A node u with its members: the positives, which should be near it, and then its negatives.

    Each thread has its own. A subclass is a loss: it lists the members, calls `measure`, and fills `derivatives`.

    Member v has the score e(v) = exp(-inverse_temperature d(u, v)). In flat space a(x) stays 1, which makes d grow as
    the logarithm of the Euclidean distance.
    """

    cdef const double[:, ::1] points  # shared by all threads
    cdef Py_ssize_t stride

    cdef public Py_ssize_t inverse_temperature  # a power of two up to 16, so that e(v) needs no call of exp
    cdef double min_derivative  # a member whose derivative is less than this times `node_weight` is not moved
    cdef public bint sums_loss  # if False, the loss is given as 0, which saves its logarithms

    # The node in hand. Its members are positives up to `positives`, and then negatives up to `count`.
    cdef int32_t node
    cdef double node_weight  # a factor on its whole loss
    cdef Py_ssize_t positives, count
    cdef int32_t[::1] members
    cdef int32_t[::1] active  # see `list_active`; until then it is scratch space for drawn negatives
    cdef uint32_t[::1] stamps  # for each point, equal to `stamp` if it is the node or one of its members
    cdef uint32_t stamp

    # What is known of each member v.
    cdef double[::1] squares  # |u - v|^2
    cdef double[::1] scores  # e(v)
    cdef double[::1] slopes  # the derivative of d(u, v) by log |u - v|^2
    cdef double[::1] derivatives  # the derivative of loss / inverse_temperature by d(u, v)

    def __init__(self, points, Py_ssize_t capacity, double min_derivative):
        """Make room for `capacity` members."""
        self.points = points
        self.stride = points.shape[1]
        self.inverse_temperature = 1
        self.min_derivative = min_derivative
        self.sums_loss = True
        # The padding leaves room for whole blocks of four, and keeps two threads' arrays off one cache line.
        self.members, self.active = np.zeros((2, capacity + 32), np.int32)
        self.squares, self.scores, self.slopes, self.derivatives = np.ones((4, capacity + 32))
        self.stamps = np.zeros(points.shape[0], np.uint32)

    def last_members(self):
        """Return the positives and then the negatives of the node that was handled last."""
        return np.array(self.members[:self.count])

    @cython.final
    cdef inline void clear(self, int32_t node) noexcept nogil:
        """Begin a new node, with no members."""
        self.stamp += 1
        if self.stamp == 0:  # the counter has wrapped round, and old stamps could match
            self.stamps[:] = 0
            self.stamp = 1
        self.node = node
        self.node_weight = 1
        self.stamps[node] = self.stamp
        self.count = 0

    @cython.final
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

    @cython.final
    cdef inline void measure(self) noexcept nogil:
        """Fill `squares`, `scores` and `slopes`, and zero `derivatives`, for four members at a time."""
        cdef Py_ssize_t j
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
            store(scores + j, sharpened(score, inverse_temperature))
            store(derivatives + j, splat(0))

    @cython.final
    cdef inline Py_ssize_t list_active(self) noexcept nogil:
        """Fill `active` with the places of the members whose derivative matters, and return their number."""
        cdef Py_ssize_t j
        cdef Py_ssize_t count = 0
        cdef int32_t* active = &self.active[0]
        cdef const double* derivatives = &self.derivatives[0]
        cdef double limit = self.min_derivative * self.node_weight
        for j in range(self.count):
            active[count] = j
            count += fabs(derivatives[j]) > limit  # a branch would mispredict
        return count


cdef inline void add_pair_gradient(
    double* gradient, const double* point, const double* other_point, double derivative, double factor,
    Py_ssize_t stride,
) noexcept nogil:
    """Add to the gradient row of a point u what comes from its distance to another point v.

    `derivative` is that of the loss by log |u - v|^2, and `factor` is 2 derivative / |u - v|^2.

    The gradient row G of a point x stands for the Euclidean gradient G[:size] + 2 G[-1] a(x) x. The second, radial
    part is huge near the rim, and is kept apart so that it does not swamp the first.
    """
    cdef Py_ssize_t k
    cdef lanes part
    cdef Py_ssize_t last_block = stride - 4
    for k in range(0, last_block, 4):
        part = times(minus(load(point + k), load(other_point + k)), splat(factor))
        store(gradient + k, plus(load(gradient + k), part))
    part = times(minus(load(point + last_block), load(other_point + last_block)), lanes_of(factor, factor, factor, 0))
    store(gradient + last_block, plus(load(gradient + last_block), plus(part, lanes_of(0, 0, 0, derivative))))
