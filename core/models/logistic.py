"""Logistic regression with an L2 penalty."""

from wardlight.core.dataset import OutcomeKind
from wardlight.core.models.base import BinaryClassifier, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry, Settings
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.penalised_likelihood import PenalisedLikelihood
from wardlight.core.models.shrinkage import PENALTIES, choose_penalty, row_span


class PenalisedLogistic(BinaryClassifier):
    """`penalty` is scikit-learn's 1/C. None takes the one with the greatest Laplace evidence."""

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    score_scale = "log_odds"

    def train(self, data: TrainingData) -> tuple[LinearPredictor, TrainingDiagnostics]:
        inputs, restore = row_span(data.X)
        likelihood = PenalisedLikelihood(inputs, data.target)
        penalty = self.penalty
        notes: tuple[str, ...] = ()
        if penalty is None:
            penalty, notes = choose_penalty(likelihood.best_penalty, data.X)
        likelihood.minimise(penalty)
        predictor = restore(likelihood.weights, likelihood.bias)
        return predictor, TrainingDiagnostics(
            facts={
                "Penalty": penalty,
                "Weights": len(predictor.weights),
                "Effective weights": likelihood.effective_weights(penalty),
            },
            stopped="Newton's method converged.",
            curves={"Training log loss": tuple(likelihood.losses)},
            step_name="Newton step",
            notes=notes,
        )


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
            steps=PENALTIES,
        ),
    ),
    build=_build,
)
