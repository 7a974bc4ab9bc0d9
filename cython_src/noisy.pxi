# The method for noisy pairs: logistic regression that tells drawn pairs from drawn negatives, and sums over paths.
#
# The logit of (u, v) is u's bias as a child, plus v's as a parent, minus 2 log(1 + z), where z = |u - v|^2 a(u) a(v).
# In the ball 1 + z is cosh^2(d / 2) for the distance d, so the logit falls as 2d. In flat space a(x) is 1.

cdef double SMALLEST_ERROR = 2e-3  # most negatives are misjudged by less, and skipping them saves their writes


cdef inline void pull_towards(
    double* point, const double* other, double other_factor, double squared_gap, double pull,
    bint is_flat, double max_norm, Py_ssize_t stride,
) noexcept nogil:
    """Take a straight step of `pull` times the Riemannian gradient of -log(1 + z). It is no longer than `pull`."""
    cdef double factor = point[stride - 1]
    cdef double share = pull * other_factor / (2 * factor * (1 + squared_gap * factor * other_factor))
    if is_flat:
        blend(point, 1 - share, other, share, stride)
    else:
        blend(point, 1 - share * (1 + squared_gap * factor), other, share, stride)
        keep_within(point, dot(point, point, stride), max_norm, stride)


def fit_noisy_pairs(
    double[:, ::1] points, double[:, ::1] biases, const uint8_t[::1] is_frozen, const int32_t[:, ::1] draws,
    double rate, double max_norm, bint is_flat,
):
    """Take a step for each pair and each negative, and return the sum of their losses.

    A row of `draws` holds a child, its parent and then the negatives. A row of `biases` holds a node's bias as a child
    and as a parent.
    """
    cdef Py_ssize_t row, column
    cdef Py_ssize_t stride = points.shape[1]
    cdef int32_t child, other
    cdef double* child_point
    cdef double* other_point
    cdef double child_factor, other_factor, squared_gap, spread, odds, error, pull, likelihood
    cdef double loss = 0
    with nogil:
        for row in range(draws.shape[0]):
            if row + 1 < draws.shape[0]:
                for column in range(draws.shape[1]):
                    prefetch_row(&points[draws[row + 1, column], 0], stride)
                    prefetch(&biases[draws[row + 1, column], 0])
            child = draws[row, 0]
            child_point = &points[child, 0]
            for column in range(1, draws.shape[1]):
                other = draws[row, column]
                if other == child:
                    continue
                other_point = &points[other, 0]
                child_factor = child_point[stride - 1]
                other_factor = other_point[stride - 1]
                squared_gap = squared_difference(child_point, other_point, stride)
                spread = 1 + squared_gap * child_factor * other_factor
                odds = exp(min(biases[child, 0] + biases[other, 1], 100.0)) / (spread * spread)
                if column == 1:
                    likelihood = odds / (1 + odds)
                    error = 1 - likelihood
                else:
                    likelihood = 1 / (1 + odds)
                    error = likelihood - 1
                loss -= log(likelihood + TINY)
                if fabs(error) < SMALLEST_ERROR:
                    continue

                biases[child, 0] += rate * error
                biases[other, 1] += rate * error
                pull = max(-MAX_STEP, min(2 * rate * error, MAX_STEP))
                if not is_frozen[child]:
                    pull_towards(child_point, other_point, other_factor, squared_gap, pull, is_flat, max_norm, stride)
                if not is_frozen[other]:
                    pull_towards(other_point, child_point, child_factor, squared_gap, pull, is_flat, max_norm, stride)
    return loss


cdef inline double value_of_pair(
    const int64_t* starts, const int32_t* targets, const double* values, int32_t source, int32_t target
) noexcept nogil:
    """Return the value of a pair, or 0 if the rows lack it. Each row is in ascending order."""
    cdef int64_t middle
    cdef int64_t low = starts[source]
    cdef int64_t high = starts[source + 1]
    while low < high:
        middle = (low + high) // 2
        if targets[middle] < target:
            low = middle + 1
        else:
            high = middle
    if low < starts[source + 1] and targets[low] == target:
        return values[low]
    return 0


def weigh_pairs(
    const int64_t[::1] starts, const int32_t[::1] targets, const double[::1] strengths, const double[::1] discounts,
    const int32_t[::1] children, const int32_t[::1] parents, double[::1] direct, double[::1] indirect,
):
    """Write the strength of each (child, parent) pair to `direct`, and that of its paths of two links to `indirect`.

    A path counts as the product of its two strengths and the discount of the node in its middle.
    """
    cdef Py_ssize_t pair
    cdef int64_t entry
    cdef int32_t middle
    cdef double onward
    with nogil:
        for pair in range(children.shape[0]):
            direct[pair] = 0
            indirect[pair] = 0
            for entry in range(starts[children[pair]], starts[children[pair] + 1]):
                middle = targets[entry]
                if middle == parents[pair]:
                    direct[pair] = strengths[entry]
                onward = value_of_pair(&starts[0], &targets[0], &strengths[0], middle, parents[pair])
                indirect[pair] += strengths[entry] * discounts[middle] * onward
