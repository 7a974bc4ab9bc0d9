# The package's inner loops. They do not check their arguments: the Python callers do.
#
# portable.pyx and avx2.pyx both include this file, and gensim_hyperbolic/core/kernels.py picks one of the two builds.

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, cos, exp, fabs, log, log1p, sin, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

# Shared tools
include "rows.pxi"
include "random.pxi"
include "heap.pxi"

# Graphs
include "graph.pxi"
include "likely_edges.pxi"
include "relatives.pxi"
include "paths.pxi"

# Training on graphs
include "layout.pxi"
include "members.pxi"
include "gradient_sums.pxi"
include "loss.pxi"
include "network_loss.pxi"
include "negatives.pxi"
include "gradients.pxi"
include "descent.pxi"
include "sgd.pxi"
include "distances.pxi"
include "noisy.pxi"
include "logistic.pxi"

# Queries
include "search.pxi"
include "related.pxi"
include "sets.pxi"
include "sorted_points.pxi"

# Training on text
include "word_steps.pxi"
include "skip_gram.pxi"
include "glove.pxi"
include "cooccurrence.pxi"
