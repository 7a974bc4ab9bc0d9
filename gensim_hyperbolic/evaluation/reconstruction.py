"""How well vectors keep the pairs that they were trained on."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cached_property

from gensim.models import KeyedVectors
from numpy.typing import ArrayLike

from ..core.adjacency import Adjacency
from ..core.graph import CLOSURE_LIMIT, build_graph
from ..keyedvectors import as_vectors
from ..keyedvectors.parts import decide_with_vectors
from ..readers import read_either_way
from .ranks import Ranking, as_sets, rank_in_distances, renumbered


class ReconstructionEvaluation:
    """Scores how well vectors keep some pairs, by ranking each node's ancestors by their distance.

    A node's candidates are all keys of the vectors but itself and its ancestors. For each ancestor,
    let k be the number of candidates that are at most as far from the node, so that ties count
    against. The pair's rank is then k + 1, and the i-th nearest ancestor has the precision i / (i + k).

    The scores are exact, and take memory in proportion to the graph.

    Args:
        file_path: The pairs: a path, or anything else that `read_relations` takes.
        embedding: The vectors, ours or those of gensim's Poincaré class. They must hold every node.
        closure: Whether to rank all ancestors of a node. False takes the pairs as given.
        closure_limit: The most pairs that the closure may have.
        directed: As for `PoincareModel`, which by default comes to the same decision on the same pairs.
            Pairs of only some of the keys are taken as what the vectors were trained as. In a network,
            each node's neighbours are ranked.
        workers: The number of threads. By default there is one for each processor.

    Raises:
        KeyError: A node has no vector.
        ValueError: There are no pairs, or their closure would pass the limit.

    Example:
        >>> from gensim_hyperbolic import PoincareModel, ReconstructionEvaluation, wordnet
        >>> dogs = wordnet.relations("dog.n.01")
        >>> kv = PoincareModel(dogs, size=10).train().kv
        >>> scores = ReconstructionEvaluation(dogs, kv).evaluate()
        >>> scores["MAP"] > 0.95
        True
    """

    def __init__(
        self,
        file_path: object,
        embedding: KeyedVectors,
        *,
        closure: bool = True,
        closure_limit: int = CLOSURE_LIMIT,
        directed: bool | None = None,
        workers: int | None = None,
    ) -> None:
        self.embedding = embedding
        self._workers = workers
        kv = as_vectors(embedding)
        decision = decide_with_vectors(read_either_way(file_path), directed, kv)
        relations = decision.relations
        graph = build_graph(relations, closure, closure_limit, decision.directed)
        if not len(graph.given.targets):
            raise ValueError("there are no relations to evaluate")
        self._rows = kv.rows_of(relations.nodes)
        self._ancestors = renumbered(graph.ancestors, self._rows, len(kv))

    @cached_property
    def items(self) -> set[int]:
        """The rows that the nodes have in the vectors, as in gensim."""
        return set(self._rows.tolist())

    @cached_property
    def relations(self) -> dict[int, set[int]]:
        """The rows of each row's ancestors, as in gensim."""
        return as_sets(self._ancestors)

    def evaluate(self, max_n: int | None = None, *, executor: Executor | None = None) -> dict[str, float]:
        """Return the mean rank and the mean average precision.

        Args:
            max_n: Score only a random sample of so many nodes, which is the same every time. A few
                pairs hold most of the mean rank, so a sample usually flatters it. None scores all.
            executor: A `concurrent.futures.Executor` to do the work, in place of the threads.

        Returns:
            A dict of two scores, for both of which 1 is perfect.

            - `mean_rank`: The mean rank over all pairs.
            - `MAP`: The mean precision of each node's ancestors, averaged over the nodes.

        Raises:
            ValueError: A vector is NaN or outside the ball, or vectors were added or removed since
                this evaluation was made.
        """
        mean_rank, mean_precision = self.evaluate_mean_rank_and_map(max_n, executor=executor)
        return {"mean_rank": mean_rank, "MAP": mean_precision}

    def evaluate_mean_rank_and_map(
        self, max_n: int | None = None, *, executor: Executor | None = None
    ) -> tuple[float, float]:
        """Return the scores of `evaluate` as the tuple (mean rank, MAP).

        Args:
            max_n: As for `evaluate`.
            executor: As for `evaluate`.
        """
        index = as_vectors(self.embedding).search_index()
        ranking = Ranking(index, targets=self._ancestors, excluded=Adjacency.empty(len(self._ancestors)))
        return ranking.mean_rank_and_map(max_n, self._workers, executor)

    @staticmethod
    def get_positive_relation_ranks_and_avg_prec(
        all_distances: ArrayLike, positive_relations: Sequence[int]
    ) -> tuple[list[int], float]:
        """Rank some positions of an array of distances among the other positions.

        Args:
            all_distances: The distances from one node to others.
            positive_relations: The positions of the node's ancestors in that array.

        Returns:
            The rank of each ancestor, and their average precision.

        Raises:
            ValueError: A distance is NaN.
        """
        return rank_in_distances(all_distances, positive_relations)
