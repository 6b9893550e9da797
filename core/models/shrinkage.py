"""What the penalised regressions share: the bounds on a penalty, and the fitting of wide tables."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.penalised_likelihood import PenalisedLikelihood
from wardlight.core.models.row_blocks import row_blocks

Likelihood = TypeVar("Likelihood", bound=PenalisedLikelihood)

PENALTIES = (0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 1e4, 1e5)
# Stands for a penalty of 0. It moves no weight that the rows settle, and keeps the others finite.
NO_PENALTY = 1e-6
_SEPARATED = (
    "With no penalty, some predictors separate the outcomes completely. Their ratios have no "
    "finite value, and some risks are too near 0% or 100%. Set the penalty to auto."
)
# Bounds on the prior SD of the score, between which an automatic penalty is sought.
_WIDEST_PRIOR = 5.0  # per SD of one typical input; keeps separable classes finite
_NARROWEST_PRIOR = 0.1  # of all the inputs together; keeps patients ranked on pure noise


def fit_penalised(
    likelihood_of: Callable[[Floats, Floats], Likelihood],
    X: Floats,
    target: Floats,
    penalty: float | None,
) -> tuple[Likelihood, LinearPredictor, TrainingDiagnostics]:
    """With no `penalty`, it takes the one that the evidence favours."""
    inputs, restore = row_span(X)
    likelihood = likelihood_of(inputs, target)
    notes: tuple[str, ...] = ()
    if penalty is None:
        penalty, notes = choose_penalty(likelihood.best_penalty, X)
    notes += settle(likelihood.minimise, lambda: inputs @ likelihood.weights, penalty)
    predictor = restore(likelihood.weights, likelihood.bias)
    diagnostics = TrainingDiagnostics(
        facts={
            "Penalty": penalty,
            "Weights": len(predictor.weights),
            "Effective weights": likelihood.effective_weights(penalty or NO_PENALTY),
        },
        stopped="Newton's method converged.",
        curves={"Training log loss": tuple(likelihood.losses)},
        step_name="Newton step",
        notes=notes,
    )
    return likelihood, predictor, diagnostics


def settle(
    minimise: Callable[[float], None], scores: Callable[[], Floats], penalty: float
) -> tuple[str, ...]:
    """The final fit, with a note on separation: only then do scores grow as a penalty fades."""
    if penalty:
        minimise(penalty)
        return ()
    minimise(100 * NO_PENALTY)
    before = scores()
    minimise(NO_PENALTY)
    return (_SEPARATED,) * bool(np.ptp(scores() - before) > 1)


def row_span(X: Floats) -> tuple[Floats, Callable[[Floats, float], LinearPredictor]]:
    """The inputs to fit, and the way from their weights and bias to a line through `X`.

    Penalised weights lie in the span of the rows, so a wide table is fitted there.
    """
    if X.shape[1] <= len(X):
        return X, lambda weights, bias: LinearPredictor(weights, float(bias))
    means = X.mean(axis=0)
    centred = X - means
    squares, axes = np.linalg.eigh(centred @ centred.T)
    lengths = np.sqrt(np.maximum(squares, 1e-14 * squares[-1] + 1e-300))
    axes[:, squares < 1e-13 * squares[-1]] = 0

    def restore(weights: Floats, bias: float) -> LinearPredictor:
        weights = (axes @ (weights / lengths)) @ centred
        return LinearPredictor(weights, float(bias - means.dot(weights)))

    return axes * lengths, restore


def choose_penalty(
    best_penalty: Callable[[float, float, float], float], X: Floats
) -> tuple[float, tuple[str, ...]]:
    """With a note if it is at a bound. `best_penalty` takes the lowest, a start and the highest."""
    variance = _total_variance(X)
    lowest = variance / X.shape[1] / _WIDEST_PRIOR**2
    highest = variance / _NARROWEST_PRIOR**2
    penalty = best_penalty(lowest, variance / 4, highest)
    if penalty == lowest:
        return penalty, (
            "The predictors separate the outcomes almost perfectly, so the penalty is at its "
            "lower bound. Check that none of them gives the outcome away.",
        )
    if penalty == highest:
        return penalty, (
            "The predictors show little or no signal, so the penalty is at its upper bound and "
            "every risk is close to the event rate.",
        )
    return penalty, ()


def _total_variance(X: Floats) -> float:
    means = X.mean(axis=0)
    squares = sum(np.square(X[rows] - means).sum() for rows in row_blocks(*X.shape))
    # Constant columns leave only the rounding of their means.
    return float(squares / len(X)) if squares > 1e-24 * len(X) * means.dot(means) else 1.0
