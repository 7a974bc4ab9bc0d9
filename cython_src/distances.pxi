# Fits distances to path lengths, by moving whole subtrees of a spanning tree.
#
# Points lie in the upper half-space: a row holds the position x and, in its last slot, the height h. There
# sinh(d / 2)^2 = (|x - x'|^2 + (h - h')^2) / (4 h h'). A node's offset (u, s) puts it at x + h u and h exp(s) from its
# parent. Shifting and scaling keep distances, so a change of one offset moves a subtree as one rigid body.
# In flat space every height is 1.
#
# A force is the gradient of the loss with respect to a row.

cdef enum:
    SOURCES = 8  # met at once; a sum for each fits in the registers
    MOST_PAIRS = 64  # weighed at once, so that their roots and logarithms run in vectors, and overlap

SOURCES_AT_ONCE = SOURCES


cdef struct Stress:
    # A pair's loss is weight * huber((d / scale - path) / max(path, shortest)), which is quadratic below `softness`.
    double scale, shortest, softness
    bint is_flat


cdef struct Pairs:
    double squares[MOST_PAIRS]  # of the difference of the two rows
    double per_heights[MOST_PAIRS]  # 1 / (h h')
    double paths[MOST_PAIRS]
    double weights[MOST_PAIRS]
    double along[MOST_PAIRS]  # the force on a row is this times its difference from the other,
    double upward[MOST_PAIRS]  # and on its height also this times the other's height
    double errors[MOST_PAIRS]  # running sums: of the weighted relative errors,
    double counts[MOST_PAIRS]  # of the weights,
    double by_scale[MOST_PAIRS]  # and of d loss / d log scale


cdef inline double plain_log(double x) noexcept nogil:
    """To 1e-12, for x from 1 up. A call of libm's would keep its loop scalar."""
    cdef uint64_t bits, exponent_bits
    cdef double exponent, y, z
    memcpy(&bits, &x, 8)
    exponent_bits = (bits + 0x00095F619980C433ULL) >> 52  # so that the mantissa is between sqrt(1 / 2) and sqrt(2)
    bits -= (exponent_bits - 1023) << 52
    exponent_bits |= 0x4330000000000000ULL  # as a double, 2^52 more than as an integer
    memcpy(&x, &bits, 8)
    memcpy(&exponent, &exponent_bits, 8)
    y = (x - 1) / (x + 1)
    z = y * y
    y *= 2 + z * (2 / 3.0 + z * (2 / 5.0 + z * (2 / 7.0 + z * (2 / 9.0 + z * (2 / 11.0 + z * (2 / 13.0))))))
    return y + (exponent - (4503599627370496.0 + 1023)) * 0.6931471805599453


cdef inline void weigh_pairs(Pairs* pairs, Stress stress, Py_ssize_t count) noexcept nogil:
    cdef double distances[MOST_PAIRS]
    cdef double z, root, slope, error, per_scale = 1 / stress.scale, per_softness = 1 / stress.softness
    cdef Py_ssize_t j
    if stress.is_flat:
        for j in range(count):
            distances[j] = sqrt(pairs.squares[j] + 1e-100)
            pairs.along[j], pairs.upward[j] = 1 / distances[j], 0
    else:
        for j in range(count):
            z = 0.25 * pairs.squares[j] * pairs.per_heights[j] + 1e-100
            root = sqrt(z * (1 + z))
            distances[j] = plain_log(1 + 2 * (z + root))
            pairs.along[j] = 0.5 * pairs.per_heights[j] / root
            pairs.upward[j] = -2 * z * pairs.along[j]
    for j in range(count):
        slope = 1 / max(pairs.paths[j], stress.shortest)
        error = (distances[j] * per_scale - pairs.paths[j]) * slope
        slope *= pairs.weights[j] * per_scale * max(-1.0, min(1.0, error * per_softness))
        pairs.along[j] *= slope
        pairs.upward[j] *= slope
        pairs.errors[j] += pairs.weights[j] * fabs(error)
        pairs.counts[j] += pairs.weights[j]
        pairs.by_scale[j] -= slope * distances[j]


cdef inline double square_between(const double* x, const double* y, Py_ssize_t stride) noexcept nogil:
    """Unlike `squared_difference`, it counts the last slot."""
    cdef Py_ssize_t k
    cdef lanes gap, sums = splat(0)
    for k in range(0, stride, 4):
        gap = minus(load(x + k), load(y + k))
        sums = plus(sums, times(gap, gap))
    return total(sums)


cdef inline void pull_pair(const double* x, const double* y, double along, double upward, double* force_x,
                           double* force_y, Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t k, last = stride - 4
    cdef lanes gap, rise = four(0, 0, 0, upward)
    for k in range(0, last, 4):
        gap = times(minus(load(x + k), load(y + k)), splat(along))
        store(force_x + k, plus(load(force_x + k), gap))
        store(force_y + k, minus(load(force_y + k), gap))
    gap = times(minus(load(x + last), load(y + last)), splat(along))
    store(force_x + last, plus(load(force_x + last), plus(times(rise, load(y + last)), gap)))
    store(force_y + last, plus(load(force_y + last), minus(times(rise, load(x + last)), gap)))


cdef sums_of(Pairs* pairs):
    return sum(pairs.errors), sum(pairs.counts), sum(pairs.by_scale)


cdef inline void carry_force(double* to, const double* at, const double* force, const double* point,
                             Py_ssize_t stride) noexcept nogil:
    """Add to the force on `at` what it feels of the force on a `point` that moves with it."""
    cdef Py_ssize_t k, last = stride - 4
    cdef lanes moments = times(load(force + last), minus(load(point + last), coordinates_only(load(at + last))))
    for k in range(0, last, 4):
        moments = plus(moments, times(load(force + k), minus(load(point + k), load(at + k))))
        store(to + k, plus(load(to + k), load(force + k)))
    moments = plus(coordinates_only(load(force + last)), four(0, 0, 0, total(moments) / at[stride - 1]))
    store(to + last, plus(load(to + last), moments))


cdef inline void square_to_sources(const double* x, const double* sources, double* squares,
                                   Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t j, k
    cdef lanes gap
    cdef lanes sums[SOURCES]
    for j in range(SOURCES):
        sums[j] = splat(0)
    for k in range(0, stride, 4):
        for j in range(SOURCES):
            gap = minus(load(x + k), load(sources + j * stride + k))
            sums[j] = plus(sums[j], times(gap, gap))
    for j in range(0, SOURCES, 4):
        store(squares + j, totals(sums[j], sums[j + 1], sums[j + 2], sums[j + 3]))


cdef inline void pull_sources(Pairs* pairs, Stress stress, const double* points, double* forces, const int32_t* nodes,
                              Py_ssize_t count, const double* sources, double* reactions,
                              Py_ssize_t stride) noexcept nogil:
    """As `pull_pair` for each of a few nodes with each source. `pairs` has their paths and weights, node by node."""
    cdef Py_ssize_t i, j, k, last = stride - 1
    cdef lanes gap, own, force
    cdef lanes sums[SOURCES]
    cdef double heights[SOURCES]
    cdef double per_heights[SOURCES]
    cdef double rises[SOURCES]
    cdef double per_height
    for j in range(SOURCES):
        heights[j], per_heights[j], rises[j] = sources[j * stride + last], 1 / sources[j * stride + last], 0
    for i in range(count):
        square_to_sources(points + nodes[i] * stride, sources, pairs.squares + i * SOURCES, stride)
        per_height = 1 / points[nodes[i] * stride + last]
        for j in range(SOURCES):
            pairs.per_heights[i * SOURCES + j] = per_height * per_heights[j]
    weigh_pairs(pairs, stress, count * SOURCES)
    for k in range(0, stride, 4):
        for j in range(SOURCES):
            sums[j] = load(reactions + j * stride + k)
        for i in range(count):
            own, force = load(points + nodes[i] * stride + k), load(forces + nodes[i] * stride + k)
            for j in range(SOURCES):
                gap = times(minus(own, load(sources + j * stride + k)), splat(pairs.along[i * SOURCES + j]))
                force, sums[j] = plus(force, gap), minus(sums[j], gap)
            store(forces + nodes[i] * stride + k, force)
        for j in range(SOURCES):
            store(reactions + j * stride + k, sums[j])
    for i in range(count):
        own, force = splat(points[nodes[i] * stride + last]), splat(0)
        for j in range(0, SOURCES, 4):
            gap = load(pairs.upward + i * SOURCES + j)
            force = plus(force, times(gap, load(heights + j)))
            store(rises + j, plus(load(rises + j), times(gap, own)))
        forces[nodes[i] * stride + last] += total(force)
    for j in range(SOURCES):
        reactions[j * stride + last] += rises[j]


def pull_far(const double[:, ::1] points, double[:, ::1] forces, const int32_t[::1] nodes, const int32_t[::1] parent,
             const int32_t[::1] ends, const int32_t[::1] bodies, const int32_t[::1] parts, const int32_t[::1] sources,
             const double[:, ::1] paths, double weight, double weight_apart, Stress stress):
    """Add the forces between each of `nodes` and each source. Both ascend. Returns the three sums of `Pairs`.

    The force on a source acts only from where its way meets the node's, so that the two cancel above. The offsets
    on the source's side are trained when the roles are reversed, and not by thousands of pairs at once.
    `bodies` has the highest node that moves each node, or 0 if none does, and `parts` names its connected part.
    """
    cdef Py_ssize_t stride = points.shape[1], count = sources.shape[0], following = 0, waiting = 0, i, j
    cdef double[:, ::1] reactions = np.zeros((SOURCES, stride))
    cdef double[:, ::1] rows = np.asarray(points)[np.asarray(sources).take(np.arange(SOURCES), mode="clip")]
    cdef int32_t[::1] meetings = np.zeros(count, np.int32)
    cdef double[::1] weights = np.zeros(count)
    cdef int32_t v, source, meeting, body = -1, soonest_end = 0
    cdef bint meets_anew
    cdef Pairs pairs
    memset(&pairs, 0, sizeof(Pairs))  # so the places of missing sources weigh nothing
    with nogil:
        for i in range(nodes.shape[0] + 1):
            v = nodes[i] if i < nodes.shape[0] else 0  # the hidden root comes last, to hand on all reactions
            while following < count and sources[following] < v:
                following += 1
            # Few nodes lie above a source, or begin a body, or follow a meeting's subtree. The rest change no meeting.
            meets_anew = bodies[v] != body or v >= soonest_end or (following < count and sources[following] < ends[v])
            if waiting and (meets_anew or waiting * SOURCES == MOST_PAIRS):
                pull_sources(&pairs, stress, &points[0, 0], &forces[0, 0], &nodes[i - waiting], waiting, &rows[0, 0],
                             &reactions[0, 0], stride)
                waiting = 0
            if meets_anew:
                body, soonest_end = bodies[v], ends[0]
                for j in range(count):
                    source, meeting = sources[j], meetings[j]
                    if bodies[source] != body or not v:
                        meeting = 0
                    elif v <= source < ends[v]:
                        meeting = v
                    else:
                        meeting = meeting if meeting else source
                        while not meeting <= v < ends[meeting]:
                            meeting = parent[meeting]
                    if meeting != meetings[j]:
                        if meetings[j]:
                            carry_force(&forces[meetings[j], 0], &points[meetings[j], 0], &reactions[j, 0],
                                        &rows[j, 0], stride)
                        memset(&reactions[j, 0], 0, stride * sizeof(double))
                        meetings[j] = meeting
                    soonest_end = min(soonest_end, v + 1 if v == source else ends[meeting])
                    weights[j] = 0 if v == source else weight if parts[v] == parts[source] else weight_apart
            for j in range(count):
                pairs.paths[waiting * SOURCES + j], pairs.weights[waiting * SOURCES + j] = paths[j, v], weights[j]
            waiting += 1
    return sums_of(&pairs)


def pull_near(const double[:, ::1] points, double[:, ::1] forces, const int32_t[::1] nodes, const int32_t[::1] others,
              const float[::1] paths, double weight, Stress stress):
    """Add the forces between each of `nodes` and the same place in `others`. Returns the three sums of `Pairs`."""
    cdef Py_ssize_t stride = points.shape[1], first = 0, count, j
    cdef int32_t u, v
    cdef Pairs pairs
    memset(&pairs, 0, sizeof(Pairs))
    with nogil:
        while first < nodes.shape[0]:
            count = min(<Py_ssize_t>MOST_PAIRS, nodes.shape[0] - first)
            for j in range(count):
                u, v = nodes[first + j], others[first + j]
                pairs.squares[j] = square_between(&points[u, 0], &points[v, 0], stride)
                pairs.per_heights[j] = 1 / (points[u, stride - 1] * points[v, stride - 1])
                pairs.paths[j], pairs.weights[j] = paths[first + j], weight * (u != v)
            weigh_pairs(&pairs, stress, count)
            for j in range(count):
                u, v = nodes[first + j], others[first + j]
                pull_pair(&points[u, 0], &points[v, 0], pairs.along[j], pairs.upward[j], &forces[u, 0], &forces[v, 0],
                          stride)
            first += count
    return sums_of(&pairs)


def gather_forces(const double[:, ::1] points, double[:, ::1] forces, const int32_t[::1] nodes,
                  const int32_t[::1] parent):
    """Give each of `nodes`, which ascend, the force on all that it moves."""
    cdef Py_ssize_t i
    cdef int32_t v
    with nogil:
        for i in range(nodes.shape[0] - 1, -1, -1):
            v = nodes[i]
            carry_force(&forces[parent[v], 0], &points[parent[v], 0], &forces[v, 0], &points[v, 0], points.shape[1])


def step_offsets(const double[:, ::1] points, double[:, ::1] forces, double[:, ::1] offsets, double[:, ::1] means,
                 double[:, ::1] squares, const int32_t[::1] nodes, const int32_t[::1] parent,
                 const double[::1] branches, double scale, double longest, double rate, double rising_rate,
                 double beta1, double beta2, double stretch, bint is_flat):
    """Adam's step for the offset of each of `nodes`, which is then stretched. It clears their forces.

    A step is the rate times the node's branch, at this scale and up to `longest`. `squares` has two columns, for all
    of u and for s, so that no direction of u is special.
    """
    cdef Py_ssize_t stride = points.shape[1], last = stride - 1, i, k
    cdef int32_t v
    cdef double above, rise, length, sideways, upward
    cdef double* force
    cdef lanes mean, to_gradient, to_step
    with nogil:
        for i in range(nodes.shape[0]):
            v = nodes[i]
            force, above = &forces[v, 0], points[parent[v], last]
            rise, length = force[last] * points[v, last], min(longest, scale * branches[i])
            squares[i, 0] += (1 - beta2) * (dot(force, force, stride) * above * above - squares[i, 0])
            squares[i, 1] += (1 - beta2) * (rise * rise - squares[i, 1])
            sideways = rate * length / sqrt(squares[i, 0] + 1e-200)
            upward = 0 if is_flat else rising_rate * length / sqrt(squares[i, 1] + 1e-200)
            to_gradient, to_step = splat((1 - beta1) * above), splat(sideways)
            for k in range(0, stride, 4):
                if k == stride - 4:
                    to_gradient = times(splat(1 - beta1), four(above, above, above, points[v, last]))
                    to_step = four(sideways, sideways, sideways, upward)
                mean = plus(times(load(&means[i, k]), splat(beta1)), times(load(force + k), to_gradient))
                store(&means[i, k], mean)
                store(&offsets[i, k], times(minus(load(&offsets[i, k]), times(mean, to_step)), splat(stretch)))
                store(force + k, splat(0))


def place_nodes(double[:, ::1] points, double[:, ::1] offsets, const int32_t[::1] nodes, const int32_t[::1] parent,
                double lowest):
    """Put each of `nodes`, which ascend, at its offset from its parent, at a height from `lowest` to 1 / `lowest`."""
    cdef Py_ssize_t stride = points.shape[1], last = stride - 1, i, k
    cdef double* above
    cdef double* point
    cdef double height
    with nogil:
        for i in range(nodes.shape[0]):
            point, above = &points[nodes[i], 0], &points[parent[nodes[i]], 0]
            height = above[last] * exp(offsets[i, last])
            if not lowest <= height <= 1 / lowest:
                height = max(lowest, min(1 / lowest, height))
                offsets[i, last] = log(height / above[last])
            for k in range(0, stride, 4):
                store(point + k, plus(load(above + k), times(load(&offsets[i, k]), splat(above[last]))))
            point[last] = height
