"""The model for hierarchies and networks."""

import logging
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..core import summary
from ..core.checks import brief, one_of, whole_number
from ..core.graph import CLOSURE_LIMIT, Graph, build_graph
from ..core.keys import Key
from ..core.relations import NAMES, Relations, from_pairs, joined
from ..core.skeleton import MeasuredGraph, measured
from ..keyedvectors import as_vectors, from_arrays
from ..readers import read_addition, read_relations
from ..training import METHODS
from ..training.arguments import Settings
from ..training.distances import new_row
from ..training.distances.stress import Stress
from ..training.ranking import one_row
from ..training.state import State
from .base import Model, explaining_memory
from .changes import Changes
from .edits import direct_parents, edited
from .fit_check import poor_fit
from .hierarchy import Hierarchy
from .link_hints import LinkJudge, Links
from .updating import updated

logger = logging.getLogger(__name__)
_MOSTLY_FROZEN = 0.8  # past this a run is too quick to pay for a check, and calibration waits until it is needed
_DEFAULT_SIZE = 50  # gensim's
_GENSIM_ARGUMENTS = "size negative workers epsilon burn_in burn_in_alpha init_range dtype seed"


class PoincareModel(Model):
    """Embeds a hierarchy or a network in the Poincaré ball. The defaults need no tuning.

    Args:
        train_data: (child, parent) pairs, or anything else that `read_relations` takes.
        size: the number of dimensions, from 2; 10 is enough for most hierarchies. `vector_size` is an alias.
        alpha: the learning rate.
        negative: new negatives drawn for a node at each step: 10; 20 in a network, 30 in flat space, 50 if published.
            With method="distances", the sources that each node is measured against at each step: 8.
        workers: threads. With one, a seed always gives the same vectors.
        epsilon: norms stay below 1 - epsilon. By default as small as `dtype` allows.
        regularization_coeff: has no effect.
        burn_in: epochs at `burn_in_alpha` before the first training: 0, or 30 with the published method.
        init_range: the range of each coordinate in a random start.
        dtype: numpy.float64, or numpy.float32 at some cost in quality.
        closure: train on every (node, ancestor) pair that the pairs imply. False uses them as given.
        closure_limit: refuse a closure with more pairs than this.
        directed: False takes the pairs as the edges of an undirected network.
        geometry: "poincare", or "euclidean" for a flat baseline.
        method: "tuned"; "distances", whose distances are path lengths; or "published", of Nickel and Kiela (2017).
        init: "layout" or "random". By default the first, and the second with the published method.
        callbacks: gensim `CallbackAny2Vec` objects. They are not saved.
    """

    def __init__(
        self,
        train_data: Any,
        size: int = _DEFAULT_SIZE,
        alpha: float = 0.1,
        negative: int | None = None,
        workers: int = 1,
        epsilon: float | None = None,
        regularization_coeff: float = 1.0,
        burn_in: int | None = None,
        burn_in_alpha: float = 0.01,
        init_range: tuple[float, float] = (-0.001, 0.001),
        dtype: DTypeLike = np.float64,
        seed: int | None = 0,
        *,
        vector_size: int | None = None,
        closure: bool = True,
        closure_limit: int = CLOSURE_LIMIT,
        directed: bool = True,
        geometry: str = "poincare",
        method: str = "tuned",
        init: str | None = None,
        callbacks: Sequence[Any] = (),
    ) -> None:
        if vector_size is not None and size not in (_DEFAULT_SIZE, vector_size):
            raise ValueError(f"size={size!r} and vector_size={vector_size!r} disagree; give one of them")
        self.size = size if vector_size is None else vector_size
        self.alpha, self.negative, self.workers, self.epsilon = alpha, negative, workers, epsilon
        self.regularization_coeff, self.burn_in, self.burn_in_alpha = regularization_coeff, burn_in, burn_in_alpha
        self.closure, self.closure_limit, self.directed = closure, closure_limit, directed
        self.init_range, self.dtype, self.geometry, self.method, self.init = init_range, dtype, geometry, method, init
        super().__init__(seed, callbacks)
        settings = Settings(self, self._method().defaults)
        self.negative, self.epsilon, self.burn_in = settings.negative, settings.epsilon, settings.burn_in
        self.init, links = settings.init, joined(read_relations(train_data))
        self._take_up(links, settings, update=False)

    @property
    def train_data(self) -> Any:
        """The pairs as given, as `Relations`. Their labels and other names are those of `kv`."""
        if self._state.links is not None:
            vars(self._state.links).update({name: getattr(self.kv, name, {}) for name in NAMES})
        return self._state.links

    @train_data.setter
    def train_data(self, relations: Any) -> None:
        links = None if relations is None else joined(read_relations(relations))
        self._state = self._state.reindexed(links)
        if links is not None:
            self._take_names(links)

    @property
    def train_alpha(self) -> float:
        """gensim's other name for `alpha`."""
        return self.alpha

    @train_alpha.setter
    def train_alpha(self, alpha: float) -> None:
        self.alpha = alpha

    @property
    def all_relations(self) -> list[tuple[int, int]]:
        """The pairs as given, as rows of `kv`."""
        links, keys, rows = self.train_data, self.kv.index_to_key, self._state.rows
        return self._derive("all_relations", (links, keys), lambda: list(map(tuple, rows()[links.pairs].tolist())))

    @property
    def node_relations(self) -> dict[int, set[int]]:
        """`all_relations`, as the set of parents of each child."""

        def by_child() -> dict[int, set[int]]:
            parents = defaultdict(set)
            for child, parent in self.all_relations:
                parents[child].add(parent)
            return parents

        return self._derive("node_relations", (self.all_relations,), by_child)

    @property
    def indices_set(self) -> set[int]:
        """Every row of `kv`."""
        return set(range(len(self.kv)))

    @property
    def indices_array(self) -> np.ndarray:
        """Every row of `kv`."""
        return np.arange(len(self.kv))

    @property
    def hierarchy(self) -> Hierarchy:
        """Exact answers from the pairs: `parents`, `children`, `siblings`, `ancestors`, `subtree` and more."""
        sources = self.train_data, self.closure, self.directed
        return self._derive("hierarchy", sources, lambda: Hierarchy(self._state.nodes, self._closed_graph()))

    def training_graph(self) -> Graph:
        return self._graph(self.train_data)

    def default_epochs(self) -> int:
        return self._method().default_epochs(self.training_graph(), self._settings())

    def _closed_graph(self) -> Graph:
        """With the closure that training on path lengths may have done without."""
        if isinstance(graph := self._graph(self.train_data), MeasuredGraph) and graph.is_too_deep:
            return build_graph(self.train_data, self.closure, self.closure_limit, self.directed)
        return graph

    def _graph(self, links: Relations | None) -> Graph:
        links, options = _present(links), (self.closure, self.closure_limit, self.directed)
        # By their content, since users can write to the arrays.
        arrays = np.ascontiguousarray(links.pairs), np.array(links.weights, float), np.array(links.lengths, float)
        content = [zlib.crc32(array.data) for array in arrays]
        build = measured if self._method() is Stress else build_graph
        graph = self._derive("graph", (links, content, options, build), lambda: build(links, *options))
        if not len(graph.given.targets):
            raise ValueError("there are no relations to train on" + ": all are self-pairs" * bool(len(links)))
        if graph.weights is not None and not graph.weights.any():
            raise ValueError("there are no relations to train on: all have the weight 0")
        return graph

    def _method(self) -> Any:
        return METHODS[one_of("method", self.method, METHODS)]

    def _settings(self) -> Settings:
        settings = Settings(self, self._method().defaults)
        found = self.kv.vectors.shape, self.kv.vectors.dtype, self.kv.space
        if found != ((len(self.kv), settings.size), settings.dtype, settings.space):
            raise ValueError("the model's dtype, size and geometry must stay those of its vectors; make a new model")
        self.kv.check_points()
        return settings

    def _take_up(self, links: Relations, settings: Settings, update: bool) -> None:
        graph = self._graph(links)
        summary.report(links, graph)
        if update:
            old = self.kv.vectors.take(self._state.rows(), axis=0)
            known = np.pad(old, ((0, len(graph) - len(old)), (0, 0))), np.arange(len(graph)) < len(old)
            self.kv.add_vectors(links.nodes[len(old) :], self._method().added_points(graph, *known, settings))
            self._state = self._state.reindexed(links)
            if self._state.frozen.any():
                self._state.epochs = 0
        else:
            with explaining_memory(len(graph), settings.size, settings.workers):
                points = self._method().first_points(graph, settings).astype(settings.dtype, copy=False)
            self._state = State(from_arrays(links.nodes, points, self.geometry)).reindexed(links)
        self.kv.expandos["count"] = counts = np.zeros(len(self.kv), np.int64)
        counts[self._state.rows()] = np.bincount(links.pairs.ravel(), minlength=len(graph))
        self._take_names(links)

    def _take_names(self, links: Relations) -> None:
        for name in NAMES:
            getattr(self.kv, name).update(getattr(links, name))

    def build_vocab(self, relations: Any, update: bool = False) -> None:
        """Add pairs. With `update`, trained vectors stay and new nodes start below their parents.

        Without it every vector starts again, as in gensim.
        """
        with self._turn:
            links, settings = joined(_present(self.train_data), read_addition(relations)), self._settings()
            if self.losses and not update:
                warnings.warn("build_vocab resets all trained vectors; to keep them, pass update=True", stacklevel=2)
            self._take_up(links, settings, update)

    def update(self, relations: Any, *, renamed: Mapping[Key, Key] | None = None) -> Changes:
        """Take the model to a whole new release, in anything that `read_relations` takes, and train what must change.

        A node whose ancestors stay, or in a network whose neighbours do, keeps its vector bit for bit. `renamed` maps
        old keys to new ones; where keys are paths, those below a renamed one follow. A failure changes nothing.
        With method="distances", the lengths of a node's links and of its way to the top must stay too.
        """
        return self._update(joined(read_relations(relations)), {} if renamed is None else renamed)

    def move(self, key: Key, parents: Any) -> Changes:
        """Give a node this parent, or these, in place of its own. It is an `update`, and takes the subtree along."""
        with self._turn:
            node, graph = self._nodes([key])[0], self._closed_graph()
            new, old = set(self._nodes(self.kv.as_keys(parents))), set(direct_parents(graph, node))
            if node in new or (graph.is_hierarchy and any(node in graph.ancestors[one] for one in new)):
                raise ValueError(f"{brief(key)} cannot lie below itself, or below one of its descendants")
            cut, added = ([(node, one) for one in sorted(some)] for some in (old - new, new - old))
            return self._update(edited(self.train_data, graph, [], cut, added), {})

    def remove(self, keys: Any = (), *, links: Iterable[tuple[Key, Key]] = ()) -> Changes:
        """Remove a node or several, and (child, parent) links. A node's children pass to its parents."""
        with self._turn:
            cut = [(self._nodes([child])[0], self._nodes([parent])[0]) for child, parent in from_pairs(links)]
            gone = self._nodes(self.kv.as_keys(keys))
            return self._update(edited(self.train_data, self._graph(self.train_data), gone, cut, []), {})

    def _nodes(self, keys: list[Key]) -> list[int]:
        rows = self.kv.rows_of(keys)
        return rows.tolist() if self.kv.index_to_key == self._state.nodes else list(map(self.hierarchy._node, keys))  # noqa: SLF001

    def _update(self, links: Relations, renamed: Mapping[Key, Key]) -> Changes:
        with self._turn, explaining_memory(len(links.nodes), self.size, self.workers):
            graphs = {}

            def graph_of(some: Relations) -> Graph:
                if id(some) not in graphs:
                    graphs[id(some)] = some, self._graph(some)
                return graphs[id(some)][1]

            _present(self.train_data)
            options = self._method(), self._settings(), bool(self.closure and self.directed)
            state, changes = updated(self._state, links, renamed, graph_of, *options)
            # Whoever holds `kv` sees the update, as with `train`. One statement, so that Ctrl-C cannot divide it.
            state.kv, self.kv.__dict__, self._state = self.kv, dict(vars(state.kv)), state
        return changes

    def freeze(self, keys: Any = None) -> "PoincareModel":
        """Fix these vectors, or all the present ones, bit for bit. Nodes added later still train. Returns the model."""
        with self._turn:
            frozen = self._state.frozen.copy()
            frozen[slice(None) if keys is None else self._nodes(self.kv.as_keys(keys))] = True
            self._state.frozen = frozen
        return self

    def unfreeze(self) -> "PoincareModel":
        """Let all vectors train again. Returns the model."""
        with self._turn:
            self._state.frozen, self._state.epochs = np.zeros(len(self._state.frozen), bool), len(self.losses)
        return self

    def train(
        self,
        epochs: int | None = None,
        batch_size: int = 10,
        print_every: int = 1000,
        check_gradients_every: int | None = None,
        *,
        callbacks: Sequence[Any] | None = None,
    ) -> "PoincareModel":
        """Train, going on from any earlier call, and return the model. Ctrl-C leaves it usable.

        `epochs=None` picks the number. `callbacks` replaces the model's for this call. gensim's other three
        arguments have no effect. A full run that fits poorly gives a warning.
        """
        with self._turn:
            method, settings = self._method(), self._settings()
            usual = method.default_epochs(self._graph(self.train_data), settings)
            epochs = usual if epochs is None else whole_number("epochs", epochs, 0)
            if self._state.frozen.all():
                message = "all vectors are frozen, so there is nothing to train; add nodes, or unfreeze"
                warnings.warn(message, stacklevel=2)
                return self
            free = np.sum(~self._state.frozen)
            logger.info("training %d nodes in %d dimensions for %d epochs", free, self.size, epochs)
            if method is not Stress and epochs:
                self.kv.scale = None
            with explaining_memory(len(self.kv), settings.size, settings.workers):
                self._run(lambda: method(self._state, self._graph(self.train_data), settings), epochs, callbacks)
            if self._state.frozen.mean() > _MOSTLY_FROZEN:
                return self
            if epochs >= usual:
                self._state.trained_map = self._state.trained_distortion = None
            self.kv.fit_calibration()  # now, before the user can change the vectors
            is_checked = epochs >= usual and method.promises_fit(settings)
            if is_checked and (fault := poor_fit(self._state, self._graph(self.train_data), settings)):
                warnings.warn(fault, stacklevel=2)
        return self

    def infer_vector(self, parents: Any, epochs: int | None = None) -> np.ndarray:
        """The point that a new node with these parents would get. The model does not change."""
        if not (keys := self.kv.as_keys(parents)):
            raise ValueError("infer_vector needs at least one parent")
        self.kv.rows_of(keys)  # names the key of a label
        if self.kv.scale is not None and isinstance(graph := self._graph(self.train_data), MeasuredGraph):
            epochs = new_row.EPOCHS if epochs is None else whole_number("epochs", epochs, 0)
            known = self.kv.vectors, self._state.rows(), graph.skeleton, np.array(self._nodes(keys))
            return new_row.solve_leaf(*known, self.kv.scale, self._settings(), epochs)
        above, is_direct, family = self.hierarchy._above_a_child_of(keys)  # noqa: SLF001
        settings, rows = Settings(self, self._method().defaults), self.kv.rows_of(above)
        start = one_row.start_row(self.kv.vectors[rows[is_direct]], family, self.directed, settings)
        epochs = one_row.EPOCHS if epochs is None else whole_number("epochs", epochs, 0)
        with self.kv.naming_keys():
            return one_row.solve_row(self.kv.vectors, rows, is_direct, start, settings, epochs)

    def missing_links(self, key: Key | None = None, topn: int = 10) -> list[tuple[Key, Key, float]]:
        """The best (child, parent, score) that the pairs do not imply, for one child or for all.

        A score is from 0 to 1, and ranks the suggestions. It is no probability: where many nodes have several
        parents, it is a share of the votes of the child's kin.
        """
        judge, node = self._judge(key)
        return _named(self._state.nodes, judge.missing(node, whole_number("topn", topn, 0), self._settings().workers))

    def doubtful_links(self, key: Key | None = None, topn: int = 10) -> list[tuple[Key, Key, float]]:
        """The least probable (child, parent, probability) among the direct links, for one child or for all."""
        judge, node = self._judge(key)
        return _named(self._state.nodes, judge.doubtful(node, whole_number("topn", topn, 0)))

    def _judge(self, key: Key | None) -> tuple[LinkJudge, int | None]:
        graph, points = self._graph(self.train_data), self.kv.vectors[self._state.rows()]
        judge = LinkJudge(graph, points, self.kv.required_calibration(), self.kv.space)
        return judge, None if key is None else self.hierarchy._node(key)  # noqa: SLF001

    @classmethod
    def _from_gensim(cls, found: Any) -> "PoincareModel | None":
        from gensim.models import poincare

        if not isinstance(found, poincare.PoincareModel):
            return None
        arguments = {name: getattr(found, name) for name in _GENSIM_ARGUMENTS.split()}
        relations = Relations(list(found.kv.index_to_key), np.array(found.all_relations))
        model = cls(relations, alpha=found.train_alpha, regularization_coeff=found.regularization_coeff, **arguments)
        model.kv = as_vectors(found.kv)
        model.dtype, model._state.burnt_in = model.kv.vectors.dtype.type, True
        return model.train(0)


def _present(links: Relations | None) -> Relations:
    if links is None:
        raise ValueError("the model has no pairs, as train_data was removed; set it to train or to ask about them")
    return links


def _named(nodes: list[Key], links: Links) -> list[tuple[Key, Key, float]]:
    return [(nodes[child], nodes[parent], float(chance)) for child, parent, chance in zip(*links, strict=True)]
