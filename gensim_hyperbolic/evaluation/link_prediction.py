"""How well vectors find pairs that were held out of their training."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.checks import number_between, whole_number
from ..core.graph import CLOSURE_LIMIT, build_graph
from ..core.keys import warn_of_twins
from ..core.relations import Relations, joined
from ..keyedvectors import as_vectors
from ..readers import read_addition, read_relations
from .ranks import as_sets, rank_in_distances, rank_pairs, renumbered


class LinkPredictionEvaluation:
    """Ranks each held-out ancestor of a node among the nodes that are its ancestor in neither part.

    Held-out pairs that are also training pairs are left out, and so are those with a node that has no vector.

    Args:
        train_path, test_path: paths, pairs, or anything else that `read_relations` takes.
        embedding: the vectors.
        closure: ancestors that the two parts imply are no candidates either. False takes the pairs as given.
        closure_limit, directed: as for `PoincareModel`.
        workers: threads; by default one for each processor.
    """

    def __init__(
        self,
        train_path: Any,
        test_path: Any,
        embedding: Any,
        *,
        closure: bool = True,
        closure_limit: int = CLOSURE_LIMIT,
        directed: bool = True,
        workers: int | None = None,
    ) -> None:
        self.embedding, self._workers = embedding, workers
        kv, train = as_vectors(embedding), read_relations(train_path)
        both = joined(train, read_addition(test_path))
        trained = build_graph(Relations(both.nodes, both.pairs[: len(train)]), True, closure_limit, directed)
        whole = build_graph(Relations(both.nodes, both.pairs), closure, closure_limit, directed)
        held_out = whole.given.where(trained.given.find(whole.given.sources, whole.given.targets) < 0)
        is_implied = trained.ancestors.find(held_out.sources, held_out.targets) >= 0

        rows = np.array([kv.key_to_index.get(key, -1) for key in both.nodes])
        warn_of_twins(
            (both.nodes[node] for node in np.flatnonzero(rows < 0)), kv.key_to_index, "the first is unseen", 2
        )
        self._held_out, self._not_implied, self._trained, self._known = (
            renumbered(pairs, rows, len(kv))
            for pairs in (held_out, held_out.where(~is_implied), trained.given, whole.ancestors)
        )
        if not len(self._held_out.targets):
            raise ValueError("no held-out pair can be scored: each is a training pair, or has a node with no vector")
        copies = 1 if directed else 2
        self._counts = {
            "pairs": len(self._held_out.targets) // copies,
            "unseen_nodes": int(np.count_nonzero(rows < 0)),
            "unseen_pairs": (len(held_out.targets) - len(self._held_out.targets)) // copies,
        }
        self.items = set(rows[rows >= 0].tolist())

    @staticmethod
    def split(
        relations: Any,
        share: float = 0.1,
        seed: int = 0,
        *,
        closure: bool = True,
        closure_limit: int = CLOSURE_LIMIT,
        directed: bool = True,
    ) -> tuple[Relations, Relations]:
        """Return (training pairs, held-out pairs). No pair is in both, as a repeat or reversed.

        Of a hierarchy's closure, it holds out a share of the pairs whose child is no leaf and whose ancestor is no
        root. Of a network, it holds out a share of the edges.
        """
        relations = read_relations(relations)
        graph = build_graph(relations, closure, closure_limit, directed)
        children, parents = graph.ancestors.sources, graph.ancestors.targets
        reversed_entries = graph.ancestors.find(parents, children)
        is_eligible = (reversed_entries < 0) | (children < parents)  # a pair and its reverse are one draw
        if graph.is_hierarchy:
            is_eligible &= np.isin(children, parents) & (graph.ancestors.lengths[parents] > 0)
        eligible = np.flatnonzero(is_eligible)
        count = math.ceil(number_between("share", share, 0, 1) * len(eligible))
        if not count:
            raise ValueError("there is nothing to hold out: every pair has a leaf for child or a root for ancestor")
        drawn = np.random.default_rng(whole_number("seed", seed, 0)).choice(eligible, count, replace=False)
        is_held = np.zeros(len(children), bool)
        is_held[drawn] = is_held[reversed_entries[drawn][reversed_entries[drawn] >= 0]] = True
        is_listed = graph.directed | (children < parents)

        def part(kept: np.ndarray) -> Relations:
            used, pairs = np.unique(np.column_stack([children[kept], parents[kept]]), return_inverse=True)
            nodes = [relations.nodes[node] for node in used.tolist()]
            labels = {key: relations.labels[key] for key in nodes if key in relations.labels}
            return Relations(nodes, pairs, None if graph.weights is None else graph.weights[kept], labels)

        return part(is_listed & ~is_held), part(is_listed & is_held)

    @cached_property
    def relations(self) -> dict[str, dict[int, set[int]]]:
        """Under "known" and "unknown", the rows of each row's training and held-out ancestors."""
        return {"known": as_sets(self._trained), "unknown": as_sets(self._held_out)}

    def evaluate(self, max_n: int | None = None, *, executor: Executor | None = None) -> dict[str, float]:
        """Scores over all nodes with held-out pairs, or over a fixed random sample of `max_n`.

        Returns:
            mean_rank, MAP: of the held-out pairs that were scored; `pairs` counts them.
            implied_share: the share of those that follow from the training pairs by transitivity.
            mean_rank_not_implied, MAP_not_implied: of the others, or NaN if there are none.
            unseen_nodes, unseen_pairs: nodes with no vector, and the held-out pairs left out for them.
        """
        index, options = as_vectors(self.embedding).search_index(), (self._known, max_n, self._workers, executor)
        scores = apart = rank_pairs(index, self._held_out, *options)
        implied_share = 1 - len(self._not_implied.targets) / len(self._held_out.targets)
        if implied_share:
            apart = rank_pairs(index, self._not_implied, *options) if implied_share < 1 else (np.nan, np.nan)
        names = ("mean_rank", "MAP", "implied_share", "mean_rank_not_implied", "MAP_not_implied")
        return dict(zip(names, (*scores, implied_share, *apart), strict=True)) | self._counts

    def evaluate_mean_rank_and_map(self, max_n: int | None = None) -> tuple[float, float]:
        """The first two scores of `evaluate`."""
        index = as_vectors(self.embedding).search_index()
        return rank_pairs(index, self._held_out, self._known, max_n, self._workers, None)

    @staticmethod
    def get_unknown_relation_ranks_and_avg_prec(
        all_distances: ArrayLike, unknown_relations: Sequence[int], known_relations: Sequence[int]
    ) -> tuple[list[int], float]:
        """The ranks of the unknown places in an array of distances, and their average precision."""
        return rank_in_distances(all_distances, unknown_relations, known_relations)
