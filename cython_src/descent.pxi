# The tuned method: sum the gradient over many nodes, then move every node with its subtree, by Adam.

cdef double MAX_APERTURE = 0.995  # at the origin, whose aperture is 1, a direction means nothing

cdef enum:  # the places of Adam's parameters in `adam`
    BETA1, BETA2, EPSILON


cdef inline void sum_gradients(double[:, :, ::1] gradients, Py_ssize_t owner, int32_t u) noexcept nogil:
    """Move every worker's gradient of a node into the row of the worker `owner`."""
    cdef Py_ssize_t worker, k, stride = gradients.shape[2]
    cdef double* row
    for worker in range(gradients.shape[0]):
        row = &gradients[worker, u, 0]
        # Most rows of other workers are empty, and writing them would take them out of those workers' caches.
        if worker != owner and (row[stride - 1] or dot(row, row, stride)):
            for k in range(stride):
                gradients[owner, u, k] += row[k]
                row[k] = 0


cdef inline double update_moments(const double* adam, float* moment, double* row, Py_ssize_t stride) noexcept nogil:
    """Fold a gradient into Adam's moments, put the mean gradient in its place, and return the bias correction."""
    cdef Py_ssize_t k
    cdef double share1 = 1 - adam[BETA1], share2 = 1 - adam[BETA2]  # read once, so that the loop vectorises
    moment[stride] += share2 * (dot(row, row, stride) - moment[stride])
    moment[stride + 1] += share2 * (row[stride - 1] * row[stride - 1] - moment[stride + 1])
    moment[stride + 2] += share2 * (1 - moment[stride + 2])
    for k in range(stride):
        row[k] = moment[k] + share1 * (row[k] - moment[k])
        moment[k] = row[k]
    return 1 / moment[stride + 2]


def descend(double[:, ::1] points, double[:, :, ::1] gradients, float[:, ::1] moments, int32_t first, int32_t stop,
            double angular_rate, const double[::1] adam, Py_ssize_t owner, const int32_t[::1] parent,
            double radial_rate, double offset_weight, const double[::1] min_apertures, const float[::1] paces):
    """Move the nodes from `first` to `stop` against the summed gradients, and zero those. `owner` is the caller.

    Among them parents come first. A node turns against the gradient of its whole subtree, and the subtree turns with
    it. The unit of its step is sqrt(aperture^2 + offset_weight |direction - parent's direction|^2), and
    both its steps are multiplied by its entry of `paces`.

    A row of `moments` holds Adam's mean gradient (the radius in the last slot of the stride), then the mean squares
    of its turning and radial parts, and the weight that those two have gathered.
    """
    cdef Py_ssize_t stride = points.shape[1], last = stride - 1
    cdef int32_t u, above
    cdef double norm, along, aperture, step_unit, radial, correction, step, widest
    cdef double* own
    cdef double* row
    cdef float* moment
    cdef double[::1] step_units = np.empty(stop - first), apertures = np.empty(stop - first), fixed = np.empty(stride)
    with nogil:
        for u in range(first, stop):
            own, row, above = &points[u, 0], &gradients[owner, u, 0], parent[u]
            sum_gradients(gradients, owner, u)
            # From here on `own` is a direction, and `row` the gradient by direction and by radius.
            norm = sqrt(1 - 1 / own[last])
            aperture = to_direction(own, stride)
            along = dot(row, own, stride)
            radial = along / (2 * own[last]) + row[last] * norm
            blend(row, norm, own, -along * norm, stride)
            row[last], own[last] = radial, aperture
            step_unit, apertures[u - first] = aperture * aperture, 1
            if above >= first:
                step_unit += offset_weight * squared_difference(own, &points[above, 0], stride)
            elif above >= 0:
                copy_row(&fixed[0], &points[above, 0], stride)
                apertures[u - first] = to_direction(&fixed[0], stride)
                step_unit += offset_weight * squared_difference(own, &fixed[0], stride)
            step_units[u - first] = min(1, sqrt(step_unit))
        for u in range(stop - 1, first - 1, -1):
            if parent[u] >= first:
                blend(&gradients[owner, parent[u], 0], 1, &gradients[owner, u, 0], 1, stride)
        for u in range(first, stop):
            own, row, above, moment = &points[u, 0], &gradients[owner, u, 0], parent[u], &moments[u, 0]
            step_unit = step_units[u - first]
            blend(row, step_unit, own, -step_unit * dot(row, own, stride), stride)
            correction = update_moments(&adam[0], moment, row, stride)
            step = paces[u] * radial_rate * row[last] / (sqrt(moment[stride + 1] * correction) + adam[EPSILON])
            # A node stays farther out than its parent, so that the norm tells which of the two is more general.
            widest = MAX_APERTURE * apertures[(above if above >= first else u) - first]
            apertures[u - first] = max(min_apertures[u], min(widest, own[last] * exp(step / 2)))
            # The row now takes the change of direction, for the node's children to follow.
            step_unit *= paces[u]
            scale(row, -angular_rate * step_unit / (sqrt(moment[stride] * correction) + adam[EPSILON]), stride)
            if above >= first:
                blend(row, 1, &gradients[owner, above, 0], 1, stride)
            blend(own, 1, row, 1, stride)
            to_point(own, apertures[u - first], stride)
        memset(&gradients[owner, first, 0], 0, (stop - first) * stride * sizeof(double))


def descend_flat(double[:, ::1] points, double[:, :, ::1] gradients, float[:, ::1] moments, int32_t first,
                 int32_t stop, double rate, const double[::1] adam, Py_ssize_t owner):
    """As `descend`, in flat space, where carrying subtrees does not help: Adam with one scale for each node."""
    cdef Py_ssize_t stride = points.shape[1]
    cdef int32_t u
    cdef double correction, step
    with nogil:
        for u in range(first, stop):
            sum_gradients(gradients, owner, u)
            correction = update_moments(&adam[0], &moments[u, 0], &gradients[owner, u, 0], stride)
            step = rate / (sqrt(moments[u, stride] * correction) + adam[EPSILON])
            blend(&points[u, 0], 1, &gradients[owner, u, 0], -step, stride)
        memset(&gradients[owner, first, 0], 0, (stop - first) * stride * sizeof(double))


def follow_ancestors(double[:, ::1] points, const double[:, ::1] trunk_before, int32_t first,
                const int32_t[::1] twigs, const int32_t[::1] trunk_ancestors, double min_aperture):
    """Turn and scale each twig as its trunk ancestor has been since `trunk_before`, the points from `first` on."""
    cdef Py_ssize_t stride = points.shape[1], i
    cdef double[:, ::1] scratch = np.empty((3, stride))
    cdef double* old = &scratch[0, 0]
    cdef double* new = &scratch[1, 0]
    cdef double* halfway = &scratch[2, 0]
    cdef double* own
    cdef double growth = 1, aperture
    with nogil:
        for i in range(trunk_ancestors.shape[0]):
            if i == 0 or trunk_ancestors[i] != trunk_ancestors[i - 1]:
                copy_row(old, &trunk_before[trunk_ancestors[i] - first, 0], stride)
                copy_row(new, &points[trunk_ancestors[i], 0], stride)
                growth = to_direction(new, stride) / to_direction(old, stride)
                copy_row(halfway, old, stride)
                blend(halfway, 1, new, 1, stride)
                scale(halfway, 1 / sqrt(dot(halfway, halfway, stride) + 1e-100), stride)
            own = &points[twigs[i], 0]
            aperture = to_direction(own, stride)
            # Two reflections make the rotation that takes the old direction to the new one.
            blend(own, 1, old, -1, stride)
            blend(own, 1, halfway, -2 * dot(own, halfway, stride), stride)
            blend(own, 1, new, -2 * dot(own, new, stride), stride)
            blend(own, growth, new, 1, stride)
            to_point(own, min(MAX_APERTURE, max(min_aperture, aperture * growth)), stride)
