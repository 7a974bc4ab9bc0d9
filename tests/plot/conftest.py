import numpy as np
import pytest

from gensim_hyperbolic import PoincareModel
from gensim_hyperbolic.keyedvectors import from_arrays

AWKWARD_NAMES = ["</script><b>", "$5 & $10", "$\\frac{", "_private", "café", "Ελλάδα", "<!--<script>", "${title}"]


@pytest.fixture(scope="session")
def plane_model(mammals):
    return PoincareModel(mammals, size=2).train()


@pytest.fixture(scope="session")
def awkward_model():
    return PoincareModel([(name, "<i>root</i>") for name in AWKWARD_NAMES], size=2).train()


@pytest.fixture(scope="session")
def ring_model():
    """An undirected network in which each node has four neighbours."""
    edges = [(node, (node + step) % 30) for node in range(30) for step in (1, 2)]
    return PoincareModel(edges, size=5, directed=False).train()


@pytest.fixture(scope="session")
def grid_vectors():
    """Forty points that lie well apart, with the keys n0 to n39."""
    points = [(column / 8 - 0.45, row / 8 - 0.25) for row in range(5) for column in range(8)]
    kv = from_arrays([f"n{number}" for number in range(40)], np.array(points))
    kv.labels = {"n0": "Seizure", "n1": "Ataxia", "n2": "Twin", "n3": "Twin", "n4": "Severity"}
    kv.alt_ids = {"n1": ("old1",)}
    return kv


@pytest.fixture(scope="session")
def diamond_model():
    """The limbs have 7 nodes, of which 6 have their deepest parent among the bones."""
    pairs = [("bones", "all"), ("limbs", "all"), ("long bones", "bones"), ("arm", "long bones"), ("arm", "limbs")]
    pairs += [(f"finger {number}", "arm") for number in range(5)]
    pairs += [(f"{organ} {number}", organ) for organ in ("eye", "ear", "skin") for number in range(8)]
    pairs += [(organ, "all") for organ in ("eye", "ear", "skin")]
    return PoincareModel(pairs, size=2).train(5)
