"""The default method.

`recipe` picks its numbers, and `descent` trains with them, by the steps of `subtree_adam`. `relatives` and `two_hop`
find the nodes that should lie near one another without a link.
"""

from .tuned_method import TunedMethod

__all__ = ["TunedMethod"]
