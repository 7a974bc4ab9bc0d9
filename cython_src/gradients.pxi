# The tuned method's pass over the nodes, which draws each node's negatives and adds the gradient of its loss.
#
# A node keeps the nearest negatives that it has met, its hard negatives, and meets them again in the next pass.

cdef enum:
    NODES_SHARING_DRAWS = 16  # this many in a run share their draws of ANY_NODE, whose rows are then in the cache

cpdef enum Origin:  # where the draw of a negative starts
    NODE
    PARENT
    ANCESTOR
    NEGATIVE  # the node's relative, or one of its hard negatives
    ANY_NODE

cpdef enum Step:  # where the draw goes from its origin
    ITSELF
    CHILD
    INNER_CHILD  # a child that is no leaf
    ABOVE  # an ancestor
    HARD_NEGATIVE


def add_gradients(
    Batch batch, const int32_t[::1] nodes, const double[::1] node_weights, double[:, ::1] gradients,
    const int64_t[::1] child_starts, const int32_t[::1] children,
    const int64_t[::1] inner_starts, const int32_t[::1] inner_children,
    int32_t[:, ::1] hard_negatives, const int32_t[::1] relatives,
    int32_t first_moved, int32_t candidates, const uint8_t[:, ::1] draws, uint64_t seed,
):
    """Add the gradient of each node's loss to the rows of `gradients` from `first_moved` on, and return the loss.

    A node's negatives are its entry of `relatives`, unless that array is empty, its row of `hard_negatives`, and one
    new draw for each (Origin, Step) in `draws`. Only those numbered below `candidates` count. The nearest of them
    become its new hard negatives.
    """
    cdef Py_ssize_t i, j, origin, step
    cdef int32_t node, negative
    cdef uint64_t state, shared_state
    cdef Py_ssize_t slots = hard_negatives.shape[1]
    cdef double loss = 0
    cdef int32_t* members = &batch.members[0]
    cdef int32_t* drawn = &batch.active[0]
    cdef const int32_t* ancestors = &batch.targets[0]
    # `random_target` reads a first entry even from an empty list.
    cdef const int32_t* child_list = &children[0] if children.shape[0] else ancestors
    cdef const int32_t* inner_list = &inner_children[0] if inner_children.shape[0] else ancestors

    # Each Origin but ANY_NODE is a range of `members`, so that one look-up serves them all.
    cdef Py_ssize_t origin_starts[5]
    cdef Py_ssize_t origin_sizes[5]
    origin_starts[<int>PARENT] = 0
    origin_starts[<int>ANCESTOR] = 0
    origin_sizes[<int>NODE] = 1
    origin_sizes[<int>PARENT] = 1
    with nogil:
        for i in range(nodes.shape[0]):
            node = nodes[i]
            batch.start(node)
            if relatives.shape[0]:
                batch.add_negatives(&relatives[node], 1, candidates)
            batch.relatives_stop = batch.count
            batch.add_negatives(&hard_negatives[node, 0], slots, candidates)

            members[batch.count] = node
            origin_starts[<int>NODE] = batch.count
            origin_starts[<int>NEGATIVE] = batch.positives
            origin_sizes[<int>ANCESTOR] = batch.positives
            origin_sizes[<int>NEGATIVE] = batch.count - batch.positives
            state = random_stream(seed, node)
            shared_state = random_stream(seed + 1, node // NODES_SHARING_DRAWS)
            for j in range(draws.shape[0]):
                origin = draws[j, 0]
                step = draws[j, 1]
                if origin == ANY_NODE:
                    negative = random_below(&shared_state, candidates)
                else:
                    negative = members[origin_starts[origin] + random_below(&state, origin_sizes[origin])]
                if step == HARD_NEGATIVE:
                    negative = hard_negatives[negative, random_below(&state, slots)]
                elif step == CHILD:
                    negative = random_target(&child_starts[0], child_list, negative, &state)
                elif step == INNER_CHILD:
                    negative = random_target(&inner_starts[0], inner_list, negative, &state)
                elif step == ABOVE:
                    negative = random_target(&batch.starts[0], ancestors, negative, &state)
                drawn[j] = negative
            batch.add_negatives(drawn, draws.shape[0], candidates)

            batch.measure()
            loss += batch.differentiate(node_weights[i])
            add_active_gradients(batch, &gradients[0, 0], first_moved)
            keep_hard_negatives(batch, batch.count, &hard_negatives[node, 0], slots)
    return loss
