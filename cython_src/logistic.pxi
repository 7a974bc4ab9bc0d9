# The loss of the logistic regression that calibrates `is_a`.

cdef double SURE_LOGIT = 40  # beyond it, the odds against the right answer are lost in rounding


def logistic_loss(const double[:, ::1] signed_rows, const double[::1] weights, const double[::1] coefficients):
    """Return the weighted sum of log(1 + exp(-row . coefficients)), with its gradient and its Hessian.

    A row holds the features of a pair, negated if the pair is false.
    """
    cdef Py_ssize_t i, j, k
    cdef double logit, odds, error, variance
    cdef const double* row
    cdef Py_ssize_t width = coefficients.shape[0]
    cdef double loss = 0
    gradient_array = np.zeros(width)
    hessian_array = np.zeros((width, width))
    cdef double[::1] gradient = gradient_array
    cdef double[:, ::1] hessian = hessian_array
    with nogil:
        for i in range(signed_rows.shape[0]):
            row = &signed_rows[i, 0]
            logit = 0
            for j in range(width):
                logit += row[j] * coefficients[j]
            if logit > SURE_LOGIT:
                continue
            odds = exp(-fabs(logit))  # against the likelier answer, so that they cannot overflow
            loss += weights[i] * (log1p(odds) + max(0, -logit))
            error = weights[i] * (odds if logit > 0 else 1) / (1 + odds)
            variance = weights[i] * odds / ((1 + odds) * (1 + odds))
            for j in range(width):
                gradient[j] -= error * row[j]
                for k in range(j + 1):
                    hessian[j, k] += variance * row[j] * row[k]
        for j in range(width):
            for k in range(j):
                hessian[k, j] = hessian[j, k]
    return loss, gradient_array, hessian_array
