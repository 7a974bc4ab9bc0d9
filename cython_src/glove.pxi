# GloVe's weighted least squares, by Riemannian AdaGrad.
#
# A word has one point and a bias b. A pair of words with the count X adds this to the loss:
#
#     weight (b(u) + b(v) - h(d) - log X)^2 / 2,    where h(d) is d^2 or, with `by_cosh`, cosh^2 d - 1

cdef enum:  # the columns of `word_state`
    BIAS
    POINT_SQUARES  # AdaGrad's sum of the squared gradients of the word's point
    BIAS_SQUARES  # the same for its bias


@cython.final
cdef class Glove:
    """One thread's trainer for the shared arrays. `noise` holds each word as often as it is to be drawn."""

    cdef double[:, ::1] points
    cdef double[:, ::1] word_state
    cdef const int32_t[::1] noise
    cdef double[::1] old_point
    cdef Py_ssize_t stride, negative
    cdef bint by_cosh
    cdef double rate, max_norm

    def __init__(self, points, word_state, noise, Py_ssize_t negative, bint by_cosh, double rate, double max_norm):
        self.points = points
        self.word_state = word_state
        self.noise = noise
        self.stride = points.shape[1]
        self.negative = negative
        self.by_cosh = by_cosh
        self.rate = rate
        self.max_norm = max_norm
        self.old_point = np.zeros(self.stride + 16)  # the padding keeps two threads' arrays off one cache line

    cdef inline double fit_pair(
        self, int32_t word, int32_t other_word, double target, double weight, bint is_ceiling
    ) noexcept nogil:
        """Step both words and return the loss. A target that is a ceiling costs nothing for a prediction below it."""
        cdef double h, h_by_g, distance, sinh_d, step
        cdef Py_ssize_t stride = self.stride
        cdef double* point = &self.points[word, 0]
        cdef double* other_point = &self.points[other_word, 0]
        cdef double g = cosh_minus_one(point, other_point, stride)
        cdef double sinh_squared = g * (g + 2)
        if self.by_cosh:
            h = sinh_squared
            h_by_g = 2 * (1 + g)
        else:
            sinh_d = sqrt(sinh_squared) + TINY
            distance = log(1 + g + sinh_d)
            h = distance * distance
            h_by_g = 2 * distance / sinh_d
        cdef double error = self.word_state[word, BIAS] + self.word_state[other_word, BIAS] - h - target
        if is_ceiling and error < 0:
            return 0

        # These are the derivatives of the loss. Both words step from where the points were before.
        cdef double by_bias = weight * error
        cdef double by_g = -by_bias * h_by_g
        copy_row(&self.old_point[0], point, stride)
        step = clip_step(self.adagrad(word, by_bias, by_g, sinh_squared), g)
        move_towards(point, other_point, g, step, self.max_norm, stride)
        step = clip_step(self.adagrad(other_word, by_bias, by_g, sinh_squared), g)
        move_towards(other_point, &self.old_point[0], g, step, self.max_norm, stride)
        return by_bias * error / 2

    cdef inline double adagrad(self, int32_t word, double by_bias, double by_g, double sinh_squared) noexcept nogil:
        """Add to a word's sums of squared gradients, step its bias, and return the step for its point."""
        cdef double* state = &self.word_state[word, 0]
        state[POINT_SQUARES] += by_g * by_g * sinh_squared
        state[BIAS_SQUARES] += by_bias * by_bias
        state[BIAS] -= self.rate * by_bias / sqrt(1 + state[BIAS_SQUARES])
        return self.rate * by_g / sqrt(1 + state[POINT_SQUARES])

    def train(
        self, const int32_t[:, ::1] pairs, const float[::1] targets, const float[::1] weights,
        double ceiling, double ceiling_weight, uint64_t seed,
    ):
        """Fit each pair to its target, and return the loss.

        Each word of a pair also meets `negative` words from the noise, whose predictions should stay below `ceiling`.
        """
        cdef Py_ssize_t i, j, upcoming
        cdef uint64_t state
        cdef Py_ssize_t pair_count = pairs.shape[0]
        cdef Py_ssize_t draws = 2 * self.negative
        cdef int32_t[::1] drawn = np.zeros(draws + 32, np.int32)
        cdef double loss = 0
        with nogil:
            for i in range(pair_count):
                state = random_stream(seed, i)
                for j in range(draws):
                    drawn[j] = self.noise[random_below(&state, self.noise.shape[0])]
                    prefetch_row(&self.points[drawn[j], 0], self.stride)
                upcoming = min(i + 2, pair_count - 1)
                for j in range(2):
                    prefetch_row(&self.points[pairs[upcoming, j], 0], self.stride)

                loss += self.fit_pair(pairs[i, 0], pairs[i, 1], targets[i], weights[i], is_ceiling=False)
                for j in range(draws):  # the pair's two words take turns
                    if drawn[j] != pairs[i, 0] and drawn[j] != pairs[i, 1]:
                        loss += self.fit_pair(pairs[i, j & 1], drawn[j], ceiling, ceiling_weight, is_ceiling=True)
        return loss
