# The published method: Riemannian SGD on a softmax, with one step for each node and all its ancestors.

cdef double MAX_STEP = 0.5  # as a distance; a straight step is near the geodesic only while it is short


cdef inline void keep_within(double* point, double squared_norm, double max_norm, Py_ssize_t stride) noexcept nogil:
    """Draw a point back to the norm `max_norm` if it lies beyond, and bring its a(x) up to date."""
    if squared_norm > max_norm * max_norm:
        scale(point, max_norm / sqrt(squared_norm), stride)
        squared_norm = max_norm * max_norm
    point[stride - 1] = 1 / (1 - squared_norm)


cdef inline void retract(
    double* point, double* gradient, double rate, double max_norm, Py_ssize_t stride
) noexcept nogil:
    """Take a straight step against the Riemannian gradient, which is the Euclidean one times (1 - |x|^2)^2 / 4.

    `gradient` is a gradient row as `add_pair_gradient` describes it, and is overwritten.
    """
    cdef double factor = point[stride - 1]
    cdef double denominator = 1 / factor
    blend(gradient, 1, point, 2 * gradient[stride - 1] * factor, stride)
    cdef double length = rate * denominator * sqrt(dot(gradient, gradient, stride)) / 2
    if length > MAX_STEP:
        rate *= MAX_STEP / length
    blend(point, 1, gradient, -rate * denominator * denominator / 4, stride)
    keep_within(point, dot(point, point, stride), max_norm, stride)


cdef inline double move_member(
    double* member, double shrink, double pull, const double* point, double* gradient,
    double derivative, double factor, Py_ssize_t stride,
) noexcept nogil:
    """Add pull (point - member) - shrink member to the member, and return its new squared norm.

    The same loop adds to the point's gradient row as `add_pair_gradient` does, with that function's `derivative` and
    `factor`.
    """
    cdef Py_ssize_t k
    cdef Py_ssize_t last_block = stride - 4
    cdef lanes block = load(member + last_block)
    cdef lanes difference = coordinates_only(minus(load(point + last_block), block))
    cdef lanes part = plus(times(difference, splat(factor)), lanes_of(0, 0, 0, derivative))
    store(gradient + last_block, plus(load(gradient + last_block), part))
    block = plus(block, minus(times(difference, splat(pull)), times(coordinates_only(block), splat(shrink))))
    store(member + last_block, block)
    cdef lanes squares = times(coordinates_only(block), block)
    for k in range(0, last_block, 4):
        block = load(member + k)
        difference = minus(load(point + k), block)
        store(gradient + k, plus(load(gradient + k), times(difference, splat(factor))))
        block = plus(block, minus(times(difference, splat(pull)), times(block, splat(shrink))))
        store(member + k, block)
        squares = plus(squares, squared(block))
    return lane_sum(squares)


cdef inline void prefetch_next_nodes(Batch batch, const int32_t* nodes) noexcept nogil:
    """Prefetch for the three nodes after nodes[0], which come in random order.

    Finding a node's rows takes three reads, each of which needs the one before. So each is begun one node earlier than
    the next.
    """
    prefetch(&batch.starts[nodes[3]])
    prefetch(&batch.targets[batch.starts[nodes[2]]])
    prefetch_row(&batch.points[nodes[1], 0], batch.stride)
    cdef int32_t first_ancestor = batch.targets[batch.starts[nodes[1]]]
    prefetch_row(&batch.points[first_ancestor, 0], batch.stride)


def sgd_steps(
    Batch batch, double[:, ::1] points, const int32_t[::1] nodes, int32_t first_free,
    const int32_t[::1] candidates, Py_ssize_t draws, double rate, double max_norm, uint64_t seed,
):
    """Take one step for each of `nodes`, with `draws` negatives, and return the loss.

    Each negative is a random entry of `candidates`, so a node that is listed often is drawn often. Only the points
    from `first_free` on move. Each member moves at once, and the node moves last, against the sum of its gradients.
    """
    cdef Py_ssize_t i, j, place
    cdef int32_t node
    cdef uint64_t state
    cdef double derivative, factor, step, denominator, shrink, pull, squared_norm
    cdef double* point
    cdef double* member
    cdef Py_ssize_t stride = batch.stride
    cdef double loss = 0
    cdef double[::1] scratch = np.zeros(stride)
    cdef double* gradient = &scratch[0]
    with nogil:
        for i in range(nodes.shape[0]):
            if i + 3 < nodes.shape[0]:
                prefetch_next_nodes(batch, &nodes[i])
            node = nodes[i]
            point = &points[node, 0]
            batch.start(node)
            state = random_stream(seed, node)
            for j in range(draws):
                batch.active[j] = candidates[random_below(&state, candidates.shape[0])]
            batch.add_negatives(&batch.active[0], draws, points.shape[0])
            batch.measure()
            if batch.squared_euclidean:
                batch.use_squared_distances()
            loss += batch.differentiate()

            for place in range(batch.list_active()):
                j = batch.active[place]
                member = &points[batch.members[j], 0]
                derivative = batch.derivatives[j] * batch.slopes[j]
                factor = 2 * derivative / batch.squares[j]
                if batch.members[j] < first_free:
                    add_pair_gradient(gradient, point, member, derivative, factor, stride)
                elif batch.squared_euclidean:
                    step = min(rate, MAX_STEP / (fabs(factor) * sqrt(batch.squares[j])))
                    move_member(member, 0, step * factor, point, gradient, derivative, factor, stride)
                else:
                    # A distance has a gradient of length 1, so the member moves by the rate times its derivative.
                    step = rate
                    denominator = 1 / member[stride - 1]
                    if rate * fabs(batch.derivatives[j]) > MAX_STEP:
                        step = MAX_STEP / fabs(batch.derivatives[j])
                    step *= denominator / 2
                    shrink = step * derivative
                    pull = step * factor * denominator / 2
                    squared_norm = move_member(member, shrink, pull, point, gradient, derivative, factor, stride)
                    keep_within(member, squared_norm, max_norm, stride)

            if node >= first_free:
                if batch.squared_euclidean:
                    step = min(rate, MAX_STEP / sqrt(dot(gradient, gradient, stride) + TINY))
                    blend(point, 1, gradient, -step, stride)
                else:
                    retract(point, gradient, rate, max_norm, stride)
            for j in range(0, stride, 4):
                store(gradient + j, splat(0))
    return loss
