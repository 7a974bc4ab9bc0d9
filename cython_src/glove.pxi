# GloVe's weighted least squares, by Riemannian AdaGrad. A word has one point and a bias b, and a pair with the
# count X adds
#
#     weight (b(u) + b(v) - h(d) - log X)^2 / 2,    h(d) being d^2 or cosh^2 d - 1


@cython.final
cdef class Glove:
    """One thread's view of the shared arrays. `noise` holds each word as often as it is to be drawn.

    A row of `word_state` holds a word's bias, and the sums of the squared gradients of its point and of its bias.
    """

    cdef double[:, ::1] points
    cdef double[:, ::1] word_state
    cdef const int32_t[::1] noise
    cdef double[::1] before
    cdef Py_ssize_t stride, negative
    cdef bint by_cosh
    cdef double rate, max_norm

    def __init__(self, points, word_state, noise, Py_ssize_t negative, bint by_cosh, double rate, double max_norm):
        self.points, self.word_state, self.noise, self.max_norm = points, word_state, noise, max_norm
        self.stride, self.negative, self.by_cosh, self.rate = points.shape[1], negative, by_cosh, rate
        self.before = np.zeros(self.stride + 16)

    cdef inline double fit(self, int32_t u, int32_t v, double target, double weight, bint is_ceiling) noexcept nogil:
        """Step both words and return the loss. A ceiling costs nothing while the prediction is below it."""
        cdef Py_ssize_t stride = self.stride
        cdef double* own = &self.points[u, 0]
        cdef double* other = &self.points[v, 0]
        cdef double g = cosh_less_one(own, other, stride), sinh_squared = g * (g + 2)
        cdef double h = sinh_squared, slope = 2 * (1 + g), distance, sinh
        if not self.by_cosh:
            sinh = sqrt(sinh_squared) + 1e-100
            distance = log(1 + g + sinh)
            h, slope = distance * distance, 2 * distance / sinh
        cdef double error = self.word_state[u, 0] + self.word_state[v, 0] - h - target
        if is_ceiling and error < 0:
            return 0
        cdef double by_bias = weight * error, by_g = -by_bias * slope
        copy_row(&self.before[0], own, stride)
        draw_towards(own, other, g, limited(self.adapt(u, by_bias, by_g, sinh_squared), g), self.max_norm, stride)
        draw_towards(other, &self.before[0], g, limited(self.adapt(v, by_bias, by_g, sinh_squared), g), self.max_norm,
                     stride)
        return by_bias * error / 2

    cdef inline double adapt(self, int32_t word, double by_bias, double by_g, double sinh_squared) noexcept nogil:
        """Sum a word's gradients, step its bias, and return the step for its point."""
        cdef double* own = &self.word_state[word, 0]
        own[1] += by_g * by_g * sinh_squared
        own[2] += by_bias * by_bias
        own[0] -= self.rate * by_bias / sqrt(1 + own[2])
        return self.rate * by_g / sqrt(1 + own[1])

    def train(self, const int32_t[:, ::1] pairs, const float[::1] targets, const float[::1] weights, double ceiling,
              double ceiling_weight, uint64_t seed):
        """Fit each pair to its target, and each of its words with drawn ones to `ceiling`. Returns the loss."""
        cdef Py_ssize_t i, j, count = pairs.shape[0], draws = 2 * self.negative
        cdef int32_t[::1] drawn = np.zeros(draws + 32, np.int32)
        cdef uint64_t state
        cdef double loss = 0
        with nogil:
            for i in range(count):
                state = random_stream(seed, i)
                for j in range(draws):
                    drawn[j] = self.noise[random_below(&state, self.noise.shape[0])]
                    prefetch_row(&self.points[drawn[j], 0], self.stride)
                for j in range(2):
                    prefetch_row(&self.points[pairs[min(i + 2, count - 1), j], 0], self.stride)
                loss += self.fit(pairs[i, 0], pairs[i, 1], targets[i], weights[i], False)
                for j in range(draws):
                    if drawn[j] != pairs[i, 0] and drawn[j] != pairs[i, 1]:
                        loss += self.fit(pairs[i, j & 1], drawn[j], ceiling, ceiling_weight, True)
        return loss
