# The method "distances", which fits distances to path lengths by moving whole subtrees of a spanning tree.
#
# Points lie in the upper half-space: a row holds the position x and, in its last slot, the height h. There
#
#     sinh(d / 2)^2 = (|x - x'|^2 + (h - h')^2) / (4 h h')
#
# A node has an offset (u, s) from its parent (x, h), which puts it at (x + h u, h exp(s)). Shifting and scaling keep
# distances, so a change of one offset moves a subtree as one rigid body. In flat space every height is 1.
#
# Nodes are numbered in depth-first order under a hidden root, node 0, so the subtree of v is the range from v to
# ends[v]. A force is the gradient of the loss with respect to a row. A source is a node whose paths to all the other
# nodes have been measured.

cdef enum:
    SOURCES = 8  # a node meets this many at once; a sum for each fits in the registers
    BLOCK_PAIRS = 64  # this many are evaluated at once, so that their roots and logarithms vectorise and overlap

SOURCES_AT_ONCE = SOURCES


cdef struct Stress:
    # A pair's loss is weight * huber((d / scale - path) / max(path, shortest)), which is quadratic below `softness`.
    # Python passes this struct as a dict.
    double scale
    double shortest
    double softness
    bint is_flat


cdef struct Pairs:
    # The inputs of `evaluate_pairs`.
    double squares[BLOCK_PAIRS]  # |x - x'|^2 + (h - h')^2
    double inverse_heights[BLOCK_PAIRS]  # 1 / (h h')
    double paths[BLOCK_PAIRS]
    double weights[BLOCK_PAIRS]
    # Its results. The force on a row is `along` times its difference from the other row. The force on its height
    # also has `upward` times the other's height.
    double along[BLOCK_PAIRS]
    double upward[BLOCK_PAIRS]
    # Its running sums.
    double error_sums[BLOCK_PAIRS]  # of the weighted relative errors
    double weight_sums[BLOCK_PAIRS]
    double by_scale_sums[BLOCK_PAIRS]  # of the loss's derivative by log scale


cdef inline double fast_log(double x) noexcept nogil:
    """Return log x to 1e-12, for x from 1 up. Unlike the library's function, this one vectorises."""
    cdef uint64_t bits, exponent_bits
    cdef double mantissa, shifted_exponent
    # Write x as mantissa * 2^exponent. The constant carries into the exponent from a mantissa of sqrt(2) on, which
    # leaves the mantissa between sqrt(1 / 2) and sqrt(2).
    memcpy(&bits, &x, 8)
    exponent_bits = (bits + 0x00095F619980C433ULL) >> 52
    bits -= (exponent_bits - 1023) << 52
    memcpy(&mantissa, &bits, 8)
    # AVX2 cannot convert a 64-bit integer to a double. With these bits set, it reads as a double that is 2^52 more.
    exponent_bits |= 0x4330000000000000ULL
    memcpy(&shifted_exponent, &exponent_bits, 8)
    cdef double exponent = shifted_exponent - (4503599627370496.0 + 1023)
    # The logarithm of the mantissa is 2 atanh y = 2 (y + y^3 / 3 + y^5 / 5 + ...).
    cdef double y = (mantissa - 1) / (mantissa + 1)
    cdef double z = y * y
    y *= 2 + z * (2 / 3.0 + z * (2 / 5.0 + z * (2 / 7.0 + z * (2 / 9.0 + z * (2 / 11.0 + z * (2 / 13.0))))))
    return y + exponent * 0.6931471805599453  # log 2


cdef inline void evaluate_pairs(Pairs* pairs, Stress stress, Py_ssize_t count) noexcept nogil:
    """Find `along` and `upward` for the first `count` pairs, and add to the running sums."""
    cdef Py_ssize_t j
    cdef double z, root, inverse_path, error, slope
    cdef double distances[BLOCK_PAIRS]
    cdef double inverse_scale = 1 / stress.scale
    cdef double inverse_softness = 1 / stress.softness

    # First find each distance and its gradient.
    if stress.is_flat:
        for j in range(count):
            distances[j] = sqrt(pairs.squares[j] + TINY)
            pairs.along[j] = 1 / distances[j]
            pairs.upward[j] = 0
    else:
        for j in range(count):
            z = 0.25 * pairs.squares[j] * pairs.inverse_heights[j] + TINY  # sinh(d / 2)^2
            root = sqrt(z * (1 + z))  # sinh(d) / 2
            distances[j] = fast_log(1 + 2 * (z + root))
            pairs.along[j] = 0.5 * pairs.inverse_heights[j] / root
            pairs.upward[j] = -2 * z * pairs.along[j]

    # Then multiply the gradient by the slope of the loss along the distance.
    for j in range(count):
        inverse_path = 1 / max(pairs.paths[j], stress.shortest)
        error = (distances[j] * inverse_scale - pairs.paths[j]) * inverse_path
        slope = pairs.weights[j] * inverse_scale * max(-1.0, min(1.0, error * inverse_softness)) * inverse_path
        pairs.along[j] *= slope
        pairs.upward[j] *= slope
        pairs.error_sums[j] += pairs.weights[j] * fabs(error)
        pairs.weight_sums[j] += pairs.weights[j]
        pairs.by_scale_sums[j] -= slope * distances[j]


cdef running_sums(Pairs* pairs):
    return sum(pairs.error_sums), sum(pairs.weight_sums), sum(pairs.by_scale_sums)


cdef inline double squared_row_difference(const double* x, const double* y, Py_ssize_t stride) noexcept nogil:
    """Return |x - y|^2. Unlike `squared_difference`, this counts the last slot."""
    cdef Py_ssize_t k
    cdef lanes sums = splat(0)
    for k in range(0, stride, 4):
        sums = plus(sums, squared(minus(load(x + k), load(y + k))))
    return lane_sum(sums)


cdef inline void pull_pair(
    const double* x, const double* y, double along, double upward, double* force_x, double* force_y, Py_ssize_t stride
) noexcept nogil:
    """Add the forces of one pair to both of its rows."""
    cdef Py_ssize_t k
    cdef lanes pull
    cdef Py_ssize_t last_block = stride - 4
    cdef lanes rise = lanes_of(0, 0, 0, upward)
    for k in range(0, last_block, 4):
        pull = times(minus(load(x + k), load(y + k)), splat(along))
        store(force_x + k, plus(load(force_x + k), pull))
        store(force_y + k, minus(load(force_y + k), pull))
    pull = times(minus(load(x + last_block), load(y + last_block)), splat(along))
    store(force_x + last_block, plus(load(force_x + last_block), plus(times(rise, load(y + last_block)), pull)))
    store(force_y + last_block, plus(load(force_y + last_block), minus(times(rise, load(x + last_block)), pull)))


cdef inline void pass_force_up(
    double* ancestor_force, const double* ancestor, const double* force, const double* point, Py_ssize_t stride
) noexcept nogil:
    """Add to an ancestor's force what it feels of the force on a point that moves with it.

    A shift of the ancestor shifts the point alike. A rise of the ancestor (x', h') scales the point (x, h) about
    (x', 0), so the force on h' gains the dot product of `force` and (x - x', h), divided by h'.
    """
    cdef Py_ssize_t k
    cdef Py_ssize_t last_block = stride - 4
    cdef lanes lever = minus(load(point + last_block), coordinates_only(load(ancestor + last_block)))
    cdef lanes products = times(load(force + last_block), lever)
    for k in range(0, last_block, 4):
        lever = minus(load(point + k), load(ancestor + k))
        products = plus(products, times(load(force + k), lever))
        store(ancestor_force + k, plus(load(ancestor_force + k), load(force + k)))
    cdef double upward = lane_sum(products) / ancestor[stride - 1]
    cdef lanes last_part = plus(coordinates_only(load(force + last_block)), lanes_of(0, 0, 0, upward))
    store(ancestor_force + last_block, plus(load(ancestor_force + last_block), last_part))


cdef inline void squares_to_sources(
    const double* point, const double* sources, double* squares, Py_ssize_t stride
) noexcept nogil:
    """Fill `squares` with the `squared_row_difference` of the point and each source."""
    cdef Py_ssize_t j, k
    cdef lanes difference
    cdef lanes sums[SOURCES]
    for j in range(SOURCES):
        sums[j] = splat(0)
    for k in range(0, stride, 4):
        for j in range(SOURCES):
            difference = minus(load(point + k), load(sources + j * stride + k))
            sums[j] = plus(sums[j], times(difference, difference))
    for j in range(0, SOURCES, 4):
        store(squares + j, lane_sums(sums[j], sums[j + 1], sums[j + 2], sums[j + 3]))


cdef inline void pull_sources(
    Pairs* pairs, Stress stress, const double* points, double* forces, const int32_t* nodes, Py_ssize_t count,
    const double* sources, double* source_forces, Py_ssize_t stride,
) noexcept nogil:
    """Do the work of `pull_pair` for each of a few nodes with each source.

    `pairs` must hold their paths and weights, node by node.
    """
    cdef Py_ssize_t i, j, k
    cdef double inverse_height
    cdef lanes block, force, pull, height, upward
    cdef lanes source_sums[SOURCES]
    cdef double source_heights[SOURCES]
    cdef double inverse_source_heights[SOURCES]
    cdef double source_rises[SOURCES]
    cdef Py_ssize_t last = stride - 1
    for j in range(SOURCES):
        source_heights[j] = sources[j * stride + last]
        inverse_source_heights[j] = 1 / sources[j * stride + last]
        source_rises[j] = 0
    for i in range(count):
        squares_to_sources(points + nodes[i] * stride, sources, pairs.squares + i * SOURCES, stride)
        inverse_height = 1 / points[nodes[i] * stride + last]
        for j in range(SOURCES):
            pairs.inverse_heights[i * SOURCES + j] = inverse_height * inverse_source_heights[j]
    evaluate_pairs(pairs, stress, count * SOURCES)

    # Add the forces along the differences of the rows, one block of coordinates at a time.
    for k in range(0, stride, 4):
        for j in range(SOURCES):
            source_sums[j] = load(source_forces + j * stride + k)
        for i in range(count):
            block = load(points + nodes[i] * stride + k)
            force = load(forces + nodes[i] * stride + k)
            for j in range(SOURCES):
                pull = times(minus(block, load(sources + j * stride + k)), splat(pairs.along[i * SOURCES + j]))
                force = plus(force, pull)
                source_sums[j] = minus(source_sums[j], pull)
            store(forces + nodes[i] * stride + k, force)
        for j in range(SOURCES):
            store(source_forces + j * stride + k, source_sums[j])

    # Add the upward forces, for four sources at a time.
    for i in range(count):
        height = splat(points[nodes[i] * stride + last])
        force = splat(0)
        for j in range(0, SOURCES, 4):
            upward = load(pairs.upward + i * SOURCES + j)
            force = plus(force, times(upward, load(source_heights + j)))
            store(source_rises + j, plus(load(source_rises + j), times(upward, height)))
        forces[nodes[i] * stride + last] += lane_sum(force)
    for j in range(SOURCES):
        source_forces[j * stride + last] += source_rises[j]


cdef inline int32_t common_ancestor(
    int32_t node, int32_t source, int32_t previous, const int32_t* parents, const int32_t* ends
) noexcept nogil:
    """Return the lowest common ancestor of a node and a source.

    `previous` is the answer for an earlier node, or 0. The climb can start there, because nodes come in order.
    """
    if node <= source < ends[node]:
        return node
    cdef int32_t ancestor = previous if previous else source
    while not ancestor <= node < ends[ancestor]:
        ancestor = parents[ancestor]
    return ancestor


def pull_far(
    const double[:, ::1] points, double[:, ::1] forces, const int32_t[::1] nodes,
    const int32_t[::1] parents, const int32_t[::1] ends, const int32_t[::1] bodies, const int32_t[::1] parts,
    const int32_t[::1] sources, const double[:, ::1] paths, double weight, double weight_apart, Stress stress,
):
    """Add the forces between each of `nodes` and each source, and return the three running sums of `Pairs`.

    Both arrays must ascend. `paths` has a row for each source. `bodies` has the highest node that moves each node, or
    0 if none does. `parts` has each node's connected component, and a pair across two has the weight `weight_apart`.

    The force on a source is applied at its junction with the node: their lowest common ancestor, if they are in one
    body. Above that the two forces cancel. The offsets between the junction and the source get nothing, or thousands
    of pairs would pull on them at once. They are trained when the roles are reversed.
    """
    cdef Py_ssize_t i, j
    cdef int32_t node, source, junction
    cdef bint is_above_source, junctions_may_change
    cdef Py_ssize_t stride = points.shape[1]
    cdef Py_ssize_t source_count = sources.shape[0]
    padded_sources = np.asarray(sources).take(np.arange(SOURCES), mode="clip")
    cdef double[:, ::1] source_points = np.asarray(points)[padded_sources]
    cdef double[:, ::1] source_forces = np.zeros((SOURCES, stride))  # what has not yet been applied at the junction
    cdef int32_t[::1] junctions = np.zeros(source_count, np.int32)  # 0 for none
    cdef double[::1] weights = np.zeros(source_count)
    cdef int32_t body = -1
    cdef int32_t next_change = 0  # the first node past the subtree of a junction, or past a source
    cdef Py_ssize_t next_source = 0
    cdef Py_ssize_t waiting = 0  # the nodes whose pairs are listed, but not yet evaluated
    cdef Pairs pairs
    memset(&pairs, 0, sizeof(Pairs))  # the places of missing sources keep the weight 0
    with nogil:
        for i in range(nodes.shape[0] + 1):
            # The hidden root comes last. It has no junctions, so it applies all the forces that are left.
            node = nodes[i] if i < nodes.shape[0] else 0
            while next_source < source_count and sources[next_source] < node:
                next_source += 1

            # Most nodes have the same junctions as the node before.
            is_above_source = next_source < source_count and sources[next_source] < ends[node]
            junctions_may_change = bodies[node] != body or node >= next_change or is_above_source
            if waiting != 0 and (junctions_may_change or waiting * SOURCES == BLOCK_PAIRS):
                pull_sources(
                    &pairs, stress, &points[0, 0], &forces[0, 0], &nodes[i - waiting], waiting,
                    &source_points[0, 0], &source_forces[0, 0], stride,
                )
                waiting = 0

            if junctions_may_change:
                body = bodies[node]
                next_change = ends[0]
                for j in range(source_count):
                    source = sources[j]
                    if bodies[source] != body or node == 0:
                        junction = 0
                    else:
                        junction = common_ancestor(node, source, junctions[j], &parents[0], &ends[0])
                    if junction != junctions[j]:
                        if junctions[j] != 0:
                            pass_force_up(
                                &forces[junctions[j], 0], &points[junctions[j], 0],
                                &source_forces[j, 0], &source_points[j, 0], stride,
                            )
                        memset(&source_forces[j, 0], 0, stride * sizeof(double))
                        junctions[j] = junction
                    if node == source:
                        next_change = min(next_change, node + 1)
                        weights[j] = 0
                    else:
                        next_change = min(next_change, ends[junction])
                        weights[j] = weight if parts[node] == parts[source] else weight_apart

            for j in range(source_count):
                pairs.paths[waiting * SOURCES + j] = paths[j, node]
                pairs.weights[waiting * SOURCES + j] = weights[j]
            waiting += 1
    return running_sums(&pairs)


def pull_near(
    const double[:, ::1] points, double[:, ::1] forces, const int32_t[::1] nodes, const int32_t[::1] others,
    const float[::1] paths, double weight, Stress stress,
):
    """Add the forces of each pair (nodes[i], others[i]), and return the three running sums of `Pairs`.

    A pair of a node with itself weighs nothing.
    """
    cdef Py_ssize_t j, count
    cdef int32_t node, other
    cdef Py_ssize_t stride = points.shape[1]
    cdef Py_ssize_t first = 0
    cdef Pairs pairs
    memset(&pairs, 0, sizeof(Pairs))
    with nogil:
        while first < nodes.shape[0]:
            count = min(<Py_ssize_t>BLOCK_PAIRS, nodes.shape[0] - first)
            for j in range(count):
                node = nodes[first + j]
                other = others[first + j]
                pairs.squares[j] = squared_row_difference(&points[node, 0], &points[other, 0], stride)
                pairs.inverse_heights[j] = 1 / (points[node, stride - 1] * points[other, stride - 1])
                pairs.paths[j] = paths[first + j]
                pairs.weights[j] = weight if node != other else 0
            evaluate_pairs(&pairs, stress, count)
            for j in range(count):
                node = nodes[first + j]
                other = others[first + j]
                pull_pair(
                    &points[node, 0], &points[other, 0], pairs.along[j], pairs.upward[j],
                    &forces[node, 0], &forces[other, 0], stride,
                )
            first += count
    return running_sums(&pairs)


def gather_forces(
    const double[:, ::1] points, double[:, ::1] forces, const int32_t[::1] nodes, const int32_t[::1] parents
):
    """Pass the force on each of `nodes` up to its parent, so that each has the force on all that it moves.

    The nodes must ascend.
    """
    cdef Py_ssize_t i
    cdef int32_t node, parent
    with nogil:
        for i in range(nodes.shape[0] - 1, -1, -1):
            node = nodes[i]
            parent = parents[node]
            pass_force_up(&forces[parent, 0], &points[parent, 0], &forces[node, 0], &points[node, 0], points.shape[1])


def step_offsets(
    const double[:, ::1] points, double[:, ::1] forces,
    double[:, ::1] offsets, double[:, ::1] means, double[:, ::1] squares,
    const int32_t[::1] nodes, const int32_t[::1] parents, const double[::1] branches,
    double scale, double longest, double rate, double rising_rate, double beta1, double beta2, double stretch,
    bint is_flat,
):
    """Take Adam's step for the offset (u, s) of each of `nodes`, multiply it by `stretch`, and zero the node's force.

    The unit of a step is the length of the node's branch times `scale`, up to `longest`. u moves at `rate`, and s at
    `rising_rate`. `means` and `squares` are Adam's moments. `squares` has one column for all of u, so that no
    direction is special, and one for s.
    """
    cdef Py_ssize_t i, k
    cdef int32_t node
    cdef double parent_height, by_s, unit, sideways_step, upward_step
    cdef double* force
    cdef lanes mean, force_weights, steps
    cdef Py_ssize_t stride = points.shape[1]
    cdef Py_ssize_t last = stride - 1
    with nogil:
        for i in range(nodes.shape[0]):
            node = nodes[i]
            force = &forces[node, 0]
            # The gradient by u is the force times the parent's height. By s it is the force times the node's own.
            parent_height = points[parents[node], last]
            by_s = force[last] * points[node, last]
            unit = min(longest, scale * branches[i])
            squares[i, 0] += (1 - beta2) * (dot(force, force, stride) * parent_height * parent_height - squares[i, 0])
            squares[i, 1] += (1 - beta2) * (by_s * by_s - squares[i, 1])
            sideways_step = rate * unit / sqrt(squares[i, 0] + 1e-200)
            upward_step = 0 if is_flat else rising_rate * unit / sqrt(squares[i, 1] + 1e-200)

            force_weights = splat((1 - beta1) * parent_height)
            steps = splat(sideways_step)
            for k in range(0, stride, 4):
                if k == stride - 4:  # the last slot is s
                    force_weights = times(
                        splat(1 - beta1), lanes_of(parent_height, parent_height, parent_height, points[node, last])
                    )
                    steps = lanes_of(sideways_step, sideways_step, sideways_step, upward_step)
                mean = plus(times(load(&means[i, k]), splat(beta1)), times(load(force + k), force_weights))
                store(&means[i, k], mean)
                store(&offsets[i, k], times(minus(load(&offsets[i, k]), times(mean, steps)), splat(stretch)))
                store(force + k, splat(0))


def place_nodes(
    double[:, ::1] points, double[:, ::1] offsets, const int32_t[::1] nodes, const int32_t[::1] parents,
    double min_height,
):
    """Put each of `nodes`, which must ascend, at its offset from its parent.

    An offset is cut where the height would leave the range from `min_height` to 1 / `min_height`.
    """
    cdef Py_ssize_t i, k
    cdef double height
    cdef double* point
    cdef double* parent
    cdef Py_ssize_t stride = points.shape[1]
    cdef Py_ssize_t last = stride - 1
    with nogil:
        for i in range(nodes.shape[0]):
            point = &points[nodes[i], 0]
            parent = &points[parents[nodes[i]], 0]
            height = parent[last] * exp(offsets[i, last])
            if not min_height <= height <= 1 / min_height:
                height = max(min_height, min(1 / min_height, height))
                offsets[i, last] = log(height / parent[last])
            for k in range(0, stride, 4):
                store(point + k, plus(load(parent + k), times(load(&offsets[i, k]), splat(parent[last]))))
            point[last] = height
