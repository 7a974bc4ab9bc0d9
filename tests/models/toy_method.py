"""A whole method in one file, which shows that the seam for methods is enough. conftest.py registers it."""

import numpy as np

from gensim_hyperbolic.methods.ranking import RankingMethod
from gensim_hyperbolic.training.arguments import Defaults
from gensim_hyperbolic.training.loop import Trainer

LINK_LENGTH = 1.0


class ToyMethod(RankingMethod):
    """Springs: each node moves until its parents are `LINK_LENGTH` away."""

    @staticmethod
    def defaults(size, space, directed):
        return Defaults(negative=1, epsilon=1e-5, burn_in=0, init="random")

    def default_epochs(self, graph):
        return 10

    def trainer(self, state, graph):
        return SpringTrainer(state, graph, self.settings)


class SpringTrainer(Trainer):
    workers = 1

    def __init__(self, state, graph, settings):
        self.state = state
        self.settings = settings
        self.links = graph.direct_links
        self.points = state.kv.vectors[state.rows()].astype(np.float64)

    def epoch(self, pool, alpha, start, stop):
        space = self.settings.space
        children = self.points[self.links.sources]
        parents = self.points[self.links.targets]
        stretches = space.distances(children, parents) - LINK_LENGTH
        forces = np.zeros_like(self.points)
        np.add.at(forces, self.links.sources, stretches[:, None] * space.directions(children, parents))
        np.add.at(forces, self.links.targets, stretches[:, None] * space.directions(parents, children))
        degrees = self.links.lengths + np.bincount(self.links.targets, minlength=len(forces))
        steps = alpha * forces / np.maximum(1, degrees)[:, None]
        self.points = space.expmap(self.points, steps, self.settings.max_norm)
        self.points[self.state.frozen] = self.state.kv.vectors[self.state.rows()[self.state.frozen]]
        return float(np.mean(stretches**2))

    def write_back(self):
        self.state.kv.writable_vectors()[self.state.rows()] = self.points
