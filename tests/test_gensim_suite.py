"""gensim's own tests of its Poincaré module, pointed at our classes."""

import pytest
from gensim.test import test_poincare as suite

import gensim_hyperbolic

OF_PRIVATE_METHODS = (
    "test_negatives",
    "test_no_duplicates_and_positives_in_negative_sample",
    "test_handle_duplicates",
    "test_wrong_gradients_raises_assertion",
)
EXPECTS_A_FAILURE = "test_error_if_negative_more_than_population"


@pytest.fixture(autouse=True)
def our_classes(monkeypatch, tmp_path):
    for name in ("PoincareModel", "PoincareKeyedVectors", "PoincareRelations"):
        monkeypatch.setattr(suite, name, getattr(gensim_hyperbolic, name))
    monkeypatch.setattr(suite, "get_testfile", lambda: str(tmp_path / "model"))


TestData, TestVectors = suite.TestPoincareData, suite.TestPoincareKeyedVectors
TestModel = type("TestModel", (suite.TestPoincareModel,), dict.fromkeys([*OF_PRIVATE_METHODS, EXPECTS_A_FAILURE]))
