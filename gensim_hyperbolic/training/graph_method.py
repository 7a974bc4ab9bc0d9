"""All that the rest of the package asks of a method for graphs. No caller asks which method it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Generic, TypeVar

from ..core.aliases import BoolArray, FloatArray, IntArray
from ..core.graph import Graph, build_graph
from ..core.relations import Relations
from ..core.search import NO_ROW
from ..core.spaces import Space
from ..keyedvectors.calibration import Calibration
from .arguments import Defaults, Settings
from .loop import Trainer, run_epochs
from .progress import Progress
from .state import State

MethodsGraph = TypeVar("MethodsGraph", bound=Graph)  # a method may keep more than `Graph` does
Score = TypeVar("Score", float, FloatArray)


@dataclass(frozen=True)
class Comparison:
    """How each node of a new release stands to the old release."""

    is_moved: BoolArray  # it has other direct parents or neighbours
    is_kept: BoolArray  # its vector stays, bit for bit
    is_placed: BoolArray  # its vector is at least a good start


@dataclass(frozen=True)
class Leaf:
    """A node without children, whose point is wanted."""

    parents: IntArray  # in a network, its neighbours
    row: int = NO_ROW  # where the vectors hold its outdated point, if they have one


@dataclass(frozen=True)
class FitMeasure:
    """One of the things that a method's `score_nodes` measures."""

    name: str  # in saved files
    title: str  # in messages
    best: float  # the score of a node that fits perfectly
    tolerance: float  # by which an update may leave the mean of all nodes worse than a full training does
    local_tolerance: float  # and the mean of the nodes that it touched
    spare_nodes: int = 0  # that may score 1 worse than that allows, in any group
    is_local_to_kept: bool = True  # whether touched nodes that kept their vectors are judged apart, like the others

    def error(self, score: Score) -> Score:
        return abs(score - self.best)


NodeScores = dict[FitMeasure, FloatArray]  # a score for each of some nodes, or NaN where it has none


class GraphMethod(ABC, Generic[MethodsGraph]):
    """A way to embed graphs, with one call's settings. It holds no state.

    A node is a position in `Relations.nodes`. `methods.ranking.RankingMethod` implements most of this class for any
    method that puts a node's ancestors nearest.
    """

    scored_nodes: ClassVar[int]  # the size of a sample for `score_nodes`
    detects_kind: ClassVar[bool] = True  # or else the pairs are taken to have the child first, whatever their shape
    depends_on_timing: ClassVar[bool] = True  # whether several workers give other vectors in each run

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    # Training

    @staticmethod
    @abstractmethod
    def defaults(size: int, space: Space, directed: bool) -> Defaults:
        """Return the arguments for a user who gives none."""

    @abstractmethod
    def build_graph(self, links: Relations) -> MethodsGraph:
        """Work out what the method needs to know of the links."""

    @abstractmethod
    def first_points(self, graph: MethodsGraph) -> FloatArray:
        """Return a start for every node."""

    @abstractmethod
    def added_points(self, graph: MethodsGraph, points: FloatArray, is_placed: BoolArray) -> FloatArray:
        """Return a start for each node that is not yet placed, among the `points` of those that are."""

    @abstractmethod
    def default_epochs(self, graph: MethodsGraph) -> int:
        """Return the epochs of a full training."""

    @abstractmethod
    def trainer(self, state: State, graph: MethodsGraph) -> Trainer:
        """Return a trainer that moves the nodes which are not frozen."""

    def train(
        self,
        state: State,
        graph: MethodsGraph,
        epochs: int,
        progress: Progress | None = None,
        read_alpha: Callable[[], float] | None = None,
    ) -> None:
        """Run the trainer. `read_alpha` gives the learning rate of each epoch, if callbacks may change it."""
        self.mark_rows(state, graph)
        run_epochs(
            partial(self.trainer, state, graph),
            epochs,
            read_alpha or (lambda: self.settings.alpha),
            progress,
            after_write_back=partial(self.calibrate_later, state, graph),
        )

    def mark_rows(self, state: State, graph: MethodsGraph) -> None:
        """Tell the vectors what their queries must know of each node, beside its point."""
        state.mark_links(graph)
        state.mark_sides(graph.sides)

    # Judging the vectors

    @abstractmethod
    def calibrate(self, state: State, graph: MethodsGraph) -> Calibration | None:
        """Fit the probabilities of `is_a`, or return None if the vectors cannot tell them."""

    def calibrate_later(self, state: State, graph: MethodsGraph) -> None:
        """Have the probabilities fitted again when they are next needed."""
        state.kv.calibration = partial(self.calibrate, state, graph)

    def believed_graph(self, state: State, graph: MethodsGraph) -> Graph:
        """Return the links that the model takes to be true, with their closure even if the method does without."""
        if self.settings.closure and graph.is_hierarchy and not graph.is_closed:
            return build_graph(state.required_links(), limit=self.settings.closure_limit)
        return graph

    @abstractmethod
    def score_nodes(self, state: State, graph: MethodsGraph, nodes: IntArray) -> NodeScores:
        """Return how well each of these nodes fits."""

    def training_warning(self, state: State, graph: MethodsGraph) -> str | None:
        """Return what is wrong with the vectors after a full training, if anything."""
        return None

    def update_fault(self, state: State, graph: MethodsGraph) -> str | None:
        """Return what is wrong with the vectors after an update that a sample of scores could miss, if anything."""
        return None

    # Updating

    def check_updatable(self) -> None:
        """Raise `ValueError` if the method cannot change some nodes and keep the rest."""

    @abstractmethod
    def is_trained(self, state: State) -> bool:
        """Return whether the vectors are worth keeping in an update."""

    @abstractmethod
    def compare(self, before: MethodsGraph, after: MethodsGraph, old_of: IntArray) -> Comparison:
        """Compare two releases. `old_of` has the old number of each node of the new one, or -1."""

    @abstractmethod
    def place_changed(self, state: State, graph: MethodsGraph, comparison: Comparison) -> BoolArray:
        """Write a start for the nodes of an update that need one, and flag the nodes that training must not move."""

    def update_epochs(self, graph: MethodsGraph, free_count: int) -> int:
        """Return the epochs in which this many nodes settle among frozen ones."""
        return self.default_epochs(graph)

    def has_local_leaves(self, state: State) -> bool:
        """Return whether a leaf's ancestors, and the points near it, are all that decide where it goes."""
        return False

    @abstractmethod
    def infer_row(self, state: State, graph: MethodsGraph, leaf: Leaf, epochs: int | None = None) -> FloatArray:
        """Return the point that a leaf should get. The state does not change.

        By default the method picks the epochs.
        """
