import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from gensim_hyperbolic import PoincareModel, plot
from gensim_hyperbolic.keyedvectors import from_arrays
from gensim_hyperbolic.plot.scene import Scene
from gensim_hyperbolic.plot.tsne_map import _neighbour_graph, _return_outliers

from .looking import caption, dots, drawn, label_places, overlaps


def test_dogs_lie_next_to_dogs(mammals):
    ax = drawn(plot.tsne, PoincareModel(mammals, size=25).train(), highlight="dog.n.01")
    dogs, others = dots(ax, "#d62728"), dots(ax, "#9aa1ab")
    assert (len(dogs), len(others)) == (190, 992)
    assert np.mean(KDTree(dogs).query(dogs, 2)[0][:, 1] < KDTree(others).query(dogs)[0]) >= 0.9
    assert "dog.n.01" in label_places(ax)
    assert overlaps(ax) == 0
    assert "hyperbolic distances" in caption(ax)


def test_the_neighbour_graph_is_sparse_and_holds_hyperbolic_distances(mammal_model):
    kv = mammal_model.kv
    graph = _neighbour_graph(Scene.from_vectors(kv, None, True), 5)
    assert graph.nnz == 6 * len(kv)
    expected = [distance for _, distance in kv.most_similar("dog.n.01", 5)]
    assert graph[kv.get_index("dog.n.01")].data == pytest.approx([0, *expected])


def test_a_node_flung_off_the_map_returns_to_its_neighbours():
    places = np.random.default_rng(0).uniform(-1, 1, (1000, 2))
    expected = np.vstack([np.median(places[1:4], axis=0), places[1:]])
    places[0] = 40
    _return_outliers(places, (np.arange(1000)[:, None] + [1, 2, 3]) % 1000)
    assert (places == expected).all()


def test_euclidean_vectors_are_mapped_by_their_own_distances():
    kv = from_arrays(range(60), np.repeat([[5.0, 0], [9, 9]], 30, axis=0), "euclidean")
    ax = plot.tsne(kv, ax=Figure())
    assert "Euclidean distances" in caption(ax)
    nearest = KDTree(dots(ax)).query(dots(ax), 2)[1][:, 1]
    assert ((nearest < 30) == (np.arange(60) < 30)).all()


def test_a_seed_gives_one_map(ring_model):
    first, again, other = (dots(drawn(plot.tsne, ring_model, directed=False, seed=seed)) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_bad_input_is_refused(ring_model, monkeypatch):
    with pytest.raises(ValueError, match="at least 4 nodes"):
        plot.tsne(ring_model.kv, [(0, 1)], ax=Figure())
    with pytest.raises(ValueError, match="perplexity"):
        plot.tsne(ring_model.kv, perplexity=0, ax=Figure())
    monkeypatch.setitem(sys.modules, "sklearn.manifold", None)
    with pytest.raises(ImportError, match="plot extra"):
        plot.tsne(ring_model.kv, ax=Figure())
