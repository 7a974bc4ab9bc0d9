"""The model for hierarchies and networks."""

import contextlib
import copy
import logging
import secrets
import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..core import search, summary
from ..core.checks import whole_number
from ..core.graph import CLOSURE_LIMIT, Graph, build_graph
from ..core.relations import Key, Relations, joined
from ..keyedvectors import PoincareKeyedVectors
from ..readers import read_relations
from ..training.calibrate import calibrate
from ..training.run import Run, default_epochs
from ..training.settings import Progress, Settings
from ..training.start import added_points, first_points
from .base import Model
from .hierarchy import Hierarchy
from .link_hints import LinkJudge, Links

logger = logging.getLogger(__name__)
_DEFAULT_SIZE = 50
_GENSIM_ARGUMENTS = "size negative workers epsilon burn_in burn_in_alpha init_range dtype seed"


class PoincareModel(Model):
    """Embeds a hierarchy or a network in the Poincaré ball. The defaults need no tuning.

    Args:
        train_data: (child, parent) pairs, or anything else that `read_relations` takes.
        size: the number of dimensions, from 2; 10 is enough for most hierarchies. `vector_size` is an alias.
        alpha: the learning rate.
        negative: new negatives drawn for a node at each step: 10; 20 in a network, 30 in flat space, 50 if published.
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
        method: "tuned", or "published" for that of Nickel and Kiela (2017).
        init: "layout" or "random". By default the first, and the second with the published method.
        callbacks: gensim `CallbackAny2Vec` objects. They are not saved.

    Attributes:
        kv: the `PoincareKeyedVectors`. `wv` is an alias.
        train_data: the pairs as given, with their labels.
    """

    _DERIVED = ("_graph", "hierarchy", "all_relations", "node_relations")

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
        self.init_range, self.dtype, self.seed = init_range, dtype, secrets.randbits(32) if seed is None else seed
        self.closure, self.closure_limit, self.directed = closure, closure_limit, directed
        self.geometry, self.method, self.init = geometry, method, init
        self.callbacks = self._checked_callbacks(callbacks)
        settings = Settings.of(self)
        self.negative, self.epsilon, self.burn_in = settings.negative, settings.epsilon, settings.burn_in
        self.init = settings.init
        relations = read_relations(train_data)
        self._start(joined(relations), self._examine(relations, settings), settings)

    @property
    def train_alpha(self) -> float:
        """gensim's other name for `alpha`."""
        return self.alpha

    @train_alpha.setter
    def train_alpha(self, alpha: float) -> None:
        self.alpha = alpha

    @property
    def losses(self) -> list[float]:
        """The mean loss of a pair in each epoch so far."""
        return self._progress.losses

    @cached_property
    def all_relations(self) -> list[tuple[int, int]]:
        """The pairs as given, as rows of `kv`."""
        return list(zip(*self._rows()[self.train_data.pairs.T].tolist(), strict=True))

    @cached_property
    def node_relations(self) -> dict[int, set[int]]:
        """`all_relations`, as the set of parents of each child."""
        parents = defaultdict(set)
        for child, parent in self.all_relations:
            parents[child].add(parent)
        return parents

    @property
    def indices_set(self) -> set[int]:
        """Every row of `kv`."""
        return set(range(len(self.kv)))

    @property
    def indices_array(self) -> np.ndarray:
        """Every row of `kv`."""
        return np.arange(len(self.kv))

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The exact `parents`, `children`, `ancestors` and `subtree` of a key, from the pairs."""
        return Hierarchy(self.train_data.nodes, self._graph)

    @cached_property
    def _graph(self) -> Graph:
        return build_graph(self.train_data, self.closure, self.closure_limit, self.directed)

    def _rows(self) -> np.ndarray:
        """The row of each node in `kv`, which users may have sorted or added to."""
        nodes = self.train_data.nodes
        return np.arange(len(nodes)) if self.kv.index_to_key == nodes else self.kv._rows(nodes)

    def _settings(self) -> Settings:
        settings = Settings.of(self)
        found = self.kv.vectors.shape, self.kv.vectors.dtype, self.kv.geometry
        if found != ((len(self.kv), settings.size), settings.dtype, settings.geometry):
            raise ValueError("the model's dtype, size and geometry must stay those of its vectors; make a new model")
        with self.kv._naming_keys():
            search.rooms(self.kv.vectors, settings.flat)
        return settings

    def _examine(self, relations: Relations, settings: Settings) -> Graph:
        graph = build_graph(relations, settings.closure, settings.closure_limit, settings.directed)
        if not len(graph.given.targets):
            raise ValueError("there are no relations to train on" + ": all are self-pairs" * bool(len(relations)))
        if graph.weights is not None and not graph.weights.any():
            raise ValueError("there are no relations to train on: all have the weight 0")
        summary.report(relations, graph, settings.directed)
        return graph

    def _take_up(self, relations: Relations, graph: Graph) -> None:
        self._forget_derived()
        self.train_data, self._graph = relations, graph
        counts = np.zeros(len(self.kv), np.int64)
        counts[self._rows()] = np.bincount(relations.pairs.ravel(), minlength=len(graph))
        self.kv.expandos["count"] = counts
        self.kv.labels.update(relations.labels)

    def _start(self, relations: Relations, graph: Graph, settings: Settings) -> None:
        points = first_points(graph, settings).astype(settings.dtype, copy=False)
        self.kv = PoincareKeyedVectors._of(relations.nodes, points, settings.geometry)
        self._progress, self._frozen = Progress(), 0
        self._take_up(relations, graph)

    def build_vocab(self, relations: Any, update: bool = False) -> None:
        """Add pairs. With `update`, trained vectors stay and new nodes start below their parents.

        Without it every vector starts again, as in gensim.
        """
        merged, settings = joined(self.train_data, read_relations(relations)), self._settings()
        graph = self._examine(merged, settings)
        if not update:
            if self._progress.losses:
                warnings.warn("build_vocab resets all trained vectors; to keep them, pass update=True", stacklevel=2)
            self._start(merged, graph, settings)
            return
        old = self.kv.vectors.take(self._rows(), axis=0)
        self.kv.add_vectors(merged.nodes[len(old) :], added_points(graph, old, settings))
        self._take_up(merged, graph)
        if self._frozen:
            self._progress.epochs = 0

    def freeze(self) -> "PoincareModel":
        """Fix the present vectors, bit for bit. Nodes that are added later still train. Returns the model."""
        self._frozen = len(self.train_data.nodes)
        return self

    def unfreeze(self) -> "PoincareModel":
        """Let all vectors train again. Returns the model."""
        self._frozen, self._progress.epochs = 0, len(self._progress.losses)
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
        arguments have no effect.
        """
        settings, graph, rows = self._settings(), self._graph, self._rows()
        epochs = default_epochs(graph, settings) if epochs is None else whole_number("epochs", epochs, 0)
        callbacks = self.callbacks if callbacks is None else self._checked_callbacks(callbacks)
        if self._frozen == len(graph):
            warnings.warn("all vectors are frozen, so there is nothing to train; add nodes, or unfreeze", stacklevel=2)
            return self
        logger.info("training %d nodes in %d dimensions for %d epochs", len(graph) - self._frozen, self.size, epochs)
        self._notify(callbacks, "on_train_begin")
        run = Run(graph, self.kv.vectors, rows, self._frozen, settings, self._progress)
        try:
            with contextlib.closing(run.epochs(epochs, lambda: self._notify(callbacks, "on_epoch_begin"))) as training:
                for _ in training:
                    if callbacks:
                        run.write_back(self.kv._writable_vectors())
                        self._notify(callbacks, "on_epoch_end")
        finally:
            run.write_back(self.kv._writable_vectors())
            if not self._frozen or self.kv._calibration is None:
                self.kv._calibration = calibrate(graph, self.kv.vectors, rows, settings)
        self._notify(callbacks, "on_train_end")
        return self

    def infer_vector(self, parents: Any, epochs: int | None = None) -> np.ndarray:
        """The point that a new node with these parents would get. The model does not change."""
        keys = [parents] if self.kv._is_one_key(parents) else list(parents)
        if not len(self.kv._rows(keys)):
            raise ValueError("infer_vector needs at least one parent")
        trial, newcomer = copy.copy(self), object()
        trial.kv, trial.callbacks = self.kv.vectors_for_all(self.train_data.nodes), ()
        trial._progress = Progress(burnt_in=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about the pairs, and given when they came
            trial.freeze().build_vocab([(newcomer, parent) for parent in keys], update=True)
        return np.array(trial.train(epochs).kv[newcomer])

    def missing_links(self, key: Key | None = None, topn: int = 10) -> list[tuple[Key, Key, float]]:
        """The most probable (child, parent, probability) that the pairs do not imply, for one child or for all."""
        judge, node = self._judge(key)
        return self._named(judge.missing(node, whole_number("topn", topn, 0), self._settings().workers))

    def doubtful_links(self, key: Key | None = None, topn: int = 10) -> list[tuple[Key, Key, float]]:
        """The least probable (child, parent, probability) among the direct links, for one child or for all."""
        judge, node = self._judge(key)
        return self._named(judge.doubtful(node, whole_number("topn", topn, 0)))

    def _judge(self, key: Key | None) -> tuple[LinkJudge, int | None]:
        judge = LinkJudge(self._graph, self.kv.vectors[self._rows()], self.kv._calibrated(), self.kv._flat)
        return judge, None if key is None else self.hierarchy._node(key)

    def _named(self, links: Links) -> list[tuple[Key, Key, float]]:
        nodes = self.train_data.nodes
        return [(nodes[child], nodes[parent], float(chance)) for child, parent, chance in zip(*links, strict=True)]

    @classmethod
    def _from_gensim(cls, found: Any) -> "PoincareModel | None":
        from gensim.models import poincare

        if not isinstance(found, poincare.PoincareModel):
            return None
        arguments = {name: getattr(found, name) for name in _GENSIM_ARGUMENTS.split()}
        relations = Relations(list(found.kv.index_to_key), np.array(found.all_relations))
        model = cls(relations, alpha=found.train_alpha, regularization_coeff=found.regularization_coeff, **arguments)
        model.kv = PoincareKeyedVectors._adopt(found.kv)
        model.dtype = model.kv.vectors.dtype.type
        model._progress.burnt_in = True
        return model.train(0)
