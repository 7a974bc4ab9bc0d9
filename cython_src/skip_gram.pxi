# Skip-gram with negative sampling.
#
# A word has a bias b and one point, which serves it as centre and as context. With g = cosh d - 1, the odds that a pair
# of words comes from the text and not from the noise are
#
#     exp(b(u) + b(v)) / (1 + g / 8)^8
#
# Nearby, their logarithm falls as cosh d rises. Far off it falls as 8 d, so that no pair can pull without limit.

cdef enum:
    PAIRS_PER_STEP = 64  # about this many pairs share one step of the centre word, so that they vectorise

cdef double BIAS_RATE = 0.3  # times that of the points: a bias stands for a word's frequency, and so moves slowly
cdef double MIN_LIKELIHOOD = 1e-200  # pairs are multiplied to share one logarithm, until the product is this small


cdef inline double bounded_exp(double x) noexcept nogil:
    """Return exp x to five digits, with x held between -16 and 16. Unlike the library's function, this vectorises.

    It takes the Taylor series of exp(x / 64), and squares that six times.
    """
    cdef int _squaring
    x = min(16.0, max(-16.0, x)) * (1.0 / 64)
    cdef double result = 1 + x * (
        1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x * (1.0 / 720)))))
    )
    for _squaring in range(6):
        result *= result
    return result


@cython.final
cdef class SkipGram:
    """One thread's trainer for the shared points and biases. `noise` holds each word as often as it is to be drawn."""

    cdef double[:, ::1] points
    cdef double[::1] biases
    cdef const int32_t[::1] noise
    cdef Py_ssize_t stride, window, negative
    cdef double max_norm

    # The members are the words that wait to be paired with the centre word in hand.
    cdef Py_ssize_t count
    cdef int32_t[::1] members
    cdef double[::1] labels  # 1 for a context, and 0 for noise
    cdef double[::1] g_values
    cdef double[::1] probabilities  # of the member's own label
    cdef double[::1] centre_step  # the centre word's step, times its a(x)

    def __init__(self, points, biases, noise, Py_ssize_t window, Py_ssize_t negative, double max_norm):
        self.points = points
        self.biases = biases
        self.noise = noise
        self.stride = points.shape[1]
        self.window = window
        self.negative = negative
        self.max_norm = max_norm
        # The padding leaves room for whole blocks of four, and keeps two threads' arrays off one cache line.
        capacity = PAIRS_PER_STEP + negative + 32
        self.members = np.zeros(capacity, np.int32)
        self.labels, self.g_values, self.probabilities = np.zeros((3, capacity))
        self.centre_step = np.zeros(self.stride + 16)

    cdef inline void add_member(self, int32_t word, double label) noexcept nogil:
        self.members[self.count] = word
        self.labels[self.count] = label
        self.count += 1
        prefetch_row(&self.points[word, 0], self.stride)

    cdef inline void measure(self, int32_t centre) noexcept nogil:
        """Fill `g_values` and `probabilities`."""
        cdef Py_ssize_t j
        cdef double noise_odds
        cdef Py_ssize_t stride = self.stride
        cdef Py_ssize_t count = self.count
        cdef const double* labels = &self.labels[0]
        cdef double* g_values = &self.g_values[0]
        cdef double* probabilities = &self.probabilities[0]
        # The first loop leaves b(u) + b(v) in `probabilities`. The second runs over whole blocks of four.
        for j in range(count):
            g_values[j] = cosh_minus_one(&self.points[centre, 0], &self.points[self.members[j], 0], stride)
            probabilities[j] = self.biases[centre] + self.biases[self.members[j]]
        for j in range((count + 3) & ~3):
            noise_odds = 1 + g_values[j] / 8
            noise_odds *= noise_odds
            noise_odds *= noise_odds
            noise_odds *= noise_odds * bounded_exp(-probabilities[j])
            probabilities[j] = (labels[j] + (1 - labels[j]) * noise_odds) / (1 + noise_odds)

    cdef double step(self, int32_t centre, double rate) noexcept nogil:
        """Move the members and then the centre word, forget the members, and return their loss."""
        cdef Py_ssize_t j
        cdef double g, error, step
        cdef double* member
        cdef Py_ssize_t stride = self.stride
        cdef double* point = &self.points[centre, 0]
        cdef double* centre_step = &self.centre_step[0]
        cdef double likelihood = 1
        cdef double loss = 0
        cdef double error_sum = 0
        cdef double shrink = 0  # the multiple of the centre's own point that its step subtracts
        self.measure(centre)
        memset(centre_step, 0, stride * sizeof(double))
        for j in range(self.count):
            likelihood *= self.probabilities[j]
            if likelihood < MIN_LIKELIHOOD:
                loss -= log(likelihood)
                likelihood = 1

            member = &self.points[self.members[j], 0]
            g = self.g_values[j]
            error = rate * (2 * self.labels[j] - 1) * (1 - self.probabilities[j])
            error_sum += error
            self.biases[self.members[j]] += BIAS_RATE * error
            step = clip_step(error / (1 + g / 8), g)
            shrink += step * (member[stride - 1] + g / 2)
            blend(centre_step, 1, member, step * member[stride - 1], stride)
            move_towards(member, point, g, step, self.max_norm, stride)

        self.biases[centre] += BIAS_RATE * error_sum
        blend(centre_step, 1, point, -shrink, stride)
        cdef double length = 2 * sqrt(dot(centre_step, centre_step, stride))
        cdef double clipping = MAX_STEP / max(length, MAX_STEP)
        blend_within(point, 1, centre_step, clipping / point[stride - 1], self.max_norm, stride)
        self.count = 0
        return loss - log(likelihood)

    def train(self, const int32_t[::1] tokens, Py_ssize_t start, Py_ssize_t stop, double rate, uint64_t seed):
        """Take the tokens from `start` to `stop` as centres, and return the loss and the number of contexts.

        `tokens` must have a negative number before and after each sentence.
        """
        cdef Py_ssize_t i, j, first, last, _draw
        cdef int32_t centre, context, drawn
        cdef uint64_t state
        cdef int64_t context_count = 0
        cdef double loss = 0
        with nogil:
            for i in range(start, stop):
                centre = tokens[i]
                if centre < 0:
                    continue
                first = i
                while i - first < self.window and tokens[first - 1] >= 0:
                    first -= 1
                last = i
                while last - i < self.window and tokens[last + 1] >= 0:
                    last += 1

                state = random_stream(seed, i)
                for j in range(first, last + 1):
                    context = tokens[j]
                    if context != centre:
                        context_count += 1
                        self.add_member(context, 1)
                        for _draw in range(self.negative):
                            drawn = self.noise[random_below(&state, self.noise.shape[0])]
                            if drawn != centre and drawn != context:
                                self.add_member(drawn, 0)
                    if self.count >= PAIRS_PER_STEP or (j == last and self.count > 0):
                        loss += self.step(centre, rate)
        return loss, context_count
