"""The method whose distances are path lengths.

`stress` moves the `subtrees` of a `first_layout`, at a `scale` that it learns, on rows in the `half_space`.
`path_changes` compares two releases, and `new_row` places one leaf. Inside this package, lengths are in the skeleton's
units, and arrays are indexed by position in the skeleton.
"""

from .distances_method import DistancesMethod

__all__ = ["DistancesMethod"]
