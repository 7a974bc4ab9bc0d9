# The step that the text models share.
#
# Their losses depend on two points u and v only through g = cosh d - 1. The Riemannian gradient of g at v has the
# length sinh d, and in the ball's coordinates it is
#
#     ((a(u) + g / 2) v - a(u) u) / a(v)


cdef inline double cosh_minus_one(const double* u, const double* v, Py_ssize_t stride) noexcept nogil:
    """Return g for two points."""
    return 2 * squared_difference(u, v, stride) * u[stride - 1] * v[stride - 1]


cdef inline double clip_step(double step, double g) noexcept nogil:
    """Limit a multiple of the gradient of g so that it is no longer than MAX_STEP. 1 + g bounds its length."""
    if fabs(step) * (1 + g) <= MAX_STEP:
        return step
    cdef double signed_limit = MAX_STEP if step > 0 else -MAX_STEP
    return signed_limit / (1 + g)


cdef inline void blend_within(
    double* x, double x_weight, const double* y, double y_weight, double max_norm, Py_ssize_t stride
) noexcept nogil:
    """Set x to x_weight x + y_weight y, drawn back to the norm `max_norm`, and bring a(x) up to date."""
    cdef Py_ssize_t k
    cdef lanes block
    cdef Py_ssize_t last_block = stride - 4
    cdef lanes x_weights = lanes_of(x_weight, x_weight, x_weight, 0)
    cdef lanes y_weights = lanes_of(y_weight, y_weight, y_weight, 0)
    cdef lanes tail = plus(times(load(x + last_block), x_weights), times(load(y + last_block), y_weights))
    cdef lanes squares = squared(tail)
    for k in range(0, last_block, 4):
        block = plus(times(load(x + k), splat(x_weight)), times(load(y + k), splat(y_weight)))
        store(x + k, block)
        squares = plus(squares, squared(block))
    cdef double squared_norm = lane_sum(squares)
    cdef double factor = 1 / (1 - min(squared_norm, max_norm * max_norm))
    store(x + last_block, plus(tail, lanes_of(0, 0, 0, factor)))  # one store, so no other thread finds a(x) missing
    if squared_norm > max_norm * max_norm:
        scale(x, max_norm / sqrt(squared_norm), stride)


cdef inline void move_towards(
    double* v, const double* u, double g, double step, double max_norm, Py_ssize_t stride
) noexcept nogil:
    """Move v against `step` times the gradient of g: towards u, or away from it for a negative step."""
    cdef double share = step / v[stride - 1]
    blend_within(v, 1 - share * (u[stride - 1] + g / 2), u, share * u[stride - 1], max_norm, stride)
