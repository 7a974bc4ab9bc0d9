# Arithmetic on padded rows.
#
# Training keeps each point x in a row whose length, the stride, is a multiple of four. The row holds the coordinates,
# then zeros, and in its last slot a(x) = 1 / (1 - |x|^2), which is half the conformal factor.
#
# Loops take a row in blocks of four. They treat the last block apart, to leave a(x) out of sums and unchanged.

cdef extern from "lanes.h" nogil:
    ctypedef struct lanes:
        pass
    lanes lanes_of(double, double, double, double)
    lanes splat(double)
    lanes load(const double*)
    lanes load_floats(const float*)
    void store(double*, lanes)
    lanes plus(lanes, lanes)
    lanes minus(lanes, lanes)
    lanes times(lanes, lanes)
    lanes divide(lanes, lanes)
    lanes squared(lanes)
    lanes square_root(lanes)
    double lane_sum(lanes)
    lanes lane_sums(lanes, lanes, lanes, lanes)
    bint all_positive(lanes)

    ctypedef struct eight_floats:
        pass
    eight_floats eight_zeros()
    eight_floats eight_maxima(eight_floats, const float*)

    void prefetch(const void*)
    int has_avx2()


cdef extern from *:
    """
    #define TINY_DOUBLE 1e-100
    """
    const double TINY "TINY_DOUBLE"  # added to a divisor that may be 0; as a macro it costs hot loops no variable


cdef inline lanes coordinates_only(lanes last_block) noexcept nogil:
    """Return a row's last block with 0 in place of a(x)."""
    return times(last_block, lanes_of(1, 1, 1, 0))


cdef inline double dot(const double* x, const double* y, Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t k
    cdef Py_ssize_t last_block = stride - 4
    cdef lanes sums = times(coordinates_only(load(x + last_block)), load(y + last_block))
    for k in range(0, last_block, 4):
        sums = plus(sums, times(load(x + k), load(y + k)))
    return lane_sum(sums)


cdef inline double squared_difference(const double* x, const double* y, Py_ssize_t stride) noexcept nogil:
    """Return |x - y|^2. Expanding it as |x|^2 - 2 x.y + |y|^2 would lose every digit near the rim."""
    cdef Py_ssize_t k
    cdef Py_ssize_t last_block = stride - 4
    cdef lanes sums = squared(coordinates_only(minus(load(x + last_block), load(y + last_block))))
    for k in range(0, last_block, 4):
        sums = plus(sums, squared(minus(load(x + k), load(y + k))))
    return lane_sum(sums)


cdef inline lanes four_squared_differences(
    const double* x, const double* a, const double* b, const double* c, const double* d, Py_ssize_t stride
) noexcept nogil:
    """Return |x - a|^2, |x - b|^2, |x - c|^2 and |x - d|^2."""
    cdef Py_ssize_t k
    cdef Py_ssize_t last_block = stride - 4
    cdef lanes block = load(x + last_block)
    cdef lanes to_a = squared(coordinates_only(minus(block, load(a + last_block))))
    cdef lanes to_b = squared(coordinates_only(minus(block, load(b + last_block))))
    cdef lanes to_c = squared(coordinates_only(minus(block, load(c + last_block))))
    cdef lanes to_d = squared(coordinates_only(minus(block, load(d + last_block))))
    for k in range(0, last_block, 4):
        block = load(x + k)
        to_a = plus(to_a, squared(minus(block, load(a + k))))
        to_b = plus(to_b, squared(minus(block, load(b + k))))
        to_c = plus(to_c, squared(minus(block, load(c + k))))
        to_d = plus(to_d, squared(minus(block, load(d + k))))
    return lane_sums(to_a, to_b, to_c, to_d)


cdef inline void blend(double* x, double x_weight, const double* y, double y_weight, Py_ssize_t stride) noexcept nogil:
    """Set x to x_weight x + y_weight y. The last slot of x stays as it is."""
    cdef Py_ssize_t k
    cdef Py_ssize_t last_block = stride - 4
    for k in range(0, last_block, 4):
        store(x + k, plus(times(load(x + k), splat(x_weight)), times(load(y + k), splat(y_weight))))
    cdef lanes x_weights = lanes_of(x_weight, x_weight, x_weight, 1)
    cdef lanes y_weights = lanes_of(y_weight, y_weight, y_weight, 0)
    store(x + last_block, plus(times(load(x + last_block), x_weights), times(load(y + last_block), y_weights)))


cdef inline void scale(double* x, double factor, Py_ssize_t stride) noexcept nogil:
    blend(x, factor, x, 0, stride)


cdef inline void copy_row(double* target, const double* source, Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(0, stride, 4):
        store(target + k, load(source + k))


cdef inline void prefetch_row(const double* row, Py_ssize_t stride) noexcept nogil:
    prefetch(row)
    prefetch(row + stride - 1)


# A point can also be given by a direction and an aperture, which is exp(-radius / 2). The point's cone holds the
# directions within an angle of 2 atan(aperture) of its own. Far points in those directions are nearer to it than to
# the origin.

cdef inline double to_direction(double* row, Py_ssize_t stride) noexcept nogil:
    """Turn a point into its unit direction, in place, and return its aperture."""
    cdef double norm = sqrt(dot(row, row, stride))
    if norm < TINY:
        row[0] = 1  # at the origin any direction will do
    else:
        scale(row, 1 / norm, stride)
    return 1 / ((1 + norm) * sqrt(row[stride - 1]))


cdef inline void to_point(double* row, double aperture, Py_ssize_t stride) noexcept nogil:
    """Turn a direction of any length into the point with this aperture, in place.

    With s the square of the aperture, the point's norm is (1 - s) / (1 + s).
    """
    cdef double square = aperture * aperture
    scale(row, (1 - square) / ((1 + square) * sqrt(dot(row, row, stride))), stride)
    row[stride - 1] = (1 + square) * (1 + square) / (4 * square)
