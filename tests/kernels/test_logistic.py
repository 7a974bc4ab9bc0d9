import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from gensim_hyperbolic.keyedvectors.calibration import fit

from .. import reference


@given(seed=reference.seeds, spread=st.sampled_from([0.1, 3, 1000]))
def test_loss_gradient_and_hessian(kernels, seed, spread):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(30, 4))
    weights = random.uniform(0, 10, 30)
    coefficients = spread * random.normal(size=4)

    def expected(at):
        return weights @ np.logaddexp(0, -rows @ at)

    loss, gradient, hessian = kernels.logistic_loss(rows, weights, coefficients)
    assert loss == pytest.approx(expected(coefficients))
    np.testing.assert_allclose(gradient, reference.finite_differences(expected, coefficients, 1e-4), atol=1e-4)
    variances = weights * expit(rows @ coefficients) * expit(-rows @ coefficients)
    np.testing.assert_allclose(hessian, rows.T * variances @ rows, atol=1e-12)


@pytest.mark.parametrize("noise", [0, 0.1, 5])
def test_the_fit_is_that_of_scikit_learn_even_if_the_classes_separate(noise):
    linear_model = pytest.importorskip("sklearn.linear_model")
    random = np.random.default_rng(0)
    columns = np.vstack([np.ones(500), random.normal(3, 5, size=(3, 500))])
    is_true = [1, 2, -1, 0] @ columns + noise * random.normal(size=500) > 0
    weights = random.uniform(1, 10, 500)
    peer = linear_model.LogisticRegression(C=1000, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    expected = peer.fit(columns.T, is_true, weights).coef_[0]
    np.testing.assert_allclose(fit(columns, is_true, weights), expected, atol=0.01)
