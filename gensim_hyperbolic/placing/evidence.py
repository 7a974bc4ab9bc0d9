"""Picks the candidate parents of new names, and describes each by its texts and those of its family."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, identity, issparse

from ..core.adjacency import Adjacency, starts_of
from . import wording
from .catalogue import Catalogue
from .similarities import EncodedRows, Rows, TermRows, hashed, unit_rows

_CANDIDATES = 48  # in hierarchies of a few hundred nodes they hold a true parent of 94% to 99% of names
_NEIGHBOURS = 32  # known names whose parents may become candidates
_VOTERS = 8  # of those; the rest would weigh little
_CELLS = 2_000_000  # of one table of similarities; a dozen are held at once
_SHARPNESS = 14  # a name that is 0.05 nearer has twice the vote; 7 and 25 do as well
_NAMESAKES = 0.01  # the share of links between two nodes of one name, from which a node may be its name's parent


class Queries(NamedTuple):
    """Names to place: all with a definition, or all without."""

    names: list[str]
    definitions: list[str] | None = None
    encoded_names: np.ndarray | None = None
    encoded_definitions: np.ndarray | None = None
    leaves: np.ndarray | None = None  # if they are known leaves, each to be left out in its turn


class Candidates(NamedTuple):
    """Arrays have a row for each name."""

    nodes: np.ndarray
    features: np.ndarray  # for each of `nodes`
    promise: np.ndarray  # for every node, the rough score that chose them; -inf if it cannot be the parent

    @property
    def is_allowed(self) -> np.ndarray:
        """False only in a hierarchy so small that all its nodes are candidates."""
        return np.isfinite(np.take_along_axis(self.promise, self.nodes, axis=1))


class Evidence:
    """All that is derived from a catalogue and the encoder's vectors for it."""

    def __init__(self, catalogue: Catalogue, encoded: dict[str, np.ndarray]) -> None:
        texts, synonyms = catalogue.all_names()
        self._parents, self._count = catalogue.parents, len(catalogue.keys)
        self._children = self._parents.transposed()
        self._up = csr_matrix(self._parents.matrix(), dtype=np.float32)
        self._up_shares = unit_rows(self._up, "l1")
        self._depths, self._lengths = catalogue.depths, _log_lengths(catalogue.names)
        self._by_name = {
            split.__name__: TermRows(split, texts, synonyms)
            for split in (wording.letter_runs, wording.stems_and_pairs, wording.endings, wording.beginnings)
        }
        self._stems, self._wholes = (TermRows(split, texts, synonyms, "l1") for split in (wording.stems, wording.whole))
        self._definitions = None
        if any(catalogue.definitions):
            self._definitions = TermRows(wording.stems_and_pairs, catalogue.definitions, [])
            self._first_words = TermRows(wording.first_words, catalogue.definitions, [])
        self._encoded = {kind: EncodedRows(rows, synonyms if kind == "names" else []) for kind, rows in encoded.items()}
        self._families: dict[Rows, tuple[np.ndarray, np.ndarray]] = {}
        self._named = defaultdict(list)
        spellings = np.array(list(map(wording.spelling, catalogue.names)), object)
        if np.mean(spellings[self._parents.sources] == spellings[self._parents.targets]) < _NAMESAKES:
            for node, spelling in enumerate(spellings):
                self._named[spelling].append(node)
        self._block = max(1, _CELLS // len(texts))

    def candidates(self, queries: Queries) -> Iterator[Candidates]:
        """For one block of the names after another."""
        for start in range(0, len(queries.names), self._block):
            block: list[Any] = [one if one is None else one[start : start + self._block] for one in queries]
            yield self._describe(Queries(*block))

    def _compare(self, queries: Queries) -> tuple[dict[str, tuple[Rows, Any]], dict[str, np.ndarray]]:
        """The texts as vectors, where those lie among the nodes' own; and every table of similarities."""
        names, definitions = queries.names, queries.definitions
        alike: dict[str, tuple[Rows, Any]] = {kind: (rows, rows.vectors(names)) for kind, rows in self._by_name.items()}
        across: dict[str, tuple[Rows, Any]] = {"in name": (self._stems, hashed(wording.stems, names))}
        across["whole in name"] = self._wholes, hashed(wording.phrases, names).sign()
        across["ends name"] = self._wholes, hashed(wording.last_words, names)
        if queries.encoded_names is not None:
            alike["encoded"] = self._encoded["names"], self._encoded["names"].vectors(queries.encoded_names)
        if self._definitions:
            across["name to definition"] = self._definitions, self._definitions.vectors(names, wording.stems)
        if self._definitions and definitions:
            alike["definitions"] = self._definitions, self._definitions.vectors(definitions)
            across["in definition"] = self._stems, hashed(wording.stems, definitions)
            across["first words"] = self._first_words, self._first_words.vectors(definitions)
            across["in opening"] = self._stems, hashed(wording.opening, definitions)
            across["whole in definition"] = self._wholes, hashed(wording.phrases, definitions)
            if queries.encoded_definitions is not None:
                vectors = self._encoded["definitions"].vectors(queries.encoded_definitions)
                alike["encoded definitions"] = self._encoded["definitions"], vectors
                across["encoded definition to name"] = self._encoded["names"], vectors
        return alike, {kind: rows.compare(vectors) for kind, (rows, vectors) in (alike | across).items()}

    def _describe(self, queries: Queries) -> Candidates:
        alike, tables = self._compare(queries)
        count = len(queries.names)
        for table in tables.values() if queries.leaves is not None else ():
            table[np.arange(count), queries.leaves] = 0
        blended = [kind for kind in alike if kind not in ("endings", "beginnings")] + ["encoded"] * bool(self._encoded)
        tables["blend"] = sum(tables[kind] for kind in blended) / np.float32(len(blended))  # type: ignore[assignment]
        nearest = _Nearest(tables["blend"], queries.leaves)
        votes = nearest.weights() @ self._up
        promise = self._promise(queries, tables, nearest)
        nodes = _greatest(promise, _CANDIDATES)
        pairs = _Pairs(nodes, self._parents, self._children, queries.leaves)
        features = [np.maximum(pairs.own(promise), 0), *self._shape(pairs, queries.names)]
        features += [np.sqrt(pairs.own((votes @ links).toarray())) for links in (self._up, self._up.T)]
        for kind, table in tables.items():
            features += pairs.summaries(table, with_votes=kind in alike or kind == "blend")
        for kind in ("stems_and_pairs", "encoded", "encoded definitions"):
            if kind in alike:
                features += self._analogies(pairs, nearest, *alike[kind], tables[kind])
        columns = [feature.astype(np.float32, copy=False) for feature in features]
        return Candidates(nodes, np.stack(columns, axis=1).reshape(*nodes.shape, -1), promise)

    def _promise(self, queries: Queries, tables: dict[str, np.ndarray], nearest: "_Nearest") -> np.ndarray:
        """A parent is like the name, has children that are, is named in it, or has many children.

        The weights only choose the candidates, whom the ranker then scores.
        """
        promise = tables["blend"] + np.float32(0.15) * tables["in name"] ** 2
        if "whole in definition" in tables:
            promise += np.float32(0.3) * tables["whole in definition"]
        sizes = np.log1p(self._children.lengths)
        promise += 0.02 * sizes.astype(np.float32)
        pooled = (nearest.matrix(np.exp(20 * nearest.values)) @ self._up).tocoo()
        own, of_children = tables["blend"][pooled.row, pooled.col], np.log(pooled.data) / 20  # a soft maximum
        promise[pooled.row, pooled.col] += np.maximum(own, of_children) + 0.3 * np.minimum(own, of_children) - own
        if queries.leaves is not None:
            rows, parents = self._up[queries.leaves].nonzero()
            promise[rows, parents] -= 0.02 * (sizes[parents] - np.log(self._children.lengths[parents]))
            promise[np.arange(len(promise)), queries.leaves] = -np.inf
        for row, name in enumerate(queries.names):
            promise[row, self._named.get(wording.spelling(name), [])] = -np.inf
        return promise

    def _shape(self, pairs: "_Pairs", names: list[str]) -> list[np.ndarray]:
        """What kind of node a candidate is, and whether its children are as long as the name."""
        nodes, sizes, length = pairs.nodes, pairs.sizes, _log_lengths(names)[pairs.rows]
        leaves = pairs.mean(self._children.lengths[pairs.children] == 0)
        misfit = np.abs(pairs.mean(self._lengths[pairs.children]) - length) * (sizes > 0)
        features = [np.log1p(sizes), sizes == 0, sizes == 1, leaves, self._depths[nodes], self._depths[nodes] == 0]
        return [*features, self._lengths[nodes], self._lengths[nodes] - length, misfit]

    def _analogies(
        self, pairs: "_Pairs", nearest: "_Nearest", rows: Rows, vectors: Any, table: np.ndarray
    ) -> list[np.ndarray]:
        """Whether the name would stand to a candidate as known names stand to their parents."""
        if rows not in self._families:
            links, family = self._children, (self._up.T + identity(self._count, np.float32)) @ rows.own
            self._families[rows] = (
                _dots(rows.own, links.sources, links.targets),
                _dots(family, *[np.arange(self._count)] * 2),
            )
        of_links, squares = self._families[rows]
        # "decreased size" less "decreased mass" plus "mass" is "size".
        weights = nearest.weights(table)
        moved = unit_rows(vectors + (weights @ self._up_shares - weights) @ rows.own)
        own, usual = pairs.own(table), pairs.mean(of_links[pairs.links])
        to_family = own + pairs.sum(pairs.of_children(table))
        square = squares[pairs.nodes] - pairs.has_left_out * (2 * to_family + 1)
        misfit = np.abs(usual - own) * (pairs.sizes > 0)
        return [
            rows.own_products(moved, pairs.nodes.reshape(len(table), -1)).ravel(),
            usual,
            misfit,
            to_family / np.sqrt(np.maximum(square, 1)),
        ]


class _Nearest:
    """The known names that are most like each new one."""

    def __init__(self, table: np.ndarray, leaves: np.ndarray | None) -> None:
        self._nodes, self._shape = _greatest(table, _NEIGHBOURS), table.shape
        self.values = np.take_along_axis(table, self._nodes, axis=1)
        self._counts = (self.values > 0) & (True if leaves is None else self._nodes != leaves[:, None])

    def matrix(self, values: np.ndarray) -> csr_matrix:
        kept = self._counts & (values > 0)
        return csr_matrix((values[kept], (np.nonzero(kept)[0], self._nodes[kept])), shape=self._shape)

    def weights(self, table: np.ndarray | None = None) -> csr_matrix:
        values = self.values if table is None else np.take_along_axis(table, self._nodes, axis=1)
        odds = np.exp(_SHARPNESS * (values - values.max(axis=1, keepdims=True)))
        return unit_rows(self.matrix(odds * (odds >= np.sort(odds, axis=1)[:, -_VOTERS:][:, :1])), "l1")


class _Pairs:
    """Each name with each of its candidates, and the candidates' children and parents in runs, pair after pair."""

    def __init__(self, nodes: np.ndarray, parents: Adjacency, children: Adjacency, leaves: np.ndarray | None) -> None:
        self.nodes, self.rows = nodes.ravel(), np.repeat(np.arange(len(nodes)), nodes.shape[1])
        self.links, lengths = children.take(self.nodes, np.arange(len(children.targets))), children.lengths[self.nodes]
        pair = np.repeat(np.arange(nodes.size), lengths)
        if leaves is not None:
            stays = children.targets[self.links] != leaves[self.rows[pair]]
            self.links, pair = self.links[stays], pair[stays]
        self.children, self.sizes = children.targets[self.links], np.bincount(pair, minlength=nodes.size)
        self.has_left_out, self._parent_counts = self.sizes < lengths, parents.lengths[self.nodes]
        self._child_rows = self.rows[pair]
        self._child_cells = self._child_rows * len(parents) + self.children
        self._parent_cells = np.repeat(self.rows, self._parent_counts) * len(parents)
        self._parent_cells += parents.take(self.nodes, parents.targets)

    def own(self, table: np.ndarray) -> np.ndarray:
        return table[self.rows, self.nodes]

    def of_children(self, table: np.ndarray) -> np.ndarray:
        return table.take(self._child_cells)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return _reduced(np.add, values.astype(np.float32, copy=False), self.sizes)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.sum(values) / np.maximum(self.sizes, 1)

    def summaries(self, table: np.ndarray, with_votes: bool) -> list[np.ndarray]:
        """The similarity to a candidate, its children and its parents, as it is and beside the best of any node."""
        own, of_children, best = self.own(table), self.of_children(table), np.maximum(table.max(axis=1), 0)
        best_child, scale = _reduced(np.maximum, of_children, self.sizes), best[self.rows] + 0.05
        best_parent = _reduced(np.maximum, table.take(self._parent_cells), self._parent_counts)
        found = [own, best_child, self.mean(of_children), best_parent, own / scale, best_child / scale]
        if with_votes:
            votes = self.sum(np.exp(_SHARPNESS * of_children)).reshape(len(table), -1)
            found.append(np.sqrt(votes / (votes.sum(axis=1, keepdims=True) + 1)).ravel())
        return found


def _greatest(table: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's greatest values. A copy, since a view would keep a column for every node in memory."""
    count = min(count, table.shape[1])
    return np.argpartition(table, -count, axis=1)[:, -count:].copy()


def _reduced(operation: np.ufunc, values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Over each run of the values; 0 for an empty one."""
    found, is_filled = np.zeros(len(lengths), np.float32), lengths > 0
    found[is_filled] = operation.reduceat(values, starts_of(lengths)[:-1][is_filled])
    return found


def _dots(rows: Any, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if issparse(rows):
        return np.asarray(rows[first].multiply(rows[second]).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", rows[first], rows[second])


def _log_lengths(names: list[str]) -> np.ndarray:
    return np.log1p([len(wording.words(name)) for name in names])
