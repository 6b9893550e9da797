"""A Levenberg-Marquardt epoch beside pyrenn, and the regressions and MLP beside scikit-learn."""

import io
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import (
    BayesianRidge,
    LinearRegression,
    LogisticRegression,
    LogisticRegressionCV,
)
from sklearn.neural_network import MLPRegressor

from benchmarks.datasets import TrainTest, datasets, simulated
from benchmarks.harness import Row, Timing, best_time, held_out_auroc, measure, print_table
from wardlight.core.arrays import Floats
from wardlight.core.models.linear import LinearModel
from wardlight.core.models.logistic import PenalisedLogistic
from wardlight.core.models.mlp import PerceptronRegressor
from wardlight.core.models.network.loss import NetworkLoss, layers, nguyen_widrow
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.optimisers.marquardt import levenberg_marquardt
from wardlight.core.models.optimisers.steps import follow

# So few epochs that neither side has fitted every row and stopped.
LM_ROWS, LM_UNITS, LM_EPOCHS = 72, 20, 4
FIXED_PENALTY = "Logistic, penalty 1"


def our_lm(X: Floats, target: Floats, start: Floats) -> tuple[int, Floats]:
    loss = NetworkLoss(np.column_stack([X, np.ones(len(X))]), target, LM_UNITS)
    run = follow(levenberg_marquardt(loss, start), LM_EPOCHS)
    return run.steps, run.last.weights


def pyrenn_lm(X: Floats, target: Floats, start: Floats) -> tuple[int, Floats]:
    """From the same weights and damping. pyrenn stores the hidden layer by input, not by unit."""
    import pyrenn

    order = np.arange(len(start))
    hidden = layers(order, LM_UNITS)[0]
    order = np.concatenate([hidden.T.ravel(), order[hidden.size :]])
    net = pyrenn.CreateNN([X.shape[1], LM_UNITS, 1]) | {"w": start[order]}
    with redirect_stdout(io.StringIO()):
        net = pyrenn.train_LM(X.T, target, net, k_max=LM_EPOCHS, dampfac=1e-3)
    return len(net["ErrorHistory"]), net["w"][np.argsort(order)]


def lm_epoch() -> Row:
    data = simulated(LM_ROWS)
    # pyrenn divides each input by its largest size, which this makes a no-op.
    sizes = np.abs(data.X).max(axis=0)
    start = nguyen_widrow(len(sizes), LM_UNITS, np.random.default_rng(0))
    timings = []
    for train in (our_lm, pyrenn_lm):
        seconds, (epochs, weights) = best_time(
            partial(train, data.X / sizes, 2 * data.y - 1, start)
        )
        hidden, output, bias = layers(weights, LM_UNITS)
        network = NetworkPredictor(hidden[:, :-1], hidden[:, -1], output, bias)
        auroc = held_out_auroc(data, network.decision_function(data.X_test / sizes))
        timings.append(Timing(seconds / epochs, auroc))
    return Row(f"LM epoch, {LM_UNITS} hidden units", data.label, "pyrenn", *timings, 30)


def scores(estimator: Any, data: TrainTest) -> Floats:
    estimator.fit(data.X, data.y)
    return getattr(estimator, "decision_function", estimator.predict)(data.X_test)


def pairs() -> Iterator[tuple[str, Any, Any]]:
    yield FIXED_PENALTY, PenalisedLogistic(1.0), LogisticRegression(max_iter=1000)
    tuned = LogisticRegressionCV(
        l1_ratios=(0,), scoring="neg_log_loss", max_iter=1000, use_legacy_attributes=False
    )
    yield "Logistic, penalty from the data", PenalisedLogistic(), tuned
    yield "Least squares", LinearModel("lls"), LinearRegression()
    yield "Ridge, penalty from the data", LinearModel("ridge"), BayesianRidge()
    network = MLPRegressor(
        hidden_layer_sizes=(10,),
        activation="tanh",
        learning_rate_init=0.01,
        max_iter=1000,
        early_stopping=True,
        validation_fraction=0.15,
        n_iter_no_change=20,
        random_state=0,
    )
    yield "MLP by Adam", PerceptronRegressor("adam", learning_rate=0.01), network


def rows() -> Iterator[Row]:
    yield lm_epoch()
    cohorts = list(datasets(most_rows=50_000))
    for task, ours, peer in pairs():
        for data in cohorts:
            mine, theirs = (measure(partial(scores, side), data) for side in (ours, peer))
            target = 2 if task == FIXED_PENALTY and len(data.y) >= 10_000 else None
            yield Row(task, data.label, f"scikit-learn {type(peer).__name__}", mine, theirs, target)


def main() -> None:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        print_table("Networks and linear models", rows())


if __name__ == "__main__":
    main()
