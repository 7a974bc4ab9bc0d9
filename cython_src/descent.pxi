# The tuned method: sum the gradient over many nodes, then move every node with its subtree, by Adam.

cdef double MOMENTUM = 0.9
cdef double SQUARE_MOMENTUM = 0.99
cdef double CALM = 0.1  # gradients much smaller than this are not scaled up to full steps
cdef double WIDEST_REACH = 0.995  # at the origin a direction means nothing


cdef inline int32_t random_entry(const int64_t* starts, const int32_t* targets, int32_t row,
                                 uint64_t* state) noexcept nogil:
    """A random entry of the row, or the row's own node if it is empty."""
    cdef int64_t length = starts[row + 1] - starts[row]
    return targets[starts[row] + random_below(state, length)] if length else row


cdef inline void keep_nearest(Batch batch, int32_t* memory, Py_ssize_t slots) noexcept nogil:
    """Write the batch's nearest negatives to `memory`, and the node itself to any slot left over."""
    cdef Py_ssize_t j, slot, worst = 0, filled = min(slots, batch.count - batch.positives)
    cdef double* kept = &batch.closeness[batch.positives]
    for slot in range(slots):
        memory[slot] = batch.members[batch.positives + slot] if slot < filled else batch.node
    for slot in range(filled):
        worst = slot if kept[slot] < kept[worst] else worst
    for j in range(batch.positives + filled, batch.count):
        if batch.closeness[j] > kept[worst]:
            kept[worst] = batch.closeness[j]
            memory[worst] = batch.members[j]
            for slot in range(filled):
                worst = slot if kept[slot] < kept[worst] else worst


def add_gradients(Batch batch, const int32_t[::1] nodes, const double[::1] loads, double[:, ::1] gradient,
                  const int64_t[::1] child_starts, const int32_t[::1] children, int32_t[:, ::1] memory,
                  int32_t visible, Py_ssize_t draws, uint64_t seed):
    """Add the gradient of each node's loss to `gradient`, and return the loss.

    A node's negatives are those in its `memory` and up to `draws` new ones, all numbered below `visible`.
    """
    cdef Py_ssize_t i, j, place, kind, known, stride = batch.stride, slots = memory.shape[1]
    cdef int32_t u, near, drawn
    cdef uint64_t state
    cdef double loss = 0
    cdef const int32_t* child_list = &children[0] if children.shape[0] else NULL
    with nogil:
        for i in range(nodes.shape[0]):
            u = nodes[i]
            batch.start(u)
            for j in range(slots):
                batch.offer(memory[u, j] if memory[u, j] < visible else u)
            known = batch.count
            state = random_stream(seed, u)
            for j in range(draws):
                # A negative that is too near is most often a child of the node, or next to a point near it.
                near = batch.members[random_below(&state, known)]
                kind = (j + seed) & 7
                if kind == 0 or kind == 4:
                    drawn = memory[near, random_below(&state, slots)]
                elif kind == 2:
                    drawn = random_entry(&batch.starts[0], &batch.targets[0], near, &state)
                elif kind == 6:
                    drawn = random_below(&state, visible)
                else:
                    if kind == 1:
                        near = u
                    elif kind == 3:
                        near = batch.members[0]
                    elif kind == 5:
                        near = batch.members[random_below(&state, batch.positives)]
                    drawn = random_entry(&child_starts[0], child_list, near, &state)
                batch.offer(drawn if drawn < visible else u)
            batch.measure()
            loss += batch.find_pulls(loads[i])
            for place in range(batch.list_pulled()):
                j = batch.pulled[place]
                near = batch.members[j]
                add_pair_gradient(&gradient[u, 0], &gradient[near, 0], &batch.points[u, 0], &batch.points[near, 0],
                                  batch.pulls[j] * batch.slopes[j], batch.gaps[j], stride)
            keep_nearest(batch, &memory[u, 0], slots)
    return loss


cdef inline void pool_gradients(double[:, :, ::1] gradients, Py_ssize_t home, int32_t u) noexcept nogil:
    """Move every worker's gradient of a node into the row of the worker `home`."""
    cdef Py_ssize_t worker, k, stride = gradients.shape[2]
    cdef double* row
    for worker in range(gradients.shape[0]):
        row = &gradients[worker, u, 0]
        # Most rows of other workers are empty, and writing them would take them out of those workers' caches.
        if worker != home and (row[stride - 1] or dot(row, row, stride)):
            for k in range(stride):
                gradients[home, u, k] += row[k]
                row[k] = 0


cdef inline double update_moments(float* moment, double* row, Py_ssize_t stride) noexcept nogil:
    """Fold a gradient into Adam's moments, put the mean gradient in its place, and return the bias correction."""
    cdef Py_ssize_t k
    moment[stride] += (1 - SQUARE_MOMENTUM) * (dot(row, row, stride) - moment[stride])
    moment[stride + 1] += (1 - SQUARE_MOMENTUM) * (row[stride - 1] * row[stride - 1] - moment[stride + 1])
    moment[stride + 2] += (1 - SQUARE_MOMENTUM) * (1 - moment[stride + 2])
    for k in range(stride):
        row[k] = moment[k] + (1 - MOMENTUM) * (row[k] - moment[k])
        moment[k] = row[k]
    return 1 / moment[stride + 2]


def descend(double[:, ::1] points, double[:, :, ::1] gradients, float[:, ::1] moments, const int32_t[::1] parent,
            int32_t first, int32_t stop, double turn_rate, double radial_rate, double stray, const double[::1] floors,
            Py_ssize_t home):
    """Move the nodes from `first` to `stop` against the summed gradients, and zero those. `home` is the caller's.

    Among them parents come first. A node turns against the gradient of its whole subtree, and the subtree turns with
    it. The step is a share of its span, sqrt(reach^2 + stray |direction - parent's direction|^2).
    Its reach stays at or above its floor.

    A row of `moments` holds Adam's mean gradient (the radius in the last slot of the stride), then the mean squares
    of its turning and radial parts, and the weight that those two have gathered.
    """
    cdef Py_ssize_t stride = points.shape[1], last = stride - 1
    cdef int32_t u, above
    cdef double norm, along, reach, span, radial, gathered, step, widest
    cdef double* own
    cdef double* row
    cdef float* moment
    cdef double[::1] spans = np.empty(stop - first), reaches = np.empty(stop - first), fixed = np.empty(stride)
    with nogil:
        for u in range(first, stop):
            own, row, above = &points[u, 0], &gradients[home, u, 0], parent[u]
            pool_gradients(gradients, home, u)
            # From here on `own` is a direction, and `row` the gradient by direction and by radius.
            norm = sqrt(1 - 1 / own[last])
            reach = to_direction(own, stride)
            along = dot(row, own, stride)
            radial = along / (2 * own[last]) + row[last] * norm
            blend(row, norm, own, -along * norm, stride)
            row[last], own[last] = radial, reach
            span, reaches[u - first] = reach * reach, 1
            if above >= first:
                span += stray * squared_gap(own, &points[above, 0], stride)
            elif above >= 0:
                copy_row(&fixed[0], &points[above, 0], stride)
                reaches[u - first] = to_direction(&fixed[0], stride)
                span += stray * squared_gap(own, &fixed[0], stride)
            spans[u - first] = min(1, sqrt(span))
        for u in range(stop - 1, first - 1, -1):
            if parent[u] >= first:
                blend(&gradients[home, parent[u], 0], 1, &gradients[home, u, 0], 1, stride)
        for u in range(first, stop):
            own, row, above, moment = &points[u, 0], &gradients[home, u, 0], parent[u], &moments[u, 0]
            span = spans[u - first]
            blend(row, span, own, -span * dot(row, own, stride), stride)
            gathered = update_moments(moment, row, stride)
            step = radial_rate * row[last] / (sqrt(moment[stride + 1] * gathered) + CALM)
            # A node stays farther out than its parent, so that the norm tells which of the two is more general.
            widest = WIDEST_REACH * reaches[(above if above >= first else u) - first]
            reaches[u - first] = max(floors[u], min(widest, own[last] * exp(step / 2)))
            # The row now takes the change of direction, for the node's children to follow.
            scale(row, -turn_rate * span / (sqrt(moment[stride] * gathered) + CALM), stride)
            if above >= first:
                blend(row, 1, &gradients[home, above, 0], 1, stride)
            blend(own, 1, row, 1, stride)
            to_point(own, reaches[u - first], stride)
        memset(&gradients[home, first, 0], 0, (stop - first) * stride * sizeof(double))


def descend_flat(double[:, ::1] points, double[:, :, ::1] gradients, float[:, ::1] moments, int32_t first,
                 int32_t stop, double rate, Py_ssize_t home):
    """As `descend`, in flat space, where carrying subtrees does not help: Adam with one scale for each node."""
    cdef Py_ssize_t stride = points.shape[1]
    cdef int32_t u
    cdef double gathered, step
    with nogil:
        for u in range(first, stop):
            pool_gradients(gradients, home, u)
            gathered = update_moments(&moments[u, 0], &gradients[home, u, 0], stride)
            step = rate / (sqrt(moments[u, stride] * gathered) + CALM)
            blend(&points[u, 0], 1, &gradients[home, u, 0], -step, stride)
        memset(&gradients[home, first, 0], 0, (stop - first) * stride * sizeof(double))


def carry_twigs(double[:, ::1] points, const double[:, ::1] trunk_before, int32_t first,
                const int32_t[::1] twigs, const int32_t[::1] anchors, double rim_reach):
    """Turn and scale each twig as its anchor has been. `trunk_before` holds the earlier points from `first` on."""
    cdef Py_ssize_t stride = points.shape[1], i
    cdef double[:, ::1] scratch = np.empty((3, stride))
    cdef double* old = &scratch[0, 0]
    cdef double* new = &scratch[1, 0]
    cdef double* halfway = &scratch[2, 0]
    cdef double* own
    cdef double growth = 1, reach
    with nogil:
        for i in range(anchors.shape[0]):
            if i == 0 or anchors[i] != anchors[i - 1]:
                copy_row(old, &trunk_before[anchors[i] - first, 0], stride)
                copy_row(new, &points[anchors[i], 0], stride)
                growth = to_direction(new, stride) / to_direction(old, stride)
                copy_row(halfway, old, stride)
                blend(halfway, 1, new, 1, stride)
                scale(halfway, 1 / sqrt(dot(halfway, halfway, stride) + 1e-100), stride)
            own = &points[twigs[i], 0]
            reach = to_direction(own, stride)
            # Two reflections make the rotation that takes the old direction to the new one.
            blend(own, 1, old, -1, stride)
            blend(own, 1, halfway, -2 * dot(own, halfway, stride), stride)
            blend(own, 1, new, -2 * dot(own, new, stride), stride)
            blend(own, growth, new, 1, stride)
            to_point(own, min(WIDEST_REACH, max(rim_reach, reach * growth)), stride)
