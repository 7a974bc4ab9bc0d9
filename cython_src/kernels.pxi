# Loops only. Nothing here checks its arguments: the Python callers do.

include "rows.pxi"
include "graph.pxi"
include "layout.pxi"
include "loss.pxi"
include "descent.pxi"
include "sgd.pxi"
include "search.pxi"
include "sorted_points.pxi"
include "network.pxi"
