import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_iris, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale

from wardlight.core.models.base import TrainingData
from wardlight.core.models.multinomial import Multinomial


def trained(X, y, penalty=None):
    return Multinomial(penalty).train(TrainingData(X, np.eye(y.max() + 1)[y], np.arange(len(y))))


@pytest.mark.parametrize("penalty", [0.03, 1.0, 100.0])
@pytest.mark.parametrize("rows", [slice(None), slice(None, None, 18)], ids=["tall", "wide"])
@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_it_is_scikit_learns_model(load, rows, penalty):
    X, y = load(return_X_y=True)
    X, y = scale(X)[rows] + 1, y[rows]
    peer = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-12).fit(X, y)
    scores = trained(X, y, penalty)[0].decision_function(X)
    assert softmax(scores, axis=1) == pytest.approx(peer.predict_proba(X), abs=1e-4)


@pytest.mark.parametrize("signal", [0.0, 0.15, 0.8])
def test_the_automatic_penalty_is_nearly_the_best_for_new_patients(signal):
    random = np.random.default_rng(0)
    X = random.normal(size=(5300, 20))
    y = (X @ random.normal(0, signal, (20, 4)) + random.gumbel(size=(5300, 4))).argmax(axis=1)

    def loss(penalty):
        scores = trained(X[:300], y[:300], penalty)[0].decision_function(X[300:])
        return log_loss(y[300:], softmax(scores, axis=1))

    assert loss(None) < 1.02 * min(map(loss, [0.1, 1, 3, 10, 30, 100, 1e4]))


def test_constant_inputs_give_each_class_its_share():
    y = np.repeat([0, 1, 2], [10, 20, 70])
    scores = trained(np.ones((100, 2)), y)[0].decision_function(np.ones((1, 2)))
    assert softmax(scores, axis=1)[0] == pytest.approx([0.1, 0.2, 0.7])
