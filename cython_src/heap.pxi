# A max-heap that keeps the `count` rows with the smallest keys, in the two arrays `keys` and `rows`.
#
# The worst entry is on top, at place 0, so a candidate need only be compared with that. A search for the highest
# scores uses their negatives as keys.

cdef inline bint ranks_after(double key, int64_t row, double other_key, int64_t other_row) noexcept nogil:
    """Compare two entries by key, and break a tie by row."""
    return key > other_key or (key == other_key and row > other_row)


cdef inline void clear_heap(double* keys, int64_t* rows, Py_ssize_t count) noexcept nogil:
    """Fill the heap with the row -1, which any real entry beats."""
    cdef Py_ssize_t i
    for i in range(count):
        keys[i] = INFINITY
        rows[i] = -1


cdef inline void replace_worst(double* keys, int64_t* rows, Py_ssize_t count, double key, int64_t row) noexcept nogil:
    """Drop the top entry, and sift the new one down to its place."""
    cdef Py_ssize_t hole = 0
    cdef Py_ssize_t child = 1
    while child < count:
        if child + 1 < count and ranks_after(keys[child + 1], rows[child + 1], keys[child], rows[child]):
            child += 1
        if not ranks_after(keys[child], rows[child], key, row):
            break
        keys[hole] = keys[child]
        rows[hole] = rows[child]
        hole = child
        child = 2 * child + 1
    keys[hole] = key
    rows[hole] = row


cdef inline void sort_heap(double* keys, int64_t* rows, Py_ssize_t count) noexcept nogil:
    """Sort the entries in place, best first."""
    cdef Py_ssize_t end
    cdef double worst_key
    cdef int64_t worst_row
    for end in range(count - 1, 0, -1):
        worst_key = keys[0]
        worst_row = rows[0]
        replace_worst(keys, rows, end, keys[end], rows[end])
        keys[end] = worst_key
        rows[end] = worst_row
