"""What the methods that put a node's ancestors nearest have in common.

`ranking_method` implements most of the interface for them. It places nodes with `placement`, `snug_leaves`,
`one_row`, `flat_leaf` and `several_parents`, and judges them with `node_scores` and `fit_check`. `batch_trainer` is
the base of their trainers, which work on the nodes in an `ordering`.
"""

from .ranking_method import RankingMethod

__all__ = ["RankingMethod"]
