"""Logistic regression with an L2 penalty."""

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import OutcomeKind
from wardlight.core.models.base import BinaryClassifier, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry, Settings
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.penalised_likelihood import PenalisedLikelihood
from wardlight.core.models.row_blocks import row_blocks

# Bounds on the prior SD of the log-odds, between which an automatic penalty is sought.
_WIDEST_PRIOR = 5.0  # per SD of one typical input; keeps separable classes finite
_NARROWEST_PRIOR = 0.1  # of all the inputs together; keeps patients ranked on pure noise


class PenalisedLogistic(BinaryClassifier):
    """`penalty` is scikit-learn's 1/C. None takes the one with the greatest Laplace evidence."""

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    score_scale = "log_odds"

    def train(self, data: TrainingData) -> tuple[LinearPredictor, TrainingDiagnostics]:
        X, target = data.X, data.target
        means = X.mean(axis=0)
        wide = X.shape[1] > len(X)
        if wide:
            # The penalised weights lie in the span of the rows, so fit them there.
            centred = X - means
            squares, axes = np.linalg.eigh(centred @ centred.T)
            lengths = np.sqrt(np.maximum(squares, 1e-14 * squares[-1] + 1e-300))
            axes[:, squares < 1e-13 * squares[-1]] = 0
        likelihood = PenalisedLikelihood(axes * lengths if wide else X, target)
        penalty = self.penalty
        notes: tuple[str, ...] = ()
        if penalty is None:
            penalty, notes = _choose_penalty(likelihood, _total_variance(X, means), X.shape[1])
        likelihood.minimise(penalty)
        weights, bias = likelihood.weights, likelihood.bias
        if wide:
            weights = (axes @ (weights / lengths)) @ centred
            bias -= means.dot(weights)
        return LinearPredictor(weights, float(bias)), TrainingDiagnostics(
            facts={
                "Penalty": penalty,
                "Weights": len(weights),
                "Effective weights": likelihood.effective_weights(penalty),
            },
            stopped="Newton's method converged.",
            curves={"Training log loss": tuple(likelihood.losses)},
            step_name="Newton step",
            notes=notes,
        )


def _total_variance(X: Floats, means: Floats) -> float:
    squares = sum(np.square(X[rows] - means).sum() for rows in row_blocks(*X.shape))
    # Constant columns leave only the rounding of their means.
    return float(squares / len(X)) if squares > 1e-24 * len(X) * means.dot(means) else 1.0


def _choose_penalty(
    likelihood: PenalisedLikelihood, variance: float, columns: int
) -> tuple[float, tuple[str, ...]]:
    lowest = variance / columns / _WIDEST_PRIOR**2
    highest = variance / _NARROWEST_PRIOR**2
    penalty = likelihood.best_penalty(lowest, variance / 4, highest)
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


def _build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    return (Member(PenalisedLogistic().set_params(**settings)),)


ENTRY = ModelEntry(
    name="logistic",
    title="Logistic regression",
    description="The clinical standard: each finding adds to the log-odds, with weights shrunk "
    "so that small cohorts do not mislead.",
    outcomes=("binary",),
    hyperparameters=(
        Hyperparameter(
            key="penalty",
            label="Penalty",
            help="Higher values shrink the weights more. Auto takes what the training rows favour.",
            default=None,
            steps=(0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 1e4, 1e5),
        ),
    ),
    build=_build,
)
