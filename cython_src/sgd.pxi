# The published method: Riemannian SGD with uniform negatives, one step for each node and all its ancestors.

cdef double MAX_STEP = 0.5  # as a distance; a straight step is near the geodesic only while it is short


cdef inline void keep_within(double* point, double square, double max_norm, Py_ssize_t stride) noexcept nogil:
    """Draw a point of this squared norm back to the norm `max_norm` if it lies beyond, and renew its a(x)."""
    if square > max_norm * max_norm:
        scale(point, max_norm / sqrt(square), stride)
        square = max_norm * max_norm
    point[stride - 1] = 1 / (1 - square)


cdef inline void retract(double* point, double* gradient, double rate, double max_norm,
                         Py_ssize_t stride) noexcept nogil:
    """Step against a gradient row."""
    cdef double factor = point[stride - 1], denominator = 1 / factor, length
    blend(gradient, 1, point, 2 * gradient[stride - 1] * factor, stride)
    length = rate * denominator * sqrt(dot(gradient, gradient, stride)) / 2
    if length > MAX_STEP:
        rate *= MAX_STEP / length
    blend(point, 1, gradient, -rate * denominator * denominator / 4, stride)
    keep_within(point, dot(point, point, stride), max_norm, stride)


cdef inline double move_member(double* member, double shrink, double toward, const double* own, double* own_sum,
                               double derivative, double factor, Py_ssize_t stride) noexcept nogil:
    """Add `toward` (own - member) - `shrink` member to the member, and return its squared norm.

    On the way, add to the node's gradient row as `add_pair_gradient` does.
    """
    cdef Py_ssize_t k, last = stride - 4
    cdef lanes block = load(member + last), difference = coordinates_only(minus(load(own + last), block)), squares
    store(own_sum + last, plus(load(own_sum + last), plus(times(difference, splat(factor)), four(0, 0, 0, derivative))))
    block = plus(block, minus(times(difference, splat(toward)), times(coordinates_only(block), splat(shrink))))
    store(member + last, block)
    squares = times(coordinates_only(block), block)
    for k in range(0, last, 4):
        block = load(member + k)
        difference = minus(load(own + k), block)
        store(own_sum + k, plus(load(own_sum + k), times(difference, splat(factor))))
        block = plus(block, minus(times(difference, splat(toward)), times(block, splat(shrink))))
        store(member + k, block)
        squares = plus(squares, times(block, block))
    return total(squares)


cdef inline void fetch_ahead(Batch batch, const int32_t* nodes) noexcept nogil:
    """Nodes come in random order. Each stage of finding a node's rows is begun one node before the next needs it."""
    cdef Py_ssize_t entry
    prefetch(&batch.starts[nodes[3]])
    prefetch(&batch.targets[batch.starts[nodes[2]]])
    prefetch(&batch.roles[batch.starts[nodes[2]]])
    prefetch_row(&batch.points[nodes[1], 0], batch.stride)
    entry = batch.starts[nodes[1]]
    prefetch_row(&batch.points[batch.targets[entry], 0], batch.stride)


def sgd_steps(Batch batch, double[:, ::1] points, const int32_t[::1] nodes, int32_t first_free, Py_ssize_t draws,
              double rate, double max_norm, uint64_t seed):
    """Take one step for each node, moving only the points from `first_free` on, and return the loss."""
    cdef Py_ssize_t i, j, place, stride = batch.stride
    cdef int32_t u
    cdef uint64_t state
    cdef double loss = 0, derivative, factor, step, denominator, square
    cdef double[::1] sums = np.zeros(2 * stride)
    cdef double* own_sum = &sums[0]
    cdef double* own
    cdef double* member
    with nogil:
        for i in range(nodes.shape[0]):
            if i + 3 < nodes.shape[0]:
                fetch_ahead(batch, &nodes[i])
            u = nodes[i]
            own = &points[u, 0]
            batch.start(u)
            state = random_stream(seed, u)
            for j in range(draws):
                batch.active[j] = random_below(&state, points.shape[0])
            batch.add_negatives(&batch.active[0], draws, points.shape[0])
            batch.measure()
            loss += batch.differentiate(1)
            for place in range(batch.list_active()):
                j = batch.active[place]
                member, derivative = &points[batch.members[j], 0], batch.derivatives[j] * batch.slopes[j]
                factor = 2 * derivative / batch.squares[j]
                if batch.members[j] < first_free:
                    add_pair_gradient(own_sum, own_sum + stride, own, member, derivative, batch.squares[j], stride)
                elif batch.squared_euclidean:
                    step = min(rate, MAX_STEP / (fabs(factor) * sqrt(batch.squares[j])))
                    move_member(member, 0, step * factor, own, own_sum, derivative, factor, stride)
                else:
                    # A distance has a gradient of length 1, so the member's step is as long as its derivative.
                    step, denominator = rate, 1 / member[stride - 1]
                    if rate * fabs(batch.derivatives[j]) > MAX_STEP:
                        step = MAX_STEP / fabs(batch.derivatives[j])
                    step *= denominator / 2
                    square = move_member(member, step * derivative, step * factor * denominator / 2, own, own_sum,
                                         derivative, factor, stride)
                    keep_within(member, square, max_norm, stride)
            if u >= first_free and batch.squared_euclidean:
                blend(own, 1, own_sum, -min(rate, MAX_STEP / sqrt(dot(own_sum, own_sum, stride) + 1e-100)), stride)
            elif u >= first_free:
                retract(own, own_sum, rate, max_norm, stride)
            for j in range(0, stride, 4):
                store(own_sum + j, splat(0))
    return loss
