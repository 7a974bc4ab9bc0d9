# Exact search over many queries, on points sorted so that most are never looked at.
#
# Seen from u, points rank by the key |u - v|^2 a(v). Points are grouped in bands of similar a(v), and sorted in
# each band by their first coordinate. A key within a bound puts that coordinate within sqrt(bound / a(v)) of u's,
# and near the max_norm that window is tiny. In flat space a(v) is 1.


cdef inline Py_ssize_t count_below(const double* values, Py_ssize_t count, double bound) noexcept nogil:
    """How many of the sorted values are less than `bound`."""
    cdef Py_ssize_t low = 0, half
    while count > 0:
        half = count >> 1
        if values[low + half] < bound:
            low, count = low + half + 1, count - half - 1
        else:
            count = half
    return low


@cython.final
cdef class SortedPoints:
    cdef const double[:, ::1] columns  # one row for each coordinate
    cdef const double[::1] factors  # a(v)
    cdef const int64_t[::1] rows  # the original row at each place
    cdef const int64_t[::1] places  # the inverse of `rows`
    cdef const int64_t[::1] band_starts
    cdef const double[::1] band_factors  # the least a(v) in each band

    def __init__(self, columns, factors, rows, places, band_starts, band_factors):
        self.columns, self.factors, self.rows, self.places = columns, factors, rows, places
        self.band_starts, self.band_factors = band_starts, band_factors

    cdef inline Py_ssize_t place_in_band(self, Py_ssize_t band, double coordinate) noexcept nogil:
        cdef Py_ssize_t first = self.band_starts[band]
        return first + count_below(&self.columns[0, first], self.band_starts[band + 1] - first, coordinate)

    cdef inline double half_window(self, Py_ssize_t band, double bound) noexcept nogil:
        # The padding covers rounding, so that a tie is never missed.
        return sqrt(bound / self.band_factors[band]) * (1 + 1e-9) + 1e-15

    cdef bint measure_tile(self, const double* point, Py_ssize_t first, Py_ssize_t count, double bound,
                           double* keys) noexcept nogil:
        """Fill `keys` for the places from `first` on, or give up and return False if none is within the bound."""
        cdef Py_ssize_t i, k, size = self.columns.shape[0]
        cdef int64_t within
        cdef const double* column
        cdef const double* factors = &self.factors[first]
        cdef double coordinate
        for i in range(count):
            keys[i] = 0
        for k in range(size):
            column, coordinate = &self.columns[k, first], point[k]
            for i in range(count):
                keys[i] += (column[i] - coordinate) * (column[i] - coordinate)
            if k & 3 == 2 or k == size - 1:
                within = 0
                for i in range(count):
                    within += keys[i] * factors[i] <= bound
                if not within:
                    return False
        for i in range(count):
            keys[i] *= factors[i]
        return True

    def count_nearer(self, const int32_t[::1] nodes, const int64_t[::1] starts, const int32_t[::1] targets,
                     const int64_t[::1] known_starts, const int32_t[::1] known, int32_t[::1] counts):
        """For each node's targets, nearest first, count the other points that are at most as far from the node.

        The node, its targets and its `known` row are not counted. Results go to the targets' part of `counts`.
        """
        cdef Py_ssize_t size = self.columns.shape[0], i, j, k, band, first, stop, length, tile, longest = 1
        cdef int32_t u
        cdef double bound, half
        cdef double keys[TILE]
        for i in range(nodes.shape[0]):
            longest = max(longest, starts[nodes[i] + 1] - starts[nodes[i]])
        cdef double[::1] point = np.empty(size), bounds = np.empty(longest)
        cdef int64_t[::1] heap_rows = np.empty(longest, np.int64)
        cdef uint8_t[::1] left_out = np.zeros(self.rows.shape[0], np.uint8)
        cdef int32_t* own_counts
        with nogil:
            for i in range(nodes.shape[0]):
                u = nodes[i]
                length, own_counts = starts[u + 1] - starts[u], &counts[starts[u]]
                for k in range(size):
                    point[k] = self.columns[k, self.places[u]]
                clear_heap(&bounds[0], &heap_rows[0], length)
                for j in range(length):
                    self.measure_tile(&point[0], self.places[targets[starts[u] + j]], 1, INFINITY, keys)
                    replace_farthest(&bounds[0], &heap_rows[0], length, keys[0], j)
                    own_counts[j] = 0
                bound = bounds[0]
                sort_heap(&bounds[0], &heap_rows[0], length)
                self.flag(left_out, u, starts, targets, 1)
                self.flag(left_out, u, known_starts, known, 1)
                for band in range(self.band_factors.shape[0]):
                    half = self.half_window(band, bound)
                    first, stop = self.place_in_band(band, point[0] - half), self.place_in_band(band, point[0] + half)
                    while first < stop:
                        tile = min(TILE, stop - first)
                        if self.measure_tile(&point[0], first, tile, bound, keys):
                            for j in range(tile):
                                if keys[j] <= bound and not left_out[first + j]:
                                    own_counts[count_below(&bounds[0], length, keys[j])] += 1
                        first += tile
                self.flag(left_out, u, starts, targets, 0)
                self.flag(left_out, u, known_starts, known, 0)
                for j in range(1, length):
                    own_counts[j] += own_counts[j - 1]

    cdef inline void flag(self, uint8_t[::1] flags, int32_t u, const int64_t[::1] starts, const int32_t[::1] targets,
                          uint8_t value) noexcept nogil:
        cdef Py_ssize_t j
        flags[self.places[u]] = value
        for j in range(starts[u], starts[u + 1]):
            flags[self.places[targets[j]]] = value

    def nearest(self, const double[:, ::1] points, const int64_t[::1] skips, int64_t[:, ::1] rows,
                double[:, ::1] found, bint flat, int64_t widest):
        """As the function `nearest`, for many points. In each band it reads up to `widest` places to either side."""
        cdef Py_ssize_t i, band, low, middle, high, tile, count = rows.shape[1]
        cdef const double* point
        cdef double own_denominator = 1
        with nogil:
            for i in range(points.shape[0]):
                point = &points[i, 0]
                clear_heap(&found[i, 0], &rows[i, 0], count)
                for band in range(self.band_factors.shape[0]):
                    # Work outward from the middle of the window, which narrows as nearer points turn up.
                    low = middle = high = self.place_in_band(band, point[0])
                    while (high < self.band_starts[band + 1] and high - middle < widest
                           and self.columns[0, high] - point[0] <= self.half_window(band, found[i, 0])):
                        tile = min(TILE, self.band_starts[band + 1] - high)
                        self.collect(point, high, tile, skips[i], &found[i, 0], &rows[i, 0], count)
                        high += tile
                    while (low > self.band_starts[band] and middle - low < widest
                           and point[0] - self.columns[0, low - 1] <= self.half_window(band, found[i, 0])):
                        tile = min(TILE, low - self.band_starts[band])
                        low -= tile
                        self.collect(point, low, tile, skips[i], &found[i, 0], &rows[i, 0], count)
                measure_row(point, point, points.shape[1], &own_denominator)
                heap_to_distances(&found[i, 0], &rows[i, 0], count, own_denominator, flat)

    cdef inline void collect(self, const double* point, Py_ssize_t first, Py_ssize_t tile, int64_t skip,
                             double* heap_keys, int64_t* heap_rows, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t j
        cdef double keys[TILE]
        if self.measure_tile(point, first, tile, heap_keys[0], keys):
            for j in range(tile):
                if is_after(heap_keys[0], heap_rows[0], keys[j], self.rows[first + j]) and self.rows[first + j] != skip:
                    replace_farthest(heap_keys, heap_rows, count, keys[j], self.rows[first + j])

    def most_related(self, const double[:, ::1] points, const int64_t[::1] skips, int64_t[:, ::1] rows,
                     double[:, ::1] found, bint flat, Measure measure):
        """As the function `most_related`, for many points."""
        cdef Py_ssize_t i, band, low, high, tile, size = points.shape[1], count = rows.shape[1]
        cdef double[::1] scratch = np.empty(size)
        cdef double least_radius, bound, start
        cdef Query query
        with nogil:
            for i in range(points.shape[0]):
                query, start = query_at(&points[i, 0], size, measure, flat), points[i, 0]
                clear_heap(&found[i, 0], &rows[i, 0], count)
                for band in range(self.band_factors.shape[0]):
                    least_radius = distance_from(self.band_factors[band] - 1, 1, 1, flat)
                    low = high = self.place_in_band(band, start)
                    while True:
                        bound, tile = widest_square(&query, -found[i, 0], least_radius), 0
                        if high < self.band_starts[band + 1] and self.columns[0, high] - start <= sqrt(bound):
                            tile = min(TILE, self.band_starts[band + 1] - high)
                            self.offer_tile(&query, high, tile, bound, 4 * self.band_factors[band], skips[i],
                                            &scratch[0], &found[i, 0], &rows[i, 0], count)
                            high += tile
                        if low > self.band_starts[band] and start - self.columns[0, low - 1] <= sqrt(bound):
                            tile = min(TILE, low - self.band_starts[band])
                            low -= tile
                            self.offer_tile(&query, low, tile, bound, 4 * self.band_factors[band], skips[i],
                                            &scratch[0], &found[i, 0], &rows[i, 0], count)
                        if tile == 0:
                            break
                heap_to_scores(&found[i, 0], &rows[i, 0], count)

    cdef inline void offer_tile(self, const Query* query, Py_ssize_t first, Py_ssize_t tile, double bound,
                                double greatest_factor, int64_t skip, double* scratch, double* heap_keys,
                                int64_t* heap_rows, Py_ssize_t count) noexcept nogil:
        """Near points are measured again as rows, so that their scores round as those of a plain scan do."""
        cdef Py_ssize_t j, k
        cdef double square, denominator = 1
        cdef double keys[TILE]
        if self.measure_tile(query.point, first, tile, bound * greatest_factor, keys):
            for j in range(tile):
                if keys[j] <= bound * self.factors[first + j] and self.rows[first + j] != skip:
                    for k in range(query.size):
                        scratch[k] = self.columns[k, first + j]
                    square = measure_row(query.point, scratch, query.size, &denominator)
                    offer_row(query, scratch, self.rows[first + j], square, denominator, heap_keys, heap_rows, count)
