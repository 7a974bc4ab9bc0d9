"""Takes a trained model to other links, and keeps every vector that can stay.

There is one `algorithm`:

1. Match the nodes of the two releases (`renames`).
2. Find the `part` of the graph that the release touches.
3. Let the method compare the releases there, most often by each node's ancestors (`comparison`).
4. Settle the nodes that lost their vectors, while all others stay (`settling`).

A move or a removal is a release that `edits` makes. An inferred vector is step 4 for one leaf that is not kept.
`growth` adds links without training, and `changes` is the report.
"""

from .changes import Changes

__all__ = ["Changes"]
