# The step that the text models share. Their losses depend on two points only through g = cosh d - 1, whose
# Riemannian gradient at v has the length sinh d and is, in ball coordinates,
#
#     ((a(u) + g / 2) v - a(u) u) / a(v)


cdef inline double cosh_less_one(const double* u, const double* v, Py_ssize_t stride) noexcept nogil:
    return 2 * squared_difference(u, v, stride) * u[stride - 1] * v[stride - 1]


cdef inline double limited(double step, double g) noexcept nogil:
    """Shorten a multiple of the gradient of g so that it is no longer than MAX_STEP."""
    return step if fabs(step) * (1 + g) <= MAX_STEP else (MAX_STEP if step > 0 else -MAX_STEP) / (1 + g)


cdef inline void move(double* x, double keep, const double* y, double add, double max_norm,
                      Py_ssize_t stride) noexcept nogil:
    """x = keep x + add y, within the norm `max_norm`, with a(x) brought up to date."""
    cdef Py_ssize_t k, last = stride - 4
    cdef lanes tail = plus(times(load(x + last), four(keep, keep, keep, 0)),
                           times(load(y + last), four(add, add, add, 0)))
    cdef lanes block, sums = times(tail, tail)
    for k in range(0, last, 4):
        block = plus(times(load(x + k), splat(keep)), times(load(y + k), splat(add)))
        store(x + k, block)
        sums = plus(sums, times(block, block))
    cdef double square = total(sums)
    # In one store, so that another thread never finds a(x) missing.
    store(x + last, plus(tail, four(0, 0, 0, 1 / (1 - min(square, max_norm * max_norm)))))
    if square > max_norm * max_norm:
        scale(x, max_norm / sqrt(square), stride)


cdef inline void draw_towards(double* v, const double* u, double g, double step, double max_norm,
                              Py_ssize_t stride) noexcept nogil:
    """Move v against `step` times the gradient of g: towards u, or away for a negative step."""
    cdef double share = step / v[stride - 1]
    move(v, 1 - share * (u[stride - 1] + g / 2), u, share * u[stride - 1], max_norm, stride)
