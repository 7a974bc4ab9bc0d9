# The tuned method's step. It takes the gradients of many nodes' losses, and moves each node with its subtree, by Adam.

cdef double MAX_APERTURE = 0.995  # at the origin, whose aperture is 1, a direction means nothing

cdef enum:  # the places of Adam's parameters in the array `adam`
    BETA1
    BETA2
    EPSILON

cdef enum:  # a row of `moments` holds Adam's mean of the gradient row, and after that stride these three values
    TURN_SQUARE  # the mean square of the gradient's coordinates, summed over them
    RADIAL_SQUARE  # the mean square of its last slot
    GATHERED_WEIGHT  # the weight in those two means so far, 1 - beta2^steps


cdef inline double update_moments(
    const double* adam, float* moment, double* gradient, Py_ssize_t stride
) noexcept nogil:
    """Fold a gradient into Adam's moments, and replace it with the mean gradient.

    Returns the factor that corrects the bias of the mean squares.
    """
    cdef Py_ssize_t k
    cdef double share1 = 1 - adam[BETA1]  # read once, so that the loop vectorises
    cdef double share2 = 1 - adam[BETA2]
    cdef double radial = gradient[stride - 1]
    moment[stride + TURN_SQUARE] += share2 * (dot(gradient, gradient, stride) - moment[stride + TURN_SQUARE])
    moment[stride + RADIAL_SQUARE] += share2 * (radial * radial - moment[stride + RADIAL_SQUARE])
    moment[stride + GATHERED_WEIGHT] += share2 * (1 - moment[stride + GATHERED_WEIGHT])
    for k in range(stride):
        gradient[k] = moment[k] + share1 * (gradient[k] - moment[k])
        moment[k] = gradient[k]
    return 1 / moment[stride + GATHERED_WEIGHT]


cdef inline double to_polar(double* point, double* gradient, Py_ssize_t stride) noexcept nogil:
    """Turn a point into its direction and, in the last slot, its aperture, which is also returned.

    The gradient row becomes the gradient by the direction and, in the last slot, by the radius.
    """
    cdef Py_ssize_t last = stride - 1
    cdef double norm = sqrt(1 - 1 / point[last])
    cdef double aperture = to_direction(point, stride)
    cdef double outward = dot(gradient, point, stride)
    cdef double by_radius = outward / (2 * point[last]) + gradient[last] * norm
    blend(gradient, norm, point, -outward * norm, stride)
    gradient[last] = by_radius
    point[last] = aperture
    return aperture


def descend(
    double[:, ::1] points, double[:, ::1] gradients, float[:, ::1] moments, int32_t first, int32_t stop,
    double angular_rate, const double[::1] adam, const int32_t[::1] parents,
    double radial_rate, double offset_weight, const double[::1] min_apertures, const float[::1] step_scales,
):
    """Move the nodes from `first` to `stop` against their gradients, and zero those.

    Among the nodes, parents must come before their children.

    A node takes two steps. Its radius follows its own gradient. Its direction turns against the gradient of its whole
    subtree, and the subtree turns with it. The unit of that turn is, up to a limit of 1,

        sqrt(aperture^2 + offset_weight |direction - parent's direction|^2)

    Both steps are multiplied by the node's entry of `step_scales`.
    """
    cdef int32_t node, parent, bounding_node
    cdef double aperture, max_aperture, squared_unit, unit, correction, divisor, radial_step
    cdef double* point
    cdef double* gradient
    cdef float* moment
    cdef Py_ssize_t stride = points.shape[1]
    cdef Py_ssize_t last = stride - 1
    cdef double[::1] turn_units = np.empty(stop - first)
    cdef double[::1] apertures = np.empty(stop - first)
    cdef double[::1] fixed_parent = np.empty(stride)
    with nogil:
        # Go over to directions and apertures, and find the unit of each turn. A node whose parent does not move in
        # this call holds the parent's aperture in its own place of `apertures` for now, and a root holds 1.
        for node in range(first, stop):
            point = &points[node, 0]
            gradient = &gradients[node, 0]
            parent = parents[node]
            aperture = to_polar(point, gradient, stride)
            squared_unit = aperture * aperture
            apertures[node - first] = 1
            if parent >= first:
                squared_unit += offset_weight * squared_difference(point, &points[parent, 0], stride)
            elif parent >= 0:
                copy_row(&fixed_parent[0], &points[parent, 0], stride)
                apertures[node - first] = to_direction(&fixed_parent[0], stride)
                squared_unit += offset_weight * squared_difference(point, &fixed_parent[0], stride)
            turn_units[node - first] = min(1, sqrt(squared_unit))

        # Sum the gradients by direction over each subtree.
        for node in range(stop - 1, first - 1, -1):
            if parents[node] >= first:
                blend(&gradients[parents[node], 0], 1, &gradients[node, 0], 1, stride)

        # Step each node after its parent.
        for node in range(first, stop):
            point = &points[node, 0]
            gradient = &gradients[node, 0]
            parent = parents[node]
            moment = &moments[node, 0]
            unit = turn_units[node - first]
            # Only the part at right angles to the node's direction can turn it.
            blend(gradient, unit, point, -unit * dot(gradient, point, stride), stride)
            correction = update_moments(&adam[0], moment, gradient, stride)

            # A node stays farther out than its parent, so that the norm tells which of the two is more general.
            divisor = sqrt(moment[stride + RADIAL_SQUARE] * correction) + adam[EPSILON]
            radial_step = step_scales[node] * radial_rate * gradient[last] / divisor
            bounding_node = parent if parent >= first else node
            max_aperture = MAX_APERTURE * apertures[bounding_node - first]
            aperture = point[last] * exp(radial_step / 2)
            apertures[node - first] = max(min_apertures[node], min(max_aperture, aperture))

            # The gradient row now becomes the change of direction, which the node's children add to their own.
            unit *= step_scales[node]
            divisor = sqrt(moment[stride + TURN_SQUARE] * correction) + adam[EPSILON]
            scale(gradient, -angular_rate * unit / divisor, stride)
            if parent >= first:
                blend(gradient, 1, &gradients[parent, 0], 1, stride)
            blend(point, 1, gradient, 1, stride)
            to_point(point, apertures[node - first], stride)
        memset(&gradients[first, 0], 0, (stop - first) * stride * sizeof(double))


def descend_flat(
    double[:, ::1] points, double[:, ::1] gradients, float[:, ::1] moments, int32_t first, int32_t stop,
    double rate, const double[::1] adam,
):
    """Do the work of `descend` in flat space, by Adam with one mean square for each node.

    Nodes move alone, because moving their subtrees with them does not help there.
    """
    cdef int32_t node
    cdef double correction, step
    cdef Py_ssize_t stride = points.shape[1]
    with nogil:
        for node in range(first, stop):
            correction = update_moments(&adam[0], &moments[node, 0], &gradients[node, 0], stride)
            step = rate / (sqrt(moments[node, stride + TURN_SQUARE] * correction) + adam[EPSILON])
            blend(&points[node, 0], 1, &gradients[node, 0], -step, stride)
        memset(&gradients[first, 0], 0, (stop - first) * stride * sizeof(double))


def follow_ancestors(
    double[:, ::1] points, const double[:, ::1] upper_before, int32_t first,
    const int32_t[::1] low_nodes, const int32_t[::1] upper_ancestors, double min_aperture,
):
    """Turn and scale each of `low_nodes` in the way that its entry of `upper_ancestors` has moved.

    `upper_before` holds the earlier points of the upper nodes, from node `first` on. The loop is quickest when low
    nodes with the same ancestor come together.
    """
    cdef Py_ssize_t i
    cdef int32_t ancestor
    cdef double aperture
    cdef double* point
    cdef Py_ssize_t stride = points.shape[1]
    cdef double[:, ::1] scratch = np.empty((3, stride))
    cdef double* old_direction = &scratch[0, 0]
    cdef double* new_direction = &scratch[1, 0]
    cdef double* halfway = &scratch[2, 0]
    cdef double growth = 1  # of the ancestor's aperture
    with nogil:
        for i in range(upper_ancestors.shape[0]):
            ancestor = upper_ancestors[i]
            if i == 0 or ancestor != upper_ancestors[i - 1]:
                copy_row(old_direction, &upper_before[ancestor - first, 0], stride)
                copy_row(new_direction, &points[ancestor, 0], stride)
                growth = to_direction(new_direction, stride) / to_direction(old_direction, stride)
                copy_row(halfway, old_direction, stride)
                blend(halfway, 1, new_direction, 1, stride)
                scale(halfway, 1 / sqrt(dot(halfway, halfway, stride) + TINY), stride)

            point = &points[low_nodes[i], 0]
            aperture = to_direction(point, stride)
            # Take the node's offset from the old direction, rotate it, scale it, and add it to the new direction.
            # Two reflections make the rotation that takes the old direction to the new one.
            blend(point, 1, old_direction, -1, stride)
            blend(point, 1, halfway, -2 * dot(point, halfway, stride), stride)
            blend(point, 1, new_direction, -2 * dot(point, new_direction, stride), stride)
            blend(point, growth, new_direction, 1, stride)
            to_point(point, min(MAX_APERTURE, max(min_aperture, aperture * growth)), stride)
