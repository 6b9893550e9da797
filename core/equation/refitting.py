"""A regression fitted again for the covariance of its weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax, stdtrit

from wardlight.core.arrays import Floats
from wardlight.core.discreet import Discreet
from wardlight.core.equation.uncertainty import Uncertainty
from wardlight.core.follow_up import COMPETING, EVENT
from wardlight.core.models.base import Estimator, TrainingData
from wardlight.core.models.cox import Cox
from wardlight.core.models.linear import LinearModel
from wardlight.core.models.logistic import PenalisedLogistic
from wardlight.core.models.multinomial import Multinomial
from wardlight.core.models.ordinal_likelihood import OrdinalLikelihood
from wardlight.core.models.partial_likelihood import PartialLikelihood
from wardlight.core.models.proportional_odds import ProportionalOdds
from wardlight.core.validation.intervals import Z


@dataclass(frozen=True, eq=False)
class _Fit(Discreet):
    """Its parameters are each sum's weights in turn, and then any intercepts."""

    weights: Floats  # sums × inputs
    information: Floats
    row_gradients: Callable[[], Floats]
    events: float  # that limit how many weights it can bear
    noise: float | None = None  # the variance about a least-squares line


def refit(estimator: Estimator, data: TrainingData, penalty: float) -> tuple[Uncertainty, float]:
    """With the events for each weight. The covariance allows for rows that share a patient."""
    assert data.patients is not None
    fit, spreads = _FITS[type(estimator)](data, penalty), data.X.std(axis=0)
    (sums, width), rows = fit.weights.shape, len(data.X)
    ridge = penalty * (np.arange(len(fit.information)) < sums * width) + 1e-12
    inverse = np.linalg.inv(fit.information + np.diag(ridge))
    whose = np.unique(data.patients, return_inverse=True)[1]
    patients = int(whose.max()) + 1
    free = max(np.linalg.matrix_rank(np.atleast_2d(np.cov(data.X.T)), hermitian=True), 1)
    competes = data.follow_up is not None and bool((data.follow_up.ending == COMPETING).any())
    if is_robust := patients < rows or competes:
        totals = np.zeros((patients, len(inverse)))
        np.add.at(totals, whose, fit.row_gradients())
        influence = totals @ inverse
        covariance = influence.T @ influence * patients / (patients - 1)
        reach = float(stdtrit(patients - 1, 0.975))
    elif fit.noise is None:
        covariance, reach = inverse, Z
    else:
        left = max(rows - free - 1, 1)
        covariance, reach = inverse * fit.noise * rows / left, float(stdtrit(left, 0.975))
    blocks = [(slice(k * width, (k + 1) * width),) * 2 for k in range(sums)]
    found = Uncertainty(
        fit.weights,
        np.array([covariance[block] for block in blocks]),
        np.array([inverse[block] for block in blocks]),
        np.where(spreads > 0, spreads, 1.0),
        reach,
        is_robust,
    )
    return found, min(fit.events, patients) / (free * sums)


def _linear(data: TrainingData, penalty: float) -> _Fit:
    line, _ = LinearModel(penalty=penalty).train(data)
    centred, errors = data.X - data.X.mean(axis=0), data.target - line.decision_function(data.X)
    noise = float(np.square(errors).mean())
    # With a constant spread these intervals are exact, however few the rows.
    return _Fit(
        line.weights[None], centred.T @ centred, lambda: centred * errors[:, None], np.inf, noise
    )


def _logistic(data: TrainingData, penalty: float) -> _Fit:
    line, _ = PenalisedLogistic(penalty).train(data)
    risks = expit(line.decision_function(data.X))[:, None]
    return _against_first(
        data.X, line.weights[None], risks, (data.target > 0).astype(float)[:, None]
    )


def _multinomial(data: TrainingData, penalty: float) -> _Fit:
    joint, _ = Multinomial(penalty).train(data)
    weights = np.array([line.weights for line in joint.lines])
    chances = softmax(joint.decision_function(data.X), axis=1)
    return _against_first(data.X, weights[1:] - weights[0], chances[:, 1:], data.target[:, 1:])


def _against_first(X: Floats, weights: Floats, chances: Floats, happened: Floats) -> _Fit:
    """From the chance of each class but the first."""
    classes = range(len(weights))
    design = np.column_stack([X - X.mean(axis=0), np.ones(len(X))])
    information = np.block(
        [
            [(design.T * (chances[:, a] * ((a == b) - chances[:, b]))) @ design for b in classes]
            for a in classes
        ]
    )
    order = np.argsort(np.tile(np.arange(design.shape[1]) == X.shape[1], len(weights)), stable=True)
    counts = np.append(happened.sum(axis=0), len(X) - happened.sum())
    return _Fit(
        weights,
        information[np.ix_(order, order)],
        lambda: np.hstack([design * each[:, None] for each in (happened - chances).T])[:, order],
        float(len(X) - counts.max()),
    )


def _ordinal(data: TrainingData, penalty: float) -> _Fit:
    fitted = OrdinalLikelihood(data.X, data.target)
    fitted.minimise(penalty)
    events = len(data.X) - np.unique_counts(data.target).counts.max()
    return _Fit(fitted.weights[None], fitted.information, fitted.row_gradients, float(events))


def _cox(data: TrainingData, penalty: float) -> _Fit:
    assert data.follow_up is not None
    fitted = PartialLikelihood(data.X, data.follow_up)
    fitted.minimise(penalty)
    events = float((data.follow_up.ending == EVENT).sum())
    return _Fit(fitted.weights[None], fitted.information, fitted.row_gradients, events)


_FITS: dict[type[Estimator], Callable[[TrainingData, float], _Fit]] = {
    LinearModel: _linear,
    PenalisedLogistic: _logistic,
    Multinomial: _multinomial,
    ProportionalOdds: _ordinal,
    Cox: _cox,
}
REGRESSIONS = tuple(_FITS)
