"""The ranker: what it learns, its calibration, and what it saves."""

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from gensim_hyperbolic.placing.network import Examples, Network, mean_network
from gensim_hyperbolic.placing.ranker import fit_ranker


def noise(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def examples_of(features, parents):
    is_parent = np.eye(features.shape[1], dtype=bool)[parents]
    return Examples(features, np.ones_like(is_parent), is_parent)


@pytest.mark.filterwarnings("error::UserWarning")  # such as scikit-learn's about convergence
def test_it_learns_a_rule_that_no_linear_model_can_and_knows_how_often_it_holds():
    def draw(seed):
        features = noise((1000, 6, 3), seed)
        luck = np.random.default_rng(seed + 10).gumbel(size=(1000, 6))
        return examples_of(features, (4 * np.abs(features[:, :, 0]) + luck).argmax(axis=1))

    new = draw(1)
    probabilities = fit_ranker(draw(0)).probabilities(new.features, new.is_allowed)
    accuracy = np.mean(probabilities.argmax(axis=1) == new.is_parent.argmax(axis=1))
    assert accuracy > 0.6
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)


def test_features_of_pure_noise_give_no_confidence():
    """The networks learn these examples by heart, so only calibration on held-out ones can pass."""
    known, new = noise((2, 120, 5, 60))
    examples = examples_of(known, np.random.default_rng(1).integers(5, size=120))
    probabilities = fit_ranker(examples).probabilities(new, examples.is_allowed)
    assert probabilities.max(axis=1).mean() == pytest.approx(0.2, abs=0.1)


@pytest.mark.parametrize("parent_count", [0, 1, 2, 3])
def test_candidates_that_are_hardly_ever_right_get_low_probabilities(parent_count, hasty):
    features = noise((40, 5, 3))
    is_allowed = np.ones((40, 5), bool)
    is_parent = np.zeros((40, 5), bool)
    is_parent[:parent_count, 0] = True
    ranker = fit_ranker(Examples(features, is_allowed, is_parent))
    assert ranker.probabilities(noise((40, 5, 3), seed=1), is_allowed).max(axis=1).mean() < 0.1


def test_a_lone_candidate_that_is_always_right_is_believed():
    examples = examples_of(noise((20, 5, 3)), np.zeros(20, int))
    ranker = fit_ranker(examples._replace(is_allowed=examples.is_parent))
    probabilities = ranker.probabilities(examples.features, examples.is_parent)
    assert probabilities[:, 0].min() > 0.9
    assert not probabilities[:, 1:].any()


def test_the_mean_network_gives_the_mean_score():
    networks = [Network(noise(3, seed), noise((3, 4), seed), noise(4, seed), noise(4, seed + 5)) for seed in range(3)]
    features = noise((2, 5, 3))
    expected = np.mean([network.scores(features) for network in networks], axis=0)
    assert mean_network(networks).scores(features) == pytest.approx(expected, abs=1e-5)


@pytest.mark.filterwarnings("ignore:Training interrupted")
def test_ctrl_c_stops_a_fit_though_scikit_learn_catches_it(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fit_ranker(examples_of(noise((20, 5, 3)), np.zeros(20, int)))


def test_a_saved_placer_holds_nothing_of_scikit_learn(full, tmp_path):
    full.save(tmp_path / "placer")
    assert b"sklearn" not in (tmp_path / "placer").read_bytes()
