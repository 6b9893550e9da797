"""Logistic regression with an L2 penalty."""

from wardlight.core.dataset import OutcomeKind
from wardlight.core.models.base import BinaryClassifier, Estimator, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry, Settings
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.multinomial import Multinomial
from wardlight.core.models.penalised_likelihood import PenalisedLikelihood
from wardlight.core.models.proportional_odds import ProportionalOdds
from wardlight.core.models.shrinkage import PENALTIES, fit_penalised


class PenalisedLogistic(BinaryClassifier):
    """`penalty` is scikit-learn's 1/C. None takes the one with the greatest Laplace evidence."""

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    score_scale = "log_odds"

    def train(self, data: TrainingData) -> tuple[LinearPredictor, TrainingDiagnostics]:
        return fit_penalised(PenalisedLikelihood, data.X, data.target, self.penalty)[1:]


ESTIMATORS: dict[OutcomeKind, type[Estimator]] = {
    "binary": PenalisedLogistic,
    "ordered": ProportionalOdds,
    "classes": Multinomial,
}


def _build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    return (Member(ESTIMATORS[kind]().set_params(**settings)),)


ENTRY = ModelEntry(
    name="logistic",
    title="Logistic regression",
    description="The clinical standard: each finding adds to the log-odds, with weights shrunk "
    "so that small cohorts do not mislead. For ordered levels it is proportional odds, and for "
    "several classes it is multinomial.",
    outcomes=tuple(ESTIMATORS),
    hyperparameters=(
        Hyperparameter(
            key="penalty",
            label="Penalty",
            help="Higher values shrink the weights more. Auto takes what the training rows favour, "
            "and 0 is the ordinary regression.",
            default=None,
            steps=(0.0, *PENALTIES),
        ),
    ),
    build=_build,
    forms={"ordered": "proportional odds"},
)
