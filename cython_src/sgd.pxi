# The published method: Riemannian SGD with uniform negatives, one step for each node and all its ancestors.

cdef double LONGEST_STEP = 0.5  # as a distance


cdef inline void retract(double* point, double* gradient, double rate, double rim, Py_ssize_t stride) noexcept nogil:
    """Step against a gradient row, and stay within the norm `rim`."""
    cdef double factor = point[stride - 1], room = 1 / factor, square, length
    blend(gradient, 1, point, 2 * gradient[stride - 1] * factor, stride)
    length = rate * room * sqrt(dot(gradient, gradient, stride)) / 2
    if length > LONGEST_STEP:
        rate *= LONGEST_STEP / length
    blend(point, 1, gradient, -rate * room * room / 4, stride)
    square = dot(point, point, stride)
    if square > rim * rim:
        scale(point, rim / sqrt(square), stride)
        square = rim * rim
    point[stride - 1] = 1 / (1 - square)


cdef inline void step_and_clear(double* point, double* gradient, double rate, double rim, bint flat,
                                Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t k
    if rate and flat:
        blend(point, 1, gradient, -min(rate, LONGEST_STEP / sqrt(dot(gradient, gradient, stride) + 1e-100)), stride)
    elif rate:
        retract(point, gradient, rate, rim, stride)
    for k in range(0, stride, 4):
        store(gradient + k, splat(0))


def sgd_steps(Batch batch, double[:, ::1] points, const int32_t[::1] nodes, int32_t first_free, Py_ssize_t draws,
              double rate, double rim, uint64_t seed):
    """Take one step for each node, moving only the points from `first_free` on, and return the loss."""
    cdef Py_ssize_t i, j, stride = batch.stride
    cdef int32_t u, v
    cdef uint64_t state
    cdef double loss = 0
    cdef double[:, ::1] sums = np.zeros((2, stride))
    with nogil:
        for i in range(nodes.shape[0]):
            u = nodes[i]
            batch.start(u)
            state = random_stream(seed, u)
            for j in range(draws):
                batch.offer(random_below(&state, points.shape[0]))
            batch.measure()
            loss += batch.find_pulls(1)
            for j in range(batch.count):
                if fabs(batch.pulls[j]) > NEGLIGIBLE:
                    v = batch.members[j]
                    add_pair_gradient(&sums[0, 0], &sums[1, 0], &points[u, 0], &points[v, 0],
                                      batch.pulls[j] * batch.slopes[j], batch.gaps[j], stride)
                    step_and_clear(&points[v, 0], &sums[1, 0], rate * (v >= first_free), rim, batch.squared, stride)
            step_and_clear(&points[u, 0], &sums[0, 0], rate * (u >= first_free), rim, batch.squared, stride)
    return loss
