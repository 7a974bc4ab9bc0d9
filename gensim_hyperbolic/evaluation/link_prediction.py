"""How well vectors find pairs that were held out of their training."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cached_property

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import ArrayLike

from ..core.adjacency import Adjacency
from ..core.aliases import BoolArray, IntArray
from ..core.checks import number_between, whole_number
from ..core.decision import claim_of, decide, has_parent_first, turned
from ..core.graph import CLOSURE_LIMIT, Graph, build_graph
from ..core.keys import refuse_lookalikes
from ..core.relations import Relations, joined
from ..keyedvectors import as_vectors
from ..keyedvectors.parts import decide_with_vectors
from ..readers import read_addition, read_either_way
from .ranks import Ranking, as_sets, rank_in_distances, renumbered


class LinkPredictionEvaluation:
    """Scores how well vectors find the pairs that were held out of their training.

    Each held-out ancestor of a node is ranked as in `ReconstructionEvaluation`, among the nodes that
    are its ancestor in neither part. A held-out pair is left out if it is also a training pair, or
    if one of its nodes has no vector.

    Closing the training pairs puts back the held-out pairs that they imply. So read the scores of
    the pairs that are not implied as the real test of prediction.

    Args:
        train_path: The training pairs: a path, or anything else that `read_relations` takes.
        test_path: The held-out pairs, likewise.
        embedding: The vectors, ours or those of gensim's Poincaré class.
        closure: Whether the ancestors that the two parts imply are no candidates either. False takes
            the pairs as given.
        closure_limit: The most pairs that a closure may have.
        directed: As for `PoincareModel`. By default the training pairs decide for both parts, so give
            the held-out pairs the same way round.
        workers: The number of threads. By default there is one for each processor.

    Attributes:
        items: The rows that the nodes of both parts have in the vectors, as in gensim.

    Raises:
        ValueError: No held-out pair can be scored, or a closure would pass the limit.

    Example:
        >>> from gensim_hyperbolic import LinkPredictionEvaluation, PoincareModel, wordnet
        >>> train, held_out = LinkPredictionEvaluation.split(wordnet.relations("carnivore.n.01"))
        >>> kv = PoincareModel(train, size=10).train().kv
        >>> scores = LinkPredictionEvaluation(train, held_out, kv).evaluate()
        >>> scores["pairs"] == len(held_out)
        True
        >>> scores["MAP"] > 0.5
        True
    """

    def __init__(
        self,
        train_path: object,
        test_path: object,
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
        decision = decide_with_vectors(read_either_way(train_path), directed, kv)  # as a model of these pairs does
        directed = decision.directed
        train = decision.relations
        test = read_addition(test_path)
        if decision.turned and has_parent_first(test, train, was_turned=True):
            test = turned(test)
        both = joined(train, test)

        # Both graphs have the nodes of both parts, and no weights.
        train_pairs = Relations(both.nodes, both.pairs[: len(train)])
        trained = build_graph(train_pairs, closure=True, limit=closure_limit, directed=directed)
        whole = build_graph(Relations(both.nodes, both.pairs), closure, closure_limit, directed)
        held_out = whole.given.where(~trained.given.contains(whole.given.sources, whole.given.targets))
        not_implied = held_out.where(~trained.ancestors.contains(held_out.sources, held_out.targets))

        rows = np.array([kv.key_to_index.get(key, -1) for key in both.nodes])
        unseen_keys = [both.nodes[node] for node in np.flatnonzero(rows < 0)]
        refuse_lookalikes(unseen_keys, kv.key_to_index)
        self.items = set(rows[rows >= 0].tolist())
        self._held_out = renumbered(held_out, rows, len(kv))
        self._not_implied = renumbered(not_implied, rows, len(kv))
        self._trained = renumbered(trained.given, rows, len(kv))
        self._known = renumbered(whole.ancestors, rows, len(kv))

        scored_pairs = len(self._held_out.targets)
        if not scored_pairs:
            raise ValueError("no held-out pair can be scored: each is a training pair, or has a node with no vector")
        copies = 1 if directed else 2
        self._counts = {
            "pairs": scored_pairs // copies,
            "unseen_nodes": len(unseen_keys),
            "unseen_pairs": (len(held_out.targets) - scored_pairs) // copies,
        }

    @staticmethod
    def split(
        relations: object,
        share: float = 0.1,
        seed: int = 0,
        *,
        closure: bool = True,
        closure_limit: int = CLOSURE_LIMIT,
        directed: bool | None = None,
    ) -> tuple[Relations, Relations]:
        """Split some relations at random into training pairs and held-out pairs.

        Of a hierarchy, only pairs whose child is no leaf and whose ancestor is no root can be held
        out. Of a network, any edge can, but each node keeps at least one for training. No pair is in
        both parts, as a repeat or reversed.

        Args:
            relations: A path, or anything else that `read_relations` takes.
            share: The share to hold out, of the pairs that can be. It is above 0 and below 1.
            seed: The seed of the draw.
            closure: Whether to split the closure of a hierarchy. False splits the pairs as given.
            closure_limit: The most pairs that the closure may have.
            directed: As for `PoincareModel`.

        Returns:
            The training pairs and the held-out pairs, with their weights and labels. A hierarchy has
            the child first. Models and evaluators take both parts as what the whole was found to be.

        Raises:
            ValueError: No pair can be held out, or the closure would pass the limit.
        """
        decision = decide(read_either_way(relations), directed)
        links = decision.relations
        graph = build_graph(links, closure, closure_limit, decision.directed)
        is_held_out = _draw_held_out(graph, share, seed)
        is_listed = _listed_entries(links, graph)
        return _part_of(links, graph, is_listed & ~is_held_out), _part_of(links, graph, is_listed & is_held_out)

    @cached_property
    def relations(self) -> dict[str, dict[int, set[int]]]:
        """The rows of each row's "known" (training) and "unknown" (held-out) ancestors, as in gensim."""
        return {"known": as_sets(self._trained), "unknown": as_sets(self._held_out)}

    def evaluate(self, max_n: int | None = None, *, executor: Executor | None = None) -> dict[str, float]:
        """Return the mean rank and the mean average precision of the held-out pairs.

        Args:
            max_n: Score only a random sample of so many nodes, which is the same every time. None
                scores all nodes that have held-out pairs.
            executor: A `concurrent.futures.Executor` to do the work, in place of the threads.

        Returns:
            A dict of scores and counts.

            - `mean_rank`, `MAP`: The scores of the held-out pairs.
            - `implied_share`: The share of them that follow from the training pairs by transitivity.
            - `mean_rank_not_implied`, `MAP_not_implied`: The scores of the others, or NaN if there are none.
            - `pairs`: The number of held-out pairs that can be scored.
            - `unseen_nodes`: The number of nodes that have no vector.
            - `unseen_pairs`: The number of held-out pairs that were left out for them.

        Raises:
            ValueError: A vector is NaN or outside the ball, or vectors were added or removed since
                this evaluation was made.
        """
        index = as_vectors(self.embedding).search_index()
        ranking = Ranking(index, targets=self._held_out, excluded=self._known)
        mean_rank, mean_precision = ranking.mean_rank_and_map(max_n, self._workers, executor)

        implied_share = 1 - len(self._not_implied.targets) / len(self._held_out.targets)
        if implied_share == 0:
            rank_not_implied = mean_rank
            precision_not_implied = mean_precision
        elif implied_share == 1:
            rank_not_implied = math.nan
            precision_not_implied = math.nan
        else:
            ranking = Ranking(index, targets=self._not_implied, excluded=self._known)
            rank_not_implied, precision_not_implied = ranking.mean_rank_and_map(max_n, self._workers, executor)
        return {
            "mean_rank": mean_rank,
            "MAP": mean_precision,
            "implied_share": implied_share,
            "mean_rank_not_implied": rank_not_implied,
            "MAP_not_implied": precision_not_implied,
            **self._counts,
        }

    def evaluate_mean_rank_and_map(self, max_n: int | None = None) -> tuple[float, float]:
        """Return the first two scores of `evaluate` as the tuple (mean rank, MAP).

        Args:
            max_n: As for `evaluate`.
        """
        index = as_vectors(self.embedding).search_index()
        ranking = Ranking(index, targets=self._held_out, excluded=self._known)
        return ranking.mean_rank_and_map(max_n, self._workers)

    @staticmethod
    def get_unknown_relation_ranks_and_avg_prec(
        all_distances: ArrayLike, unknown_relations: Sequence[int], known_relations: Sequence[int]
    ) -> tuple[list[int], float]:
        """Rank some positions of an array of distances among the positions that are no ancestor.

        Args:
            all_distances: The distances from one node to others.
            unknown_relations: The positions of the node's held-out ancestors in that array.
            known_relations: The positions of its training ancestors.

        Returns:
            The rank of each held-out ancestor, and their average precision.

        Raises:
            ValueError: A distance is NaN.
        """
        return rank_in_distances(all_distances, unknown_relations, excluded=known_relations)


def _draw_held_out(graph: Graph, share: float, seed: int) -> BoolArray:
    """Flag the entries of `graph.ancestors` to hold out."""
    children = graph.ancestors.sources
    parents = graph.ancestors.targets
    reverse_entries = graph.ancestors.find(parents, children)
    has_reverse = reverse_entries >= 0

    is_eligible = ~has_reverse | (children < parents)  # a pair and its reverse are drawn as one
    if graph.is_hierarchy:
        is_eligible &= np.isin(children, parents)  # the child is no leaf
        is_eligible &= graph.ancestors.lengths[parents] > 0  # the ancestor is no root
    eligible = np.flatnonzero(is_eligible)
    count = math.ceil(number_between("share", share, 0, 1) * len(eligible))

    random = np.random.default_rng(whole_number("seed", seed, 0))
    if graph.is_hierarchy:
        drawn = random.choice(eligible, count, replace=False)
        obstacle = "every pair has a leaf for child or a root for ancestor"
    else:
        drawn = _without_last_edges(graph.ancestors, random.permutation(eligible))[:count]
        obstacle = "each node must keep an edge, and no edge is to spare"
    if not len(drawn):
        raise ValueError(f"there is nothing to hold out: {obstacle}")

    is_held_out = np.zeros(len(children), bool)
    is_held_out[drawn] = True
    is_held_out[reverse_entries[is_held_out & has_reverse]] = True
    return is_held_out


def _without_last_edges(edges: Adjacency, entries: IntArray) -> IntArray:
    """Return these entries in their order, less the last one of each node."""
    ends = np.column_stack([edges.sources[entries], edges.targets[entries]])
    _, places_from_end = np.unique(ends[::-1], return_index=True)
    return np.delete(entries, len(entries) - 1 - places_from_end // 2)


def _listed_entries(relations: Relations, graph: Graph) -> BoolArray:
    """Flag the entries of `graph.ancestors` that a part may list: each edge once, the way round that it was given."""
    children = graph.ancestors.sources
    parents = graph.ancestors.targets
    if graph.directed:
        return np.ones(len(children), bool)
    given = Adjacency.from_pairs(len(graph), relations.pairs[:, 0], relations.pairs[:, 1])
    return given.contains(children, parents) & ((children < parents) | ~given.contains(parents, children))


def _part_of(relations: Relations, graph: Graph, is_kept: BoolArray) -> Relations:
    """Return the flagged entries of `graph.ancestors` as relations, with only the nodes that they use."""
    children = graph.ancestors.sources
    parents = graph.ancestors.targets
    used_nodes, pairs = np.unique(np.column_stack([children[is_kept], parents[is_kept]]), return_inverse=True)
    keys = [relations.nodes[node] for node in used_nodes.tolist()]
    labels = {key: relations.labels[key] for key in keys if key in relations.labels}
    weights = None if graph.weights is None else graph.weights[is_kept]
    part = Relations(keys, pairs, weights, labels)
    part.claim = claim_of(graph.directed)
    return part
