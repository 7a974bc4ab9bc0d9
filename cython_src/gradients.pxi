# The default method's loop over some nodes, each of which must have a positive.

def add_gradients(
    Batch batch, TreeNegatives negatives, GradientSums sums, Py_ssize_t first_pair,
    const int32_t[::1] nodes, double[::1] losses,
):
    """Give `sums` the gradient of each node's loss, and put that loss in `losses`.

    The pairs are noted from the place `first_pair` on, and the place after them is returned.
    """
    cdef Py_ssize_t i
    cdef Py_ssize_t pair = first_pair
    with nogil:
        for i in range(nodes.shape[0]):
            batch.start(nodes[i])
            negatives.add_to(batch)
            batch.measure()
            losses[i] = batch.differentiate()
            pair = sums.add_to_node(batch, pair)
            negatives.keep_nearest(batch, batch.count)
    return pair


def add_network_gradients(
    NetworkBatch batch, NetworkNegatives negatives, GradientSums sums, Py_ssize_t first_pair,
    const int32_t[::1] nodes, double[::1] losses,
):
    """Do the work of `add_gradients` in a network."""
    cdef Py_ssize_t i
    cdef uint64_t state
    cdef Py_ssize_t pair = first_pair
    with nogil:
        for i in range(nodes.shape[0]):
            state = random_stream(negatives.seed, nodes[i])
            batch.start(nodes[i], &state)
            negatives.add_to(batch, &state)
            batch.measure()
            losses[i] = batch.differentiate()
            pair = sums.add_to_node(batch, pair)
            negatives.keep_nearest(batch, batch.repeats_start)
    return pair
