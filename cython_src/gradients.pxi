# The tuned method's pass over the nodes: choose each one's negatives, and add the gradient of its loss.

cdef enum:
    SHARING_NODES = 16

cpdef enum Origin:  # where the draw of a negative starts
    NODE
    PARENT
    ANCESTOR
    NEGATIVE  # one that the node has kept
    ANY_NODE

cpdef enum Step:  # and where it goes from there
    ITSELF
    CHILD
    INNER_CHILD  # one that is no leaf
    ABOVE  # an ancestor
    HARD_NEGATIVE


cdef inline int32_t random_entry(const int64_t* starts, const int32_t* targets, int32_t row,
                                 uint64_t* state) noexcept nogil:
    """A random entry of the row, or the row's own node if it is empty. A branch would mispredict."""
    cdef int64_t length = starts[row + 1] - starts[row]
    cdef int32_t drawn = targets[(starts[row] + random_below(state, length)) * (length > 0)]
    return row + (drawn - row) * (length > 0)


cdef inline Py_ssize_t least(const double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, place = 0
    cdef double value = values[0]
    for i in range(1, count):
        place, value = i if values[i] < value else place, min(value, values[i])
    return place


cdef inline void keep_nearest(Batch batch, int32_t* hard_negatives, Py_ssize_t slots) noexcept nogil:
    """Write the batch's nearest negatives to `hard_negatives`, and the node itself to any slot left over."""
    cdef Py_ssize_t j, worst, count = batch.count - batch.positives, filled = min(slots, count)
    cdef double* scores = &batch.scores[batch.positives]
    cdef const int32_t* negatives = &batch.members[batch.positives]
    memcpy(hard_negatives, negatives, filled * sizeof(int32_t))
    for j in range(filled, slots):
        hard_negatives[j] = batch.node
    worst = least(scores, filled)
    for j in range(filled, count):
        if scores[j] > scores[worst]:
            hard_negatives[worst], scores[worst] = negatives[j], scores[j]
            worst = least(scores, filled)


cdef inline void add_active_gradients(Batch batch, double* gradient, int32_t first_moved) noexcept nogil:
    cdef Py_ssize_t place, j, stride = batch.stride, count = batch.list_active()
    cdef double* unused = &batch.unused_rows[0]
    cdef const double* points = &batch.points[0, 0]
    cdef const double* own = points + batch.node * stride
    cdef double* own_sum = gradient + batch.node * stride if batch.node >= first_moved else unused + stride
    cdef double* other_sum
    cdef const int32_t* active = &batch.active[0]
    cdef const int32_t* members = &batch.members[0]
    cdef const double* derivatives = &batch.derivatives[0]
    cdef const double* slopes = &batch.slopes[0]
    cdef const double* squares = &batch.squares[0]
    for place in range(count):
        j = active[place]
        other_sum = gradient + members[j] * stride if members[j] >= first_moved else unused
        add_pair_gradient(own_sum, other_sum, own, points + members[j] * stride, derivatives[j] * slopes[j], squares[j],
                          stride)


def add_gradients(Batch batch, const int32_t[::1] nodes, const double[::1] node_weights, double[:, ::1] gradient,
                  const int64_t[::1] child_starts, const int32_t[::1] children, const int64_t[::1] inner_starts,
                  const int32_t[::1] inner_children, int32_t[:, ::1] hard_negatives, const int32_t[::1] kin,
                  int32_t first_moved, int32_t candidates, const uint8_t[:, ::1] draws, uint64_t seed):
    """Add the gradient of each node's loss to the rows of `gradient` from `first_moved` on, and return the loss.

    A node meets its entry of `kin` unless that is empty, its `hard_negatives`, and a new negative for each
    (Origin, Step) in `draws`: all of them only if they are numbered below `candidates`.
    """
    cdef Py_ssize_t i, j, origin, step, slots = hard_negatives.shape[1]
    cdef Py_ssize_t firsts[5]
    cdef Py_ssize_t counts[5]
    cdef int32_t u, near
    cdef uint64_t state, shared_state
    cdef double loss = 0
    cdef const int32_t* ancestors = &batch.targets[0]
    cdef const int32_t* child_list = &children[0] if children.shape[0] else ancestors  # read, but never used
    cdef const int32_t* inner_list = &inner_children[0] if inner_children.shape[0] else ancestors
    cdef int32_t* members = &batch.members[0]
    cdef int32_t* drawn = &batch.active[0]
    firsts[<int>PARENT] = firsts[<int>ANCESTOR] = 0
    counts[<int>NODE] = counts[<int>PARENT] = 1
    with nogil:
        for i in range(nodes.shape[0]):
            u = nodes[i]
            batch.start(u)
            if kin.shape[0]:
                batch.add_negatives(&kin[u], 1, candidates)
            batch.relatives_stop = batch.count
            batch.add_negatives(&hard_negatives[u, 0], slots, candidates)
            firsts[<int>NODE], members[batch.count] = batch.count, u
            firsts[<int>NEGATIVE] = counts[<int>ANCESTOR] = batch.positives
            counts[<int>NEGATIVE] = batch.count - batch.positives
            # Nodes in a run share the draws that go far afield, whose rows are then in the cache.
            state, shared_state = random_stream(seed, u), random_stream(seed + 1, u // SHARING_NODES)
            for j in range(draws.shape[0]):
                origin, step = draws[j, 0], draws[j, 1]
                if origin == ANY_NODE:
                    near = random_below(&shared_state, candidates)
                else:
                    near = members[firsts[origin] + random_below(&state, counts[origin])]
                if step == HARD_NEGATIVE:
                    near = hard_negatives[near, random_below(&state, slots)]
                elif step == CHILD:
                    near = random_entry(&child_starts[0], child_list, near, &state)
                elif step == INNER_CHILD:
                    near = random_entry(&inner_starts[0], inner_list, near, &state)
                elif step == ABOVE:
                    near = random_entry(&batch.starts[0], ancestors, near, &state)
                drawn[j] = near
            batch.add_negatives(drawn, draws.shape[0], candidates)
            batch.measure()
            loss += batch.differentiate(node_weights[i])
            add_active_gradients(batch, &gradient[0, 0], first_moved)
            keep_nearest(batch, &hard_negatives[u, 0], slots)
    return loss
