"""How well vectors keep the pairs that they were trained on."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike

from ..core.adjacency import Adjacency
from ..core.graph import CLOSURE_LIMIT, build_graph
from ..keyedvectors import as_vectors
from ..readers import read_relations
from .ranks import as_sets, rank_in_distances, rank_pairs, renumbered


class ReconstructionEvaluation:
    """Ranks each node's ancestors among all other nodes, by distance.

    Args:
        file_path: a path, pairs, or anything else that `read_relations` takes.
        embedding: the vectors, which must hold every node.
        closure, closure_limit, directed: as for `PoincareModel`.
        workers: threads; by default one for each processor.
    """

    def __init__(
        self,
        file_path: Any,
        embedding: Any,
        *,
        closure: bool = True,
        closure_limit: int = CLOSURE_LIMIT,
        directed: bool = True,
        workers: int | None = None,
    ) -> None:
        self.embedding, self._workers = embedding, workers
        relations, kv = read_relations(file_path), as_vectors(embedding)
        graph = build_graph(relations, closure, closure_limit, directed)
        if not len(graph.given.targets):
            raise ValueError("there are no relations to evaluate")
        self._rows = kv.rows_of(relations.nodes)
        self._ancestors = renumbered(graph.ancestors, self._rows, len(kv))

    @cached_property
    def items(self) -> set[int]:
        """The rows of the nodes in the relations."""
        return set(self._rows.tolist())

    @cached_property
    def relations(self) -> dict[int, set[int]]:
        """The rows of each row's ancestors."""
        return as_sets(self._ancestors)

    def evaluate(self, max_n: int | None = None, *, executor: Executor | None = None) -> dict[str, float]:
        """`{"mean_rank": ..., "MAP": ...}`, exact over all nodes, or over a fixed random sample of `max_n`."""
        return dict(zip(("mean_rank", "MAP"), self.evaluate_mean_rank_and_map(max_n, executor=executor), strict=True))

    def evaluate_mean_rank_and_map(
        self, max_n: int | None = None, *, executor: Executor | None = None
    ) -> tuple[float, float]:
        """As `evaluate`, as a pair."""
        index, nothing = as_vectors(self.embedding).search_index(), Adjacency.empty(len(self._ancestors))
        return rank_pairs(index, self._ancestors, nothing, max_n, self._workers, executor)

    @staticmethod
    def get_positive_relation_ranks_and_avg_prec(
        all_distances: ArrayLike, positive_relations: Sequence[int]
    ) -> tuple[list[int], float]:
        """The ranks of some places in an array of distances among the others, and their average precision."""
        return rank_in_distances(all_distances, positive_relations, ())
