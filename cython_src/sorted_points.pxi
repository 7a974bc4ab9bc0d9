# Exact search for many queries, on points that are sorted so that most are never looked at.
#
# Seen from u, points rank by the key |u - v|^2 a(v), where a(v) = 1 / (1 - |v|^2), or 1 in flat space. Points are
# grouped in bands of similar a(v), and sorted in each band by their first coordinate. If a key is at most K, then that
# coordinate is within sqrt(K / a(v)) of u's. Near the rim this window is tiny.


cdef inline Py_ssize_t count_below(const double* values, Py_ssize_t count, double bound) noexcept nogil:
    """Return how many of the sorted values are less than `bound`, by binary search."""
    cdef Py_ssize_t half
    cdef Py_ssize_t low = 0
    while count > 0:
        half = count >> 1
        if values[low + half] < bound:
            low += half + 1
            count -= half + 1
        else:
            count = half
    return low


@cython.final
cdef class SortedPoints:
    """Points in sorted order. A place is a position in that order, and a row is a position in the original one."""

    cdef const double[:, ::1] columns  # a row for each coordinate, and a column for each place
    cdef const double[::1] factors  # a(v) at each place
    cdef const int64_t[::1] rows  # the row at each place
    cdef const int64_t[::1] places  # the place of each row
    cdef const int64_t[::1] band_starts
    cdef const double[::1] band_factors  # the least a(v) in each band; the greatest is at most four times that

    def __init__(self, columns, factors, rows, places, band_starts, band_factors):
        self.columns = columns
        self.factors = factors
        self.rows = rows
        self.places = places
        self.band_starts = band_starts
        self.band_factors = band_factors

    cdef inline Py_ssize_t place_in_band(self, Py_ssize_t band, double coordinate) noexcept nogil:
        """Return the band's first place whose first coordinate is at least `coordinate`, or the band's end."""
        cdef Py_ssize_t first = self.band_starts[band]
        return first + count_below(&self.columns[0, first], self.band_starts[band + 1] - first, coordinate)

    cdef inline double half_window(self, Py_ssize_t band, double max_key) noexcept nogil:
        """Return how far the first coordinate of a point in this band can be from the query's, within `max_key`."""
        return sqrt(max_key / self.band_factors[band]) * (1 + 1e-9) + 1e-15  # widened, so that rounding loses no tie

    cdef bint measure_tile(
        self, const double* point, Py_ssize_t first, Py_ssize_t length, double max_key, double* keys
    ) noexcept nogil:
        """Fill `keys` for `length` places from `first` on. Give up and return False once all are above `max_key`."""
        cdef Py_ssize_t i, k
        cdef int64_t within_count
        cdef double coordinate
        cdef const double* column
        cdef Py_ssize_t size = self.columns.shape[0]
        cdef const double* factors = &self.factors[first]
        for i in range(length):
            keys[i] = 0
        for k in range(size):
            column = &self.columns[k, first]
            coordinate = point[k]
            for i in range(length):
                keys[i] += (column[i] - coordinate) * (column[i] - coordinate)
            if k & 3 == 2 or k == size - 1:  # after three coordinates, then after every four, and at the end
                within_count = 0
                for i in range(length):
                    within_count += keys[i] * factors[i] <= max_key
                if within_count == 0:
                    return False
        for i in range(length):
            keys[i] *= factors[i]
        return True

    def count_nearer(
        self, const int32_t[::1] nodes, const int64_t[::1] starts, const int32_t[::1] targets,
        const int64_t[::1] known_starts, const int32_t[::1] known, int32_t[::1] counts,
    ):
        """For each target of each of `nodes`, count the other points that are at most as far from the node.

        The node, its targets and its row of `known` are not counted. `counts` has a row for each node as `targets`
        has, and the counts go there in order of distance, nearest target first.
        """
        cdef Py_ssize_t i, j, k, band, first, stop, target_count, length
        cdef int32_t node
        cdef double max_key, half_window
        cdef double keys[TILE]
        cdef int32_t* node_counts
        cdef Py_ssize_t size = self.columns.shape[0]
        cdef Py_ssize_t most_targets = 1
        for i in range(nodes.shape[0]):
            most_targets = max(most_targets, starts[nodes[i] + 1] - starts[nodes[i]])
        cdef double[::1] point = np.empty(size)
        cdef double[::1] target_keys = np.empty(most_targets)
        cdef int64_t[::1] heap_rows = np.empty(most_targets, np.int64)
        cdef uint8_t[::1] is_left_out = np.zeros(self.rows.shape[0], np.uint8)
        with nogil:
            for i in range(nodes.shape[0]):
                node = nodes[i]
                target_count = starts[node + 1] - starts[node]
                node_counts = &counts[starts[node]]
                for k in range(size):
                    point[k] = self.columns[k, self.places[node]]

                # Sort the keys of the targets.
                clear_heap(&target_keys[0], &heap_rows[0], target_count)
                for j in range(target_count):
                    self.measure_tile(&point[0], self.places[targets[starts[node] + j]], 1, INFINITY, keys)
                    replace_worst(&target_keys[0], &heap_rows[0], target_count, keys[0], j)
                    node_counts[j] = 0
                max_key = target_keys[0]
                sort_heap(&target_keys[0], &heap_rows[0], target_count)

                # Count each point for the nearest target that is at least as far.
                self.flag_row(is_left_out, node, starts, targets, True)
                self.flag_row(is_left_out, node, known_starts, known, True)
                for band in range(self.band_factors.shape[0]):
                    half_window = self.half_window(band, max_key)
                    first = self.place_in_band(band, point[0] - half_window)
                    stop = self.place_in_band(band, point[0] + half_window)
                    while first < stop:
                        length = min(TILE, stop - first)
                        if self.measure_tile(&point[0], first, length, max_key, keys):
                            for j in range(length):
                                if keys[j] <= max_key and not is_left_out[first + j]:
                                    node_counts[count_below(&target_keys[0], target_count, keys[j])] += 1
                        first += length
                self.flag_row(is_left_out, node, starts, targets, False)
                self.flag_row(is_left_out, node, known_starts, known, False)

                # It also counts for all the farther targets.
                for j in range(1, target_count):
                    node_counts[j] += node_counts[j - 1]

    cdef inline void flag_row(
        self, uint8_t[::1] flags, int32_t node, const int64_t[::1] starts, const int32_t[::1] targets, uint8_t value
    ) noexcept nogil:
        """Set the flags at the places of a node and its targets."""
        cdef Py_ssize_t entry
        flags[self.places[node]] = value
        for entry in range(starts[node], starts[node + 1]):
            flags[self.places[targets[entry]]] = value

    def nearest(
        self, const double[:, ::1] points, const int64_t[::1] skips, int64_t[:, ::1] rows, double[:, ::1] found,
        bint is_flat, int64_t reach,
    ):
        """Do the work of the function `nearest` for many points.

        In each band, the search stops once it has read `reach` places to either side. It is exact if `reach` is at
        least the number of points.
        """
        cdef Py_ssize_t i, band, low, middle, high, length
        cdef const double* point
        cdef Py_ssize_t count = rows.shape[1]
        cdef double point_denominator = 1
        with nogil:
            for i in range(points.shape[0]):
                point = &points[i, 0]
                clear_heap(&found[i, 0], &rows[i, 0], count)
                for band in range(self.band_factors.shape[0]):
                    # Work outward from the middle of the window, which narrows as nearer points turn up.
                    middle = self.place_in_band(band, point[0])
                    high = middle
                    while high < self.band_starts[band + 1] and high - middle < reach:
                        if not self.columns[0, high] - point[0] <= self.half_window(band, found[i, 0]):
                            break
                        length = min(TILE, self.band_starts[band + 1] - high)
                        self.offer_nearest(point, high, length, skips[i], &found[i, 0], &rows[i, 0], count)
                        high += length
                    low = middle
                    while low > self.band_starts[band] and middle - low < reach:
                        if not point[0] - self.columns[0, low - 1] <= self.half_window(band, found[i, 0]):
                            break
                        length = min(TILE, low - self.band_starts[band])
                        low -= length
                        self.offer_nearest(point, low, length, skips[i], &found[i, 0], &rows[i, 0], count)
                measure_row(point, point, points.shape[1], &point_denominator)
                heap_to_distances(&found[i, 0], &rows[i, 0], count, point_denominator, is_flat)

    cdef inline void offer_nearest(
        self, const double* point, Py_ssize_t first, Py_ssize_t length, int64_t skip,
        double* heap_keys, int64_t* heap_rows, Py_ssize_t count,
    ) noexcept nogil:
        """Put those points of a tile in the heap that are nearer than its worst."""
        cdef Py_ssize_t j
        cdef double keys[TILE]
        if not self.measure_tile(point, first, length, heap_keys[0], keys):
            return
        for j in range(length):
            if ranks_after(heap_keys[0], heap_rows[0], keys[j], self.rows[first + j]) and self.rows[first + j] != skip:
                replace_worst(heap_keys, heap_rows, count, keys[j], self.rows[first + j])

    def most_related(
        self, const double[:, ::1] points, const int64_t[::1] skips, int64_t[:, ::1] rows, double[:, ::1] found,
        bint is_flat, Measure measure,
    ):
        """Do the work of the function `most_related` for many points."""
        cdef Py_ssize_t i, band, low, high, length
        cdef double min_radius, max_square, coordinate
        cdef Query query
        cdef Py_ssize_t size = points.shape[1]
        cdef Py_ssize_t count = rows.shape[1]
        cdef double[::1] scratch = np.empty(size)
        with nogil:
            for i in range(points.shape[0]):
                query = make_query(&points[i, 0], size, measure, is_flat)
                coordinate = points[i, 0]
                clear_heap(&found[i, 0], &rows[i, 0], count)
                for band in range(self.band_factors.shape[0]):
                    min_radius = distance_from(self.band_factors[band] - 1, 1, 1, is_flat)  # as a(v) - 1 = |v|^2 a(v)
                    # Read a tile on each side in turn, until both sides are beyond the window.
                    high = self.place_in_band(band, coordinate)
                    low = high
                    while True:
                        max_square = max_square_for(&query, -found[i, 0], min_radius)
                        length = 0
                        if high < self.band_starts[band + 1] and self.columns[0, high] - coordinate <= sqrt(max_square):
                            length = min(TILE, self.band_starts[band + 1] - high)
                            self.offer_related(
                                &query, band, high, length, max_square, skips[i], &scratch[0],
                                &found[i, 0], &rows[i, 0], count,
                            )
                            high += length
                        if low > self.band_starts[band] and coordinate - self.columns[0, low - 1] <= sqrt(max_square):
                            length = min(TILE, low - self.band_starts[band])
                            low -= length
                            self.offer_related(
                                &query, band, low, length, max_square, skips[i], &scratch[0],
                                &found[i, 0], &rows[i, 0], count,
                            )
                        if length == 0:
                            break
                heap_to_scores(&found[i, 0], &rows[i, 0], count)

    cdef inline void offer_related(
        self, const Query* query, Py_ssize_t band, Py_ssize_t first, Py_ssize_t length, double max_square,
        int64_t skip, double* scratch, double* heap_keys, int64_t* heap_rows, Py_ssize_t count,
    ) noexcept nogil:
        """Offer the heap those points of a tile that have |u - v|^2 <= `max_square`."""
        cdef Py_ssize_t j, k
        cdef double square
        cdef double keys[TILE]
        cdef double denominator = 1
        cdef double max_factor = 4 * self.band_factors[band]
        if not self.measure_tile(query.point, first, length, max_square * max_factor, keys):
            return
        for j in range(length):
            if keys[j] <= max_square * self.factors[first + j] and self.rows[first + j] != skip:
                # The point is measured again as a row, so that its score is rounded as in a plain scan.
                for k in range(query.size):
                    scratch[k] = self.columns[k, first + j]
                square = measure_row(query.point, scratch, query.size, &denominator)
                offer_row(query, scratch, self.rows[first + j], square, denominator, heap_keys, heap_rows, count)
