import pytest

from gensim_hyperbolic import PoincareModel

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
