import pytest

from gensim_hyperbolic import PoincareModel, TextPlacer

from . import shop


@pytest.fixture(scope="session")
def plain():
    """It has only keys to go by. Shared between tests, as is `full`: change neither."""
    return TextPlacer(PoincareModel(shop.PAIRS, size=5).train())


@pytest.fixture(scope="session")
def full():
    return TextPlacer(shop.labelled_model(), encoder=shop.encoder)


@pytest.fixture
def hasty(monkeypatch):
    """Shorter training, for the tests that must fit a placer of their own."""
    monkeypatch.setattr("gensim_hyperbolic.placing.network._STEPS", 20)
