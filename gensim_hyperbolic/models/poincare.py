"""The model for hierarchies and networks."""

import contextlib
import functools
import logging
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..core import summary
from ..core.aliases import FloatArray, IntArray
from ..core.checks import flag, whole_number
from ..core.decision import as_decided, claim_of, decide, has_parent_first, turned
from ..core.graph import CLOSURE_LIMIT, Graph
from ..core.keys import Key
from ..core.kinds import Claim
from ..core.relations import NAME_TABLES, Relations, from_pairs, joined
from ..keyedvectors import as_vectors, from_arrays
from ..keyedvectors.names import UnknownKeyError
from ..readers import read_addition, read_either_way
from ..training.graph_method import GraphMethod, Leaf, MethodsGraph
from ..training.progress import Callbacks
from ..training.state import State
from ..updating import Changes, edits, growth, refusals
from ..updating.algorithm import Update
from ..updating.carrying import keep_names
from ..updating.renames import Match, match_keys, match_release
from .base import Model, explaining_memory
from .earlier_files import complete_state
from .hierarchy import Hierarchy
from .link_hints import LinkJudge, ScoredLinks
from .missing_edges import EdgeFinder
from .model_settings import check_regularization, method_class, method_for, workers_for

Keys = Key | Iterable[Key]  # one key, or several

logger = logging.getLogger(__name__)
_DEFAULT_SIZE = 50  # gensim's
_CHOSEN_ARGUMENTS = ("directed", "negative", "epsilon", "burn_in", "init")  # None lets the model choose these
_MOSTLY_FROZEN = 0.8  # past this share a run is no full training, with which later updates could be compared


class PoincareModel(Model):
    """Embeds a hierarchy or a network in the Poincaré ball. The defaults need no tuning.

    The arguments down to `seed` are gensim's, in gensim's order. All are attributes, which you may change between
    calls, except that `size`, `dtype` and `geometry` must stay those of the vectors. Threads that change one model
    take turns.

    The model finds out whether the pairs are a hierarchy or a network, unless `directed` or their source says so. A
    hierarchy that has the parent first is turned, with a warning. Later pairs are taken in the same way.

    It also warns of pairs that may not be what you meant: if some pairs of a hierarchy lie on cycles, if most keys are
    fractions, or if two keys are written alike, as `1` and `"1"` are. A self-pair is not trained on, but gives its
    node a vector. In a network, a pair that is given several times weighs more.

    Args:
        train_data: (child, parent) pairs, the edges of a network, a path, a DataFrame, or anything else that
            `read_relations` takes. An empty list makes a model that waits for `build_vocab`.
        size: The number of dimensions, from 2 to 10,000. Ten are enough for most hierarchies. Give 50 to a large
            ontology whose terms have several parents.
        alpha: The learning rate.
        negative: The new negatives that a node meets at each step. The default is 10, or 30 in a network or in flat
            space, and 50 with the published method. In a hierarchy the default method draws up to four times as many,
            by its shape. With `method="distances"` it is the number of sources that each node is measured against at
            each step, and the default is 8. With `method="noisy"` each drawn pair meets this many, and the default
            is 5.
        workers: The number of threads. By default it is one for each processor that the process may use, and a seed
            gives the same vectors with any number of them, on the same machine. The other methods do so only with one,
            which is their default. The attribute gives the number in use.
        epsilon: Norms stay below 1 - `epsilon`. The default is 1e-12, or 1e-14 in two dimensions and with
            `method="distances"`, and 1e-5 with the published method. In float32 it is at least 1e-5.
        regularization_coeff: No method has gensim's penalty on the norms of parents. gensim's default and 0 are
            accepted, so that its programs run, and any other value is refused.
        burn_in: The number of short epochs before the first training. The default is 0, or 30 with the published
            method.
        burn_in_alpha: The learning rate of those epochs.
        init_range: The range of each coordinate in a random start. It must lie inside the ball.
        dtype: `numpy.float64` or `numpy.float32`. The second keeps points far from the rim, which costs much quality
            in few dimensions.
        seed: The seed of all random draws. None picks one.
        vector_size: Another name for `size`.
        closure: Whether to train on every (node, ancestor) pair that the pairs imply. False uses them as given.
        closure_limit: A closure with more pairs than this is refused, before the memory is spent.
        directed: True takes the pairs as a hierarchy with the child first, and False as the edges of an undirected
            network. By default the model finds out, and the attribute then holds its choice.
        geometry: "poincare", or "euclidean" for a flat baseline.
        method: "tuned" puts a node's ancestors nearest to it. "distances" makes distances stand for path lengths.
            "published" is the method of Nickel and Kiela (2017). "noisy" takes (narrower, broader) pairs, with any
            counts, as evidence that may be wrong, and finds a hierarchy in them. It never closes or turns the pairs,
            and refuses `update`, `move`, `remove` and `infer_vector`.
        init: "layout" starts from a layout of a spanning tree or, in a network, from averages over neighbours.
            "random" starts from `init_range`. The default is the first, or the second with the published method. In
            flat space a hierarchy always starts at random, except with `method="distances"`.
        callbacks: gensim's `CallbackAny2Vec` objects. They may change `alpha` and the vectors, and the next epoch goes
            on from those. Any other change to the model raises `ValueError`. They are not saved.

    Attributes:
        turned: Whether the pairs came with the parent first, and were swapped.

    Raises:
        ValueError: An argument is not valid, a file has no pairs, a key is None or NaN, or the closure is past the
            limit.

    Example:
        >>> from gensim_hyperbolic import PoincareModel
        >>> pairs = [("pug", "dog"), ("dog", "mammal"), ("cat", "mammal"), ("mammal", "animal")]
        >>> model = PoincareModel(pairs, size=10).train()
        >>> model.kv.closest_parent("pug")
        'dog'
    """

    # These also serve the files of earlier releases, which lack them.
    turned = False
    _chosen: Mapping[str, object] = {}  # the arguments that were left to the model, with the values that it gave them
    _source_claim = Claim.NOTHING.value  # of the first pairs; plain text, so that saved files name no inner class

    def __init__(
        self,
        train_data: object,
        size: int = _DEFAULT_SIZE,
        alpha: float = 0.1,
        negative: int | None = None,
        workers: int | None = None,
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
        directed: bool | None = None,
        geometry: str = "poincare",
        method: str = "tuned",
        init: str | None = None,
        callbacks: Callbacks = (),
    ) -> None:
        if vector_size is not None and size not in (_DEFAULT_SIZE, vector_size):
            raise ValueError(f"size={size!r} and vector_size={vector_size!r} disagree; give one of them")
        self.size = size if vector_size is None else vector_size
        self.alpha = alpha
        self.negative = negative
        self.workers = workers
        self.epsilon = epsilon
        self.regularization_coeff = regularization_coeff
        self.burn_in = burn_in
        self.burn_in_alpha = burn_in_alpha
        self.closure = closure
        self.closure_limit = closure_limit
        self.directed = directed
        self.init_range = init_range
        self.dtype = dtype
        self.geometry = geometry
        self.method = method
        self.init = init
        check_regularization(regularization_coeff)
        super().__init__(seed, callbacks)
        self._start(read_either_way(train_data))

    @property
    def workers(self) -> int:
        """The most threads that a call uses. Set it to None for the default, which each machine works out anew."""
        return workers_for(self.method, self.__dict__["workers"])

    @workers.setter
    def workers(self, workers: int | None) -> None:
        self.__dict__["workers"] = workers

    # Training

    def train(
        self,
        epochs: int | None = None,
        batch_size: int = 10,
        print_every: int = 1000,
        check_gradients_every: int | None = None,
        *,
        callbacks: Callbacks | None = None,
    ) -> "PoincareModel":
        """Train the vectors, and return the model.

        A second call continues at a low learning rate. Progress goes to `logging` at the level INFO. Ctrl-C stops the
        run within a second, plus the time to copy the vectors back, and leaves a usable model.

        After a run of at least the default epochs, the default method checks its fit in the ball. It warns if the MAP
        of 200 sampled nodes is below 0.8, or if `is_a` misjudges more than a quarter of 1,000 sampled links, or any of
        up to 100. In a network it warns if more than a quarter of the nodes are nearer than an average neighbour.

        If some nodes are frozen, every method checks the nodes that trained in such a run, as `update` does.

        Args:
            epochs: The number of epochs. By default the method picks it. "tuned" takes 3 to 24, by the graph's size
                and shape. "distances" takes 20, "noisy" 30, and "published" 300.
            batch_size: Has no effect.
            print_every: Has no effect.
            check_gradients_every: Has no effect.
            callbacks: Callbacks for this call, in place of the model's.

        Returns:
            The model itself.

        Raises:
            ValueError: The model has no pairs yet. Or frozen nodes keep the others from fitting about as well as in a
                new model, and the run is then undone.
            MemoryError: Memory ran out. The message says about how much the run needs.
        """
        with self._lock:
            check_regularization(self.regularization_coeff)
            method = self._checked_method()
            default_epochs = method.default_epochs(self._graph(method))
            epochs = default_epochs if epochs is None else whole_number("epochs", epochs, 0)
            free_count = np.count_nonzero(~self._state.frozen)
            if not free_count:
                warnings.warn(
                    "all vectors are frozen, so there is nothing to train; add nodes, or unfreeze", stacklevel=2
                )
                return self

            logger.info("training %d nodes in %d dimensions for %d epochs", free_count, self.size, epochs)
            self._run_training(method, epochs, callbacks, is_checked=epochs >= default_epochs)
        return self

    def build_vocab(self, relations: object, update: bool = False) -> None:
        """Add pairs to the model, without training. To take links away too, use `update`.

        Args:
            relations: The pairs to add, in anything that `read_relations` takes.
            update: Whether to keep the present vectors. A new node then starts above its children or, if it has none,
                below its parent. Otherwise every vector starts again, as in gensim, with a warning if it was trained.
                If the model had to find out what its pairs are, it then does so again, from all of them.

        Raises:
            ValueError: With `update`, the pairs put a frozen node below another old node, or join two frozen nodes of
                a network.

        Example:
            >>> from gensim_hyperbolic import PoincareModel, wordnet
            >>> model = PoincareModel(wordnet.relations("canine.n.02"), size=10).train().freeze()
            >>> model.build_vocab([("labradoodle", "dog.n.01")], update=True)
            >>> model.train().kv.closest_parent("labradoodle")
            'dog.n.01'
        """
        with self._lock:
            addition = read_addition(relations)
            if self._is_empty():
                self._start(addition)
                return
            method = self._checked_method()
            links = joined(self.training_relations(), self.oriented(addition))
            if update:
                self._grow(links, method)
                return

            if self.losses:
                warnings.warn("build_vocab resets all trained vectors; to keep them, pass update=True", stacklevel=2)
            links.claim = Claim(self._source_claim)
            self._start(turned(links) if self.turned else links)  # they are judged as they were first given

    def freeze(self, keys: Keys | None = None) -> "PoincareModel":
        """Fix some vectors bit for bit, through training and updates. Nodes that are added later still train.

        Args:
            keys: A key or several. By default all the present nodes are frozen.

        Returns:
            The model itself.
        """
        with self._lock:
            frozen = self._state.frozen.copy()
            if keys is None:
                frozen[:] = True
            else:
                frozen[self._nodes(keys)] = True
            self._state.frozen = frozen
        return self

    def unfreeze(self) -> "PoincareModel":
        """Let all vectors train again, and return the model."""
        with self._lock:
            self._state.frozen = np.zeros(len(self._state.frozen), bool)
            self._state.epochs = len(self.losses)  # the old vectors must not meet the full learning rate again
        return self

    # Updating

    def update(
        self,
        relations: object,
        *,
        renamed: Mapping[Key, Key] | None = None,
        retrain: bool = False,
        allow_removal: bool = False,
    ) -> Changes:
        """Take the model to a whole new release, and train only the nodes that must change.

        A node keeps its vector bit for bit if its ancestors are the same or, in a network, if its neighbours and their
        weights are. With `method="distances"`, the lengths of its links and of its way to the top must be the same
        too. Keys that stay keep the names that the release does not replace, and vectors that you added to `kv` stay.
        A refused, failed or interrupted update changes nothing. No callbacks are called.

        A hierarchy stays one, and so does a network. If the model's pairs were turned, so are these, unless their
        source or the pairs that the model knows show that they have the child first.

        Every update checks the fit of the nodes that it touched, of those touched since the last full training, and
        of a sample of all. If that is clearly worse than after the last full training, it trains a new model to
        compare with, and is refused if the new model is clearly better.

        Args:
            relations: All the pairs of the new release, in anything that `read_relations` takes.
            renamed: The new key of each old key that was renamed. Where keys are paths, those below follow. The
                unnamed nodes of a Newick tree are matched by their leaves.
            retrain: Whether vectors that should stay may move, if the fit needs it. Ever larger parts around the nodes
                that fit poorly are then trained again, up to the whole model, and the first that restores the fit is
                taken. `Changes.changed` lists its nodes. Frozen nodes never move.
            allow_removal: Whether the release may remove more than half of the nodes.

        Returns:
            A report of what changed.

        Raises:
            ValueError: The kept vectors cannot fit the release, or it would move a frozen node, remove most nodes, or
                drop the links' lengths or weights.

        Example:
            >>> from gensim_hyperbolic import PoincareModel
            >>> model = PoincareModel([("pug", "dog"), ("dog", "pet"), ("cat", "pet")], size=5).train()
            >>> changes = model.update([("pug", "dog"), ("dog", "pet"), ("rabbit", "pet")])
            >>> changes.added, changes.removed, changes.kept
            (['rabbit'], ['cat'], 3)
        """
        release = read_either_way(relations)
        with self._lock:
            self._method().check_updatable()
            links = _own_copy(self.oriented(release))
            if not len(links):
                raise ValueError("there are no relations in this release")
            old_links = self.training_relations()
            match = match_release(old_links, links, {} if renamed is None else renamed)
            if not flag("allow_removal", allow_removal):
                refusals.refuse_mass_removal(old_links, match.old_of)
            refusals.refuse_lost_numbers(old_links, links)
            keep_names(old_links, links, match.old_of, match.renames)
            return self._update(links, match, retrain)

    def move(self, key: Key, parents: Keys, *, retrain: bool = False) -> Changes:
        """Give a node other parents, and update the model. The node's subtree comes along.

        Args:
            key: The node to move. With `method="distances"` it keeps the length of its link.
            parents: Its new parent, or several, in place of those that it has. In a network, its new neighbours.
            retrain: As for `update`.

        Returns:
            A report of what changed.

        Raises:
            ValueError: A new parent is the node itself or lies below it, the node is frozen, or `update` would refuse.

        Example:
            >>> from gensim_hyperbolic import PoincareModel, wordnet
            >>> model = PoincareModel(wordnet.relations("canine.n.02"), size=10).train()
            >>> model.move("coyote.n.01", "dog.n.01").moved
            ['coyote.n.01']
        """
        with self._lock:
            self._method().check_updatable()
            (node,) = self._nodes([key])
            if self._state.frozen[node]:
                refusals.refuse_to_move(self._state, np.array([node]))
            old_links = self.training_relations()
            links = edits.moved(old_links, self._believed_graph(), node, self._nodes(parents))
            return self._update(links, match_keys(old_links, links), retrain)

    def remove(self, keys: Keys = (), *, links: Iterable[tuple[Key, Key]] = (), retrain: bool = False) -> Changes:
        """Remove nodes or links, and update the model.

        Args:
            keys: A node to remove, or several. In a hierarchy its children pass to its parents, and the lengths of
                the joined links add up.
            links: The direct (child, parent) links to remove, or the edges of a network.
            retrain: As for `update`.

        Returns:
            A report of what changed.

        Raises:
            ValueError: One of the links is not a direct link of the model, or `update` would refuse.
        """
        with self._lock:
            self._method().check_updatable()
            pairs = from_pairs(links)
            if self.turned:
                pairs = self.oriented(pairs)
            cut = [edits.Link(*self._nodes([child, parent])) for child, parent in pairs]
            old_links = self.training_relations()
            remaining = edits.without(old_links, self.training_graph(), self._nodes(keys), cut)
            return self._update(remaining, match_keys(old_links, remaining), retrain)

    def infer_vector(self, parents: Keys, epochs: int | None = None) -> FloatArray:
        """Return the point that a new leaf with these parents would get. The model does not change.

        Args:
            parents: A key or several; in a network, the neighbours. With `method="distances"` the new links have the
                median length.
            epochs: The epochs for which the leaf is trained. By default the method picks a few. In a network the
                default method needs none, and puts the point amid the neighbours.

        Returns:
            A point, which the queries of `kv` take in place of a key.

        Example:
            >>> from gensim_hyperbolic import PoincareModel, wordnet
            >>> model = PoincareModel(wordnet.relations("canine.n.02"), size=10).train()
            >>> model.kv.closest_parent(model.infer_vector("wolf.n.01"))
            'wolf.n.01'
        """
        nodes = self._nodes(parents)
        if not nodes:
            raise ValueError("infer_vector needs at least one parent")
        if epochs is not None:
            epochs = whole_number("epochs", epochs, 0)
        # The checks of the pairs and of the vectors would take longer than the inference itself.
        method = self._method()
        graph = self._cached("graph for inference", self._graph_sources(), self.training_graph)
        return method.infer_row(self._state, graph, Leaf(parents=np.array(nodes)), epochs)

    # Questions about the links

    @property
    def hierarchy(self) -> Hierarchy:
        """Exact answers from the pairs, such as `parents`, `children` and `subtree`. In a network they raise.

        With `method="noisy"` it is the cleaned hierarchy, which has no cycle and at most three parents for a node.
        """
        return self._cached(
            "hierarchy", self._belief_sources(), lambda: Hierarchy(self.training_relations(), self._believed_graph())
        )

    def missing_links(self, key: Key | None = None, topn: int = 10) -> list[tuple[Key, Key, float]]:
        """Suggest links that the pairs do not imply. They are hints for a person to check.

        Where 20 or more nodes of a hierarchy have several parents, a score is the share of the child's relatives that
        have this parent beside another one. Use it to rank, as it is no probability. In other hierarchies it is the
        probability of `is_a`. With `method="noisy"` the links are those that `hierarchy` lacks, and the score of
        `is_a` is lowered for a parent that has few children.

        In a network the nearest pairs come first, and a score is their `kv.similarity`. In a two-sided network each
        link joins the two sides, so the links of a user are the items to recommend.

        Args:
            key: The child, or any node of a network, for which every node is tried. By default the nodes near each
                node are tried.
            topn: The number of links to return.

        Returns:
            The (child, parent, score) of each link, best first. Scores lie between 0 and 1.
        """
        finder = self._link_judge() if self.training_graph().directed else self._edge_finder()
        node = None if key is None else self._nodes([key])[0]
        workers = self._checked_method().settings.workers
        return self._with_keys(finder.missing(node, whole_number("topn", topn, 0), workers))

    def doubtful_links(self, key: Key | None = None, topn: int = 10) -> list[tuple[Key, Key, float]]:
        """List the direct links that the vectors believe least. They are hints for a person to check.

        With `method="noisy"` they are links of `hierarchy`.

        Args:
            key: The child whose links are judged. By default all links are.
            topn: The number of links to return.

        Returns:
            The (child, parent, probability) of each link, least probable first.
        """
        judge = self._link_judge()
        node = None if key is None else self._nodes([key])[0]
        return self._with_keys(judge.doubtful(node, whole_number("topn", topn, 0)))

    # gensim's attributes

    @property
    def train_data(self) -> Relations | None:
        """The pairs, turned if they had the parent first, with the labels and other names of `kv`.

        Evaluators, plots and other models take them as this model does. You may set other pairs of the same keys.
        """
        if self._state.links is None:
            return None
        return self.training_relations()

    @train_data.setter
    def train_data(self, relations: object) -> None:
        if relations is None:
            self._state = self._state.reindexed(None)
            return
        if self._is_empty():
            self._start(read_either_way(relations))
            return
        links = _own_copy(self.oriented(read_either_way(relations)))
        self._state = self._state.reindexed(links)
        self._take_names(links)

    @property
    def train_alpha(self) -> float:
        """Another name for `alpha`."""
        return self.alpha

    @train_alpha.setter
    def train_alpha(self, alpha: float) -> None:
        self.alpha = alpha

    @property
    def all_relations(self) -> list[tuple[int, int]]:
        """The pairs of `train_data`, as rows of `kv`."""
        links = self.training_relations()

        def as_rows() -> list[tuple[int, int]]:
            return [(child, parent) for child, parent in self._state.rows()[links.pairs].tolist()]

        return self._cached("all_relations", (links, self.kv.index_to_key), as_rows)

    @property
    def node_relations(self) -> dict[int, set[int]]:
        """The pairs of `all_relations`, as the set of parents of each child."""

        def parents_by_child() -> dict[int, set[int]]:
            parents_of = defaultdict(set)
            for child, parent in self.all_relations:
                parents_of[child].add(parent)
            return parents_of

        return self._cached("node_relations", (self.all_relations,), parents_by_child)

    @property
    def indices_set(self) -> set[int]:
        """Every row of `kv`, as a set."""
        return set(range(len(self.kv)))

    @property
    def indices_array(self) -> IntArray:
        """Every row of `kv`, as an array."""
        return np.arange(len(self.kv))

    # For our other packages

    def training_relations(self) -> Relations:
        """Return `train_data`, or raise if it was removed.

        :meta private:
        """
        links = self._state.required_links()
        for table in NAME_TABLES:  # the vectors hold the names, and users may have replaced them there
            setattr(links, table, getattr(self.kv, table, {}))
        if self.directed is not None:
            links.claim = claim_of(self.directed)
        return links

    def oriented(self, relations: Relations) -> Relations:
        """Return a copy of more pairs, taken as the model took its own.

        :meta private:
        """
        directed = self._method().settings.directed
        may_turn = directed and self._chosen.get("directed") is True  # a user's `directed=True` is believed
        turn = may_turn and has_parent_first(relations, self._state.links, self.turned)
        if turn and not self.turned:
            warnings.warn("these pairs are the reverse of the model's own, so they were turned", stacklevel=3)
        return as_decided(relations, directed, turn).relations

    def training_graph(self) -> Graph:
        """Return the graph that `train` would fit.

        :meta private:
        """
        return self._graph(self._method())

    def default_epochs(self) -> int:
        """Return the number of epochs that `train` would take.

        :meta private:
        """
        method = self._method()
        return method.default_epochs(self._graph(method))

    # The insides

    def _is_empty(self) -> bool:
        return not len(self.kv)

    def _method(self) -> GraphMethod[Any]:
        """Return the method, with the settings that the model has now."""
        if self._is_empty():
            raise ValueError("the model has no relations yet; give it some with build_vocab")
        return method_for(self)

    def _checked_method(self) -> GraphMethod[Any]:
        """Return the method, if the vectors, which users can change, still suit its settings."""
        method = self._method()
        settings = method.settings
        vectors = self.kv.vectors
        has_shape = vectors.shape == (len(self.kv), settings.size)
        if not has_shape or vectors.dtype != settings.dtype or self.kv.space != settings.space:
            raise ValueError("the model's dtype, size and geometry must stay those of its vectors; make a new model")
        self.kv.check_points()
        return method

    def _graph_sources(self) -> object:
        return self._state.links, self.method, self.closure, self.directed

    def _graph(self, method: GraphMethod[MethodsGraph], links: Relations | None = None) -> MethodsGraph:
        """Return the method's graph of these links, or by default of the model's. The last one is kept."""
        if links is None:
            links = self._state.required_links()
        settings = method.settings
        sources = (links, _checksums(links), type(method), settings.closure, settings.closure_limit, settings.directed)
        graph = self._cached("graph", sources, lambda: method.build_graph(links))
        if not len(links):
            raise ValueError("there are no relations to train on")
        if not len(graph.given.targets):
            raise ValueError("there are no relations to train on: all are self-pairs")
        if graph.weights is not None and not graph.weights.any():
            raise ValueError("there are no relations to train on: all have the weight 0")
        return graph

    def _belief_sources(self) -> object:
        picked = self.kv.links  # compared by its id, as it holds arrays, and kept so that the id is not used again
        return self._graph_sources(), self._state.passes, id(picked), picked

    def _believed_graph(self) -> Graph:
        method = self._method()
        return method.believed_graph(self._state, self._graph(method))

    def _nodes(self, keys: Keys) -> list[int]:
        """Return the node of each key. It is the key's row, unless the user has sorted the vectors or added to them."""
        keys = self.kv.as_keys(keys)
        rows = self.kv.rows_of(keys).tolist()
        nodes = self._state.required_links().nodes
        if all(nodes[row : row + 1] == [key] for row, key in zip(rows, keys, strict=True)):
            return rows
        node_of = self._cached("node_of", nodes, lambda: {key: node for node, key in enumerate(nodes)})
        for key in keys:
            if key not in node_of:
                raise UnknownKeyError(key, nodes)
        return [node_of[key] for key in keys]

    def _start(self, relations: Relations) -> None:
        """Find out what the pairs are, choose the arguments that were left open, and start every vector."""
        arguments = self._given_arguments()
        if arguments.directed is None and not method_class(arguments.method).detects_kind:
            arguments.directed = relations.claim is not Claim.NETWORK
        open_names = [name for name in _CHOSEN_ARGUMENTS if getattr(arguments, name) is None]
        decision = decide(relations, arguments.directed)
        arguments.directed = decision.directed
        method = method_for(arguments)
        settings = method.settings
        links = _own_copy(decision.relations)
        if not len(links):  # the choices wait for the first pairs
            no_points = np.zeros((0, settings.size), settings.dtype)
            self._state = State(from_arrays([], no_points, self.geometry), Relations([], []))
            return

        if decision.turned and not self.turned:
            warnings.warn(summary.turning_message(decision.relations), stacklevel=3)
        graph = self._graph(method, links)
        summary.report(links, graph)
        with explaining_memory(len(graph), self.size):
            points = method.first_points(graph).astype(settings.dtype, copy=False)
        kv = from_arrays(links.nodes, points, self.geometry)
        self._state = State(kv, links, frozen=np.zeros(len(graph), bool))
        self._state.mark_links(graph)
        self._take_counts(links)
        self._take_names(links)

        # Users can read back what was chosen.
        for name in _CHOSEN_ARGUMENTS:
            setattr(self, name, getattr(settings, name))
        self._chosen = {name: getattr(settings, name) for name in open_names}
        self._source_claim = relations.claim.value
        self.turned = decision.turned

    def _given_arguments(self) -> SimpleNamespace:
        """Return the attributes, with None for those that the model chose and the user has not changed since."""
        arguments = SimpleNamespace(**vars(self))
        for name, value in self._chosen.items():
            if getattr(self, name) == value:
                setattr(arguments, name, None)
        return arguments

    def _grow(self, links: Relations, method: GraphMethod[MethodsGraph]) -> None:
        """Take links whose first nodes are the old ones, which keep their vectors."""
        added_pairs = links.pairs[len(self._state.required_links()) :]
        if np.isin(added_pairs[:, 0], np.flatnonzero(self._state.frozen)).any():
            growth.refuse_links_of_frozen(self._state, self._graph(method), self._graph(method, links), method)
        graph = self._graph(method, links)
        summary.report(links, graph)
        self._state = growth.grown(self._state, links, graph, method)
        self._take_counts(links)
        self._take_names(links)

    def _take_counts(self, links: Relations) -> None:
        counts = np.zeros(len(self.kv), np.int64)
        counts[self._state.rows()] = np.bincount(links.pairs.ravel(), minlength=len(links.nodes))
        self.kv.expandos["count"] = counts

    def _take_names(self, links: Relations) -> None:
        """Add the links' labels and other names to those of the vectors. Both then share one copy."""
        for key in self.kv.labels.keys() & links.labels.keys():
            if self.kv.labels[key] != links.labels[key]:
                links.former_labels[key] = (*self.kv.former_labels.get(key, ()), self.kv.labels[key])
        for table in NAME_TABLES:
            names = getattr(self.kv, table)
            names.update(getattr(links, table))
            setattr(links, table, names)

    def _run_training(
        self, method: GraphMethod[MethodsGraph], epochs: int, callbacks: Callbacks | None, is_checked: bool
    ) -> None:
        state = self._state
        graph = self._graph(method)
        with contextlib.ExitStack() as surroundings:
            surroundings.enter_context(explaining_memory(len(self.kv), self.size))
            if is_checked and state.frozen.any():
                surroundings.enter_context(growth.keeping_the_fit(state, graph, method))
            read_alpha = self._alpha_reader(lambda: self._method().settings)
            progress = surroundings.enter_context(self._reporting(callbacks))
            method.train(state, graph, epochs, progress, read_alpha)
        self.kv.fit_calibration()  # now, before the user can change the vectors
        if not is_checked:
            return
        if state.frozen.mean() <= _MOSTLY_FROZEN:
            state.trained_fit = {}
            state.relinked = np.zeros(0, bool)
        warning = method.training_warning(state, graph)
        if warning:
            warnings.warn(warning, stacklevel=3)

    def _update(self, links: Relations, match: Match, retrain: bool) -> Changes:
        with self._lock:
            method = self._checked_method()
            update = Update(self._state, links, match, method, functools.partial(self._graph, method))
            with explaining_memory(len(links.nodes), self.size):
                outcome = update.run(flag("retrain", retrain))
            # Whoever holds `kv` sees the update, as with `train`. It is one statement, which Ctrl-C cannot divide.
            state = outcome.state
            state.kv, self.kv.__dict__, self._state = self.kv, dict(vars(state.kv)), state
        return outcome.changes

    def _link_judge(self) -> LinkJudge:
        graph = self.training_graph()
        believed = graph
        if graph.is_noisy:
            believed = self._cached("believed graph", self._belief_sources(), self._believed_graph)
        return LinkJudge(believed, graph.given, self._state)

    def _edge_finder(self) -> EdgeFinder:
        if not self._method().is_trained(self._state):
            raise ValueError("the model is not trained, so it cannot suggest links; call train first")
        return EdgeFinder(self.training_graph(), self._state.points(), self.kv.space)

    def _with_keys(self, links: ScoredLinks) -> list[tuple[Key, Key, float]]:
        keys = self._state.nodes
        return [(keys[child], keys[parent], float(score)) for child, parent, score in zip(*links, strict=True)]

    def _complete_earlier_state(self) -> None:
        complete_state(self._state, self)

    @classmethod
    def _from_gensim(cls, saved: object, /) -> "PoincareModel | None":
        from gensim.models import poincare

        if not isinstance(saved, poincare.PoincareModel):
            return None
        model = cls(
            Relations(list(saved.kv.index_to_key), np.array(saved.all_relations)),
            size=saved.size,
            alpha=saved.train_alpha,
            negative=saved.negative,
            workers=saved.workers,
            epsilon=saved.epsilon,
            burn_in=saved.burn_in,
            burn_in_alpha=saved.burn_in_alpha,
            init_range=saved.init_range,
            dtype=saved.dtype,
            seed=saved.seed,
        )
        model.kv = as_vectors(saved.kv)
        model.dtype = model.kv.vectors.dtype.type
        model._state.burnt_in = True
        model.train(epochs=0)  # which fits the probabilities
        model.regularization_coeff = saved.regularization_coeff
        return model


def _own_copy(relations: Relations) -> Relations:
    """Return the relations in arrays that the user does not hold."""
    return joined(relations)


def _checksums(links: Relations) -> list[int | None]:
    """Users can write to the arrays of `train_data`, so a kept graph is matched by their content."""
    arrays = (links.pairs, links.weights, links.lengths)
    return [None if array is None else zlib.crc32(np.ascontiguousarray(array).data) for array in arrays]
