# Skip-gram with negative sampling. A word has one point, as centre and as context, and a bias b. With
# g = cosh d - 1, the odds that a pair of words comes from the text and not from the noise are
#
#     exp(b(u) + b(v)) / (1 + g / 8)^8
#
# Nearby their logarithm falls as cosh d does. Far off it falls as 8 d, so that no one pair can pull without limit.

cdef enum:
    GROUP = 64  # about this many pairs share one step of the centre word, so that they vectorise
cdef double BIAS_RATE = 0.3  # times that of the points: a bias stands for a word's frequency, and so moves slowly


cdef inline double bounded_exp(double x) noexcept nogil:
    """exp(x) to five digits, with x held between -16 and 16. Unlike the library's, it vectorises."""
    cdef int _squaring
    x = min(16.0, max(-16.0, x)) * (1.0 / 64)
    x = 1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x * (1.0 / 720))))))
    for _squaring in range(6):
        x *= x
    return x


@cython.final
cdef class SkipGram:
    """One thread's view of the shared points and biases. `noise` holds each word as often as it is to be drawn."""

    cdef double[:, ::1] points
    cdef double[::1] biases
    cdef const int32_t[::1] noise
    cdef Py_ssize_t stride, window, negative, count
    cdef double max_norm
    cdef int32_t[::1] members
    cdef double[::1] labels  # 1 for a context, 0 for noise
    cdef double[::1] gs
    cdef double[::1] probabilities  # of the member's own label
    cdef double[::1] centre_step  # the centre word's step, times its a(x)

    def __init__(self, points, biases, noise, Py_ssize_t window, Py_ssize_t negative, double max_norm):
        self.points, self.biases, self.noise = points, biases, noise
        self.stride, self.window, self.negative, self.max_norm = points.shape[1], window, negative, max_norm
        # The padding takes whole blocks of four, and keeps two threads' arrays off one cache line.
        self.members = np.zeros(GROUP + negative + 32, np.int32)
        self.labels, self.gs, self.probabilities = np.zeros((3, GROUP + negative + 32))
        self.centre_step = np.zeros(self.stride + 16)

    cdef inline void add(self, int32_t word, double label) noexcept nogil:
        self.members[self.count], self.labels[self.count] = word, label
        self.count += 1
        prefetch_row(&self.points[word, 0], self.stride)

    cdef inline void measure(self, int32_t word) noexcept nogil:
        cdef Py_ssize_t j, stride = self.stride, count = self.count
        cdef const double* labels = &self.labels[0]
        cdef double* gs = &self.gs[0]
        cdef double* probabilities = &self.probabilities[0]
        cdef double against
        for j in range(count):
            gs[j] = cosh_less_one(&self.points[word, 0], &self.points[self.members[j], 0], stride)
            probabilities[j] = self.biases[word] + self.biases[self.members[j]]
        for j in range((count + 3) & ~3):
            against = 1 + gs[j] / 8
            against *= against
            against *= against
            against *= against * bounded_exp(-probabilities[j])
            probabilities[j] = (labels[j] + (1 - labels[j]) * against) / (1 + against)

    cdef double step(self, int32_t word, double rate) noexcept nogil:
        """Move the members and then the centre word, forget the members, and return their loss."""
        cdef Py_ssize_t j, stride = self.stride
        cdef double* own = &self.points[word, 0]
        cdef double* centre_step = &self.centre_step[0]
        cdef double* other
        cdef double error, step, length, g, likelihood = 1, loss = 0, errors = 0, outward = 0
        self.measure(word)
        memset(centre_step, 0, stride * sizeof(double))
        for j in range(self.count):
            likelihood *= self.probabilities[j]
            if likelihood < 1e-200:  # one logarithm serves many pairs
                loss, likelihood = loss - log(likelihood), 1
            other, g = &self.points[self.members[j], 0], self.gs[j]
            error = rate * (2 * self.labels[j] - 1) * (1 - self.probabilities[j])
            errors += error
            self.biases[self.members[j]] += BIAS_RATE * error
            step = limited(error / (1 + g / 8), g)
            outward += step * (other[stride - 1] + g / 2)
            blend(centre_step, 1, other, step * other[stride - 1], stride)
            draw_towards(other, own, g, step, self.max_norm, stride)
        self.biases[word] += BIAS_RATE * errors
        blend(centre_step, 1, own, -outward, stride)
        length = 2 * sqrt(dot(centre_step, centre_step, stride))
        move(own, 1, centre_step, MAX_STEP / max(length, MAX_STEP) / own[stride - 1], self.max_norm, stride)
        self.count = 0
        return loss - log(likelihood)

    def train(self, const int32_t[::1] run, Py_ssize_t start, Py_ssize_t stop, double rate, uint64_t seed):
        """Take the tokens from `start` to `stop` as centres, and return the loss and the number of contexts.

        The run has a negative number before and after each sentence.
        """
        cdef Py_ssize_t i, j, first, last, _draw
        cdef int64_t contexts = 0
        cdef int32_t drawn
        cdef uint64_t state
        cdef double loss = 0
        with nogil:
            for i in range(start, stop):
                if run[i] < 0:
                    continue
                first = last = i
                while i - first < self.window and run[first - 1] >= 0:
                    first -= 1
                while last - i < self.window and run[last + 1] >= 0:
                    last += 1
                state = random_stream(seed, i)
                for j in range(first, last + 1):
                    if run[j] != run[i]:
                        contexts += 1
                        self.add(run[j], 1)
                        for _draw in range(self.negative):
                            drawn = self.noise[random_below(&state, self.noise.shape[0])]
                            if drawn != run[i] and drawn != run[j]:
                                self.add(drawn, 0)
                    if self.count >= GROUP or (j == last and self.count):
                        loss += self.step(run[i], rate)
        return loss, contexts
