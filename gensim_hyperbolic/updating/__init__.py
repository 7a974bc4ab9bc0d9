"""Takes a trained model to other links, and keeps every vector that can stay.

There is one `algorithm`:

1. Match the nodes of the two releases (`renames`, `clades`), and carry over their rows and names (`carrying`).
2. Find the `part` of the graph that the release touches.
3. Let the method compare the releases there, most often by each node's ancestors (`comparison`).
4. Settle the nodes that lost their vectors, while all others stay (`settling`).
5. Check the `fit`. If it is poor, refuse the update or train a part again (`repair`).

A move or a removal is a release that `edits` makes. An inferred vector is step 4 for one leaf that is not kept.
`refusals` has the checks that need no training, `growth` is gensim's way to add links, and `changes` is the report.
"""

from .changes import Changes

__all__ = ["Changes"]
