# Sums the gradient of many nodes' losses on several threads, to the same bits whatever their number.
#
# A pair of a node and a member adds to the gradient rows of both. The thread that has the node adds to the node's row,
# and notes the pair. Once all threads are done, each takes some of the rows, and adds the pairs whose member is among
# those. So no two threads write to one row, and each row is summed in the order of the nodes.

cdef enum:
    PAIRS_PICKED_AT_ONCE = 512


cdef inline lanes scaled_gap(lanes block, const double* other_block, double factor) noexcept nogil:
    return times(minus(block, load(other_block)), splat(factor))


@cython.final
cdef class GradientSums:
    """The gradient rows, as `add_pair_gradient` describes them, and the noted pairs. All threads share it."""

    cdef const double[:, ::1] points
    cdef public double[:, ::1] gradients
    cdef int32_t first_moved  # a node before it adds nothing to its own row

    cdef int32_t[::1] nodes, members
    cdef double[::1] derivatives, factors

    def __init__(self, points, gradients, int32_t first_moved, Py_ssize_t capacity):
        """Make room for `capacity` pairs."""
        self.points = points
        self.gradients = gradients
        self.first_moved = first_moved
        self.nodes, self.members = np.empty((2, capacity), np.int32)
        self.derivatives, self.factors = np.empty((2, capacity))

    cdef inline Py_ssize_t add_to_node(self, Members batch, Py_ssize_t pair) noexcept nogil:
        """Add the gradient of the batch's node, and note its active pairs from the place `pair` on.

        Returns the place after them.
        """
        cdef Py_ssize_t place, j
        cdef double derivative
        cdef Py_ssize_t count = batch.list_active()
        cdef const int32_t* active = &batch.active[0]
        cdef int32_t* nodes = &self.nodes[pair]
        cdef int32_t* members = &self.members[pair]
        cdef double* derivatives = &self.derivatives[pair]
        cdef double* factors = &self.factors[pair]
        for place in range(count):
            j = active[place]
            derivative = batch.derivatives[j] * batch.slopes[j]
            nodes[place] = batch.node
            members[place] = batch.members[j]
            derivatives[place] = derivative
            factors[place] = 2 * derivative / batch.squares[j]
        if batch.node >= self.first_moved:
            self.add_pairs_to(batch.node, members, derivatives, factors, count)
        return pair + count

    cdef inline void add_pairs_to(
        self, int32_t node, const int32_t* members, const double* derivatives, const double* factors, Py_ssize_t count
    ) noexcept nogil:
        """Do `add_pair_gradient` on the node's row for each member. Taking four at once spares writes to the row."""
        cdef Py_ssize_t j, k
        cdef const double* a
        cdef const double* b
        cdef const double* c
        cdef const double* d
        cdef lanes block, from_ab, from_cd
        cdef Py_ssize_t stride = self.points.shape[1]
        cdef const double* points = &self.points[0, 0]
        cdef const double* point = points + node * stride
        cdef double* gradient = &self.gradients[node, 0]
        cdef double radial = gradient[stride - 1]  # the loop overwrites that slot
        cdef Py_ssize_t in_fours = count - count % 4
        for j in range(0, in_fours, 4):
            a = points + members[j] * stride
            b = points + members[j + 1] * stride
            c = points + members[j + 2] * stride
            d = points + members[j + 3] * stride
            radial += lane_sum(load(derivatives + j))
            for k in range(0, stride, 4):
                block = load(point + k)
                from_ab = plus(scaled_gap(block, a + k, factors[j]), scaled_gap(block, b + k, factors[j + 1]))
                from_cd = plus(scaled_gap(block, c + k, factors[j + 2]), scaled_gap(block, d + k, factors[j + 3]))
                store(gradient + k, plus(load(gradient + k), plus(from_ab, from_cd)))
        gradient[stride - 1] = radial
        for j in range(in_fours, count):
            add_pair_gradient(gradient, point, points + members[j] * stride, derivatives[j], factors[j], stride)

    def add_to_members(self, const int64_t[:, ::1] runs, int32_t first, int32_t stop):
        """Add the noted pairs to the rows of the members from `first` to `stop`.

        Each row of `runs` has the place of a first pair, and the place after a last one.
        """
        cdef Py_ssize_t run, start
        with nogil:
            for run in range(runs.shape[0]):
                start = runs[run, 0]
                while start < runs[run, 1]:
                    self.add_some(start, min(start + PAIRS_PICKED_AT_ONCE, runs[run, 1]), first, stop)
                    start += PAIRS_PICKED_AT_ONCE

    cdef inline void add_some(self, Py_ssize_t start, Py_ssize_t end, int32_t first, int32_t stop) noexcept nogil:
        """Do the work of `add_to_members` for the few pairs from `start` to `end`."""
        cdef Py_ssize_t i, pair, offset
        cdef Py_ssize_t picked[PAIRS_PICKED_AT_ONCE]
        cdef Py_ssize_t count = 0
        cdef Py_ssize_t stride = self.points.shape[1]
        cdef const double* points = &self.points[0, 0]
        cdef double* gradients = &self.gradients[0, 0]
        cdef const int32_t* nodes = &self.nodes[0]
        cdef const int32_t* members = &self.members[0]
        cdef const double* derivatives = &self.derivatives[0]
        cdef const double* factors = &self.factors[0]
        for pair in range(start, end):
            picked[count] = pair
            count += (members[pair] >= first) & (members[pair] < stop)
        for i in range(count):
            pair = picked[i]
            offset = members[pair] * stride
            add_pair_gradient(
                gradients + offset, points + offset, points + nodes[pair] * stride,
                derivatives[pair], factors[pair], stride,
            )
