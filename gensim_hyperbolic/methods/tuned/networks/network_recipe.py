"""The numbers for a network. benchmarks/ablation.py tells their worth."""

from dataclasses import dataclass, replace

from ....core.graph import Graph
from ....training.arguments import Settings


@dataclass(frozen=True)
class NetworkRecipe:
    """The numbers of one run. cython_src/network_loss.pxi defines the loss, and `likely_edges` the votes."""

    # The start
    averagings: int = 50  # a network with many shortcuts shows its communities only slowly
    averaged_columns: int = 64  # more hold little of the shape, and training fills them
    first_radius: float = 3.0  # about where most nodes end; nearer the centre, the first turns are too wild

    # The schedule and the steps
    epochs: int = 24  # half as many do nearly as well, except in a large network full of cliques
    passes: int = 12  # in each epoch
    angular_rate: float = 25.0  # times alpha; nodes must cross the ball to reach their neighbours
    radial_rate: float = 1.2  # times alpha
    flat_rate: float = 6.0  # times alpha, for the steps of flat space
    turn_decay: float = 2.0  # turns shrink as this power of the time left, as tight groups need small last steps

    # The loss. Where there are several values, they run from the start of the schedule to its end.
    soft_weight: float = 1.3  # of the term that gives hubs their small radius, and finds links that close no triangle
    soft_negatives: int = 16  # the uniform draws count as so many, however many they are
    sharp_weight: float = 2.0  # of the term that puts the given edges first
    powers: tuple[int, ...] = (1, 2, 4, 8)  # of the sharp scores; a soft start lets groups pass each other
    rank_weight: tuple[float, float] = (0.25, -0.35)  # above 0 it brings far neighbours in, and below 0 gives them up
    degree_power: float = 0.45  # a node's edges together weigh their number ** this, or hubs would outweigh the rest
    triangle_weight: float = 0.0  # an edge weighs 1 + this times the score of its triangles
    likely_weight: float = 5.0  # times the square of a likely edge's score, as the best few are most often real
    sure_score: float = 0.8  # higher scores count as this, or cliques would crowd out the given edges

    # The likely edges
    likely_edges: int = 16  # for each node; later ones are seldom real
    vote_power: float = 0.75  # a neighbour's vote is its degree ** -this; resource allocation's 1 ranks a little worse
    peers: int = 32  # more would add little but popular nodes
    peer_weight: float = 0.25  # of the paths of three steps; more suits proteins, and less suits co-authors

    # What a node meets in one pass
    most_neighbours: int = 24  # so that a hub costs little more than any other node
    hard_negatives: int = 20  # kept by each node, as uniform negatives soon teach nothing


# Where many of all pairs are edges, uniform draws meet a node's own group. The soft term can then order its neighbours,
# and triangles show which are of its community. In a sparse network, both would blur the likely edges.
_DENSE = NetworkRecipe(soft_weight=3.0, soft_negatives=64, triangle_weight=3.0)
_DENSE_SHARE = 0.02  # of all pairs
# No path of two steps joins the two sides. And the nearest negatives of a user are mostly items that they would like,
# so a sharp loss would learn the given edges by heart.
_TWO_SIDED = NetworkRecipe(soft_weight=2.0, sharp_weight=0.3, powers=(1, 2, 4), peer_weight=0.8)

_ROOMY_SIZE = 32  # dimensions in which the averaged start holds most of a network's shape
_AFFORDABLE_EDGES = 1e6  # times the epochs; they take about a second
_FEWEST_EPOCHS = 3  # with two, the given edges are ranked clearly worse


def recipe_for(graph: Graph, settings: Settings) -> NetworkRecipe:
    recipe = _for_shape(graph)
    edge_count = len(graph.given.targets) / 2
    epochs = max(_FEWEST_EPOCHS, round(_AFFORDABLE_EDGES / edge_count))
    has_good_start = settings.init == "layout" and settings.size >= _ROOMY_SIZE and not settings.space.is_flat
    if not has_good_start or epochs >= recipe.epochs:
        return recipe
    # A large network is then only refined, by fewer and shorter steps. Longer ones would blur its communities.
    angular_rate = recipe.angular_rate * (epochs / recipe.epochs) ** 0.75
    return replace(recipe, epochs=epochs, angular_rate=angular_rate, most_neighbours=16, hard_negatives=10)


def _for_shape(graph: Graph) -> NetworkRecipe:
    if graph.sides is not None:
        return _TWO_SIDED
    if len(graph.given.targets) > _DENSE_SHARE * len(graph) ** 2:
        return _DENSE
    return NetworkRecipe()
