# Arithmetic on padded rows, and random numbers.
#
# Training keeps each point in a row whose length, the stride, is a multiple of four: the coordinates, zeros, and in
# the last slot a(x) = 1 / (1 - |x|^2), half the conformal factor. The helpers below leave that slot out of sums.

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, cos, exp, fabs, log, log1p, sin, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset


cdef extern from "lanes.h" nogil:
    ctypedef struct lanes:
        pass
    lanes four(double, double, double, double)
    lanes splat(double)
    lanes load(const double*)
    lanes load_floats(const float*)
    void store(double*, lanes)
    lanes plus(lanes, lanes)
    lanes minus(lanes, lanes)
    lanes times(lanes, lanes)
    lanes over(lanes, lanes)
    lanes squared(lanes)
    lanes square_root(lanes)
    double total(lanes)
    lanes totals(lanes, lanes, lanes, lanes)
    bint all_positive(lanes)
    ctypedef struct octet:
        pass
    octet no_octet()
    octet greater(octet, const float*)
    void prefetch(const void*)
    int has_avx2()


cdef inline lanes coordinates_only(lanes last_block) noexcept nogil:
    return times(last_block, four(1, 1, 1, 0))


cdef inline double dot(const double* x, const double* y, Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t k, last = stride - 4
    cdef lanes sums = times(coordinates_only(load(x + last)), load(y + last))
    for k in range(0, last, 4):
        sums = plus(sums, times(load(x + k), load(y + k)))
    return total(sums)


cdef inline double squared_difference(const double* x, const double* y, Py_ssize_t stride) noexcept nogil:
    """|x - y|^2, from differences: expanding the square loses every digit near the max_norm."""
    cdef Py_ssize_t k, last = stride - 4
    cdef lanes gap = coordinates_only(minus(load(x + last), load(y + last)))
    cdef lanes sums = times(gap, gap)
    for k in range(0, last, 4):
        gap = minus(load(x + k), load(y + k))
        sums = plus(sums, times(gap, gap))
    return total(sums)


cdef inline lanes four_squared_differences(const double* x, const double* a, const double* b, const double* c,
                                           const double* d, Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t k, last = stride - 4
    cdef lanes own = load(x + last)
    cdef lanes to_a = squared(coordinates_only(minus(own, load(a + last))))
    cdef lanes to_b = squared(coordinates_only(minus(own, load(b + last))))
    cdef lanes to_c = squared(coordinates_only(minus(own, load(c + last))))
    cdef lanes to_d = squared(coordinates_only(minus(own, load(d + last))))
    for k in range(0, last, 4):
        own = load(x + k)
        to_a, to_b = plus(to_a, squared(minus(own, load(a + k)))), plus(to_b, squared(minus(own, load(b + k))))
        to_c, to_d = plus(to_c, squared(minus(own, load(c + k)))), plus(to_d, squared(minus(own, load(d + k))))
    return totals(to_a, to_b, to_c, to_d)


cdef inline void blend(double* x, double keep, const double* y, double add, Py_ssize_t stride) noexcept nogil:
    """x = keep x + add y."""
    cdef Py_ssize_t k, last = stride - 4
    for k in range(0, last, 4):
        store(x + k, plus(times(load(x + k), splat(keep)), times(load(y + k), splat(add))))
    store(x + last, plus(times(load(x + last), four(keep, keep, keep, 1)),
                         times(load(y + last), four(add, add, add, 0))))


cdef inline void scale(double* x, double factor, Py_ssize_t stride) noexcept nogil:
    blend(x, factor, x, 0, stride)


cdef inline void copy_row(double* to, const double* row, Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(0, stride, 4):
        store(to + k, load(row + k))


cdef inline void prefetch_row(const double* row, Py_ssize_t stride) noexcept nogil:
    prefetch(row)
    prefetch(row + stride - 1)


# A point is also a direction and an aperture, exp(-radius / 2). Its cone holds the directions within an angle of
# 2 atan(aperture) of its own: far points in those directions are nearer to it than to the origin.

cdef inline double to_direction(double* row, Py_ssize_t stride) noexcept nogil:
    """Turn a point into its unit direction, in place, and return its aperture."""
    cdef double norm = sqrt(dot(row, row, stride))
    if norm < 1e-100:
        row[0] = 1
    else:
        scale(row, 1 / norm, stride)
    return 1 / ((1 + norm) * sqrt(row[stride - 1]))


cdef inline void to_point(double* row, double aperture, Py_ssize_t stride) noexcept nogil:
    """Turn a direction of any length into the point with this aperture, in place."""
    cdef double square = aperture * aperture
    scale(row, (1 - square) / ((1 + square) * sqrt(dot(row, row, stride))), stride)
    row[stride - 1] = (1 + square) * (1 + square) / (4 * square)


cdef inline uint64_t random_stream(uint64_t seed, uint64_t node) noexcept nogil:
    """A generator state for one node (the SplitMix64 mix), so that draws do not depend on how work is chunked."""
    cdef uint64_t state = seed + (node + 1) * 0x9E3779B97F4A7C15ULL
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9ULL
    state = (state ^ (state >> 27)) * 0x94D049BB133111EBULL
    return state ^ (state >> 31)


cdef inline int32_t random_below(uint64_t* state, uint32_t bound) noexcept nogil:
    state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return <int32_t>(((state[0] >> 32) * bound) >> 32)
