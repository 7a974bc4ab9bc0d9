"""The default method.

For a hierarchy, `recipe` picks the numbers, `relatives` finds the nodes that should lie near one another without a
link, and `hierarchy_trainer` runs the epochs. `networks` does the same for a network. Both trainers build on
`adam_trainer`, and take the steps of `subtree_adam`.
"""

from .tuned_method import TunedMethod

__all__ = ["TunedMethod"]
