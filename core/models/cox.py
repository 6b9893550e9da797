"""Cox regression with an L2 penalty. Under competing events it is Fine and Gray's."""

from typing import ClassVar

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import OutcomeKind
from wardlight.core.models.base import Estimator, ScoreScale, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry, Settings
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.partial_likelihood import PartialLikelihood
from wardlight.core.models.shrinkage import PENALTIES, choose_penalty, row_span, settle


class Cox(Estimator):
    """It learns from all the follow-up. Its score is the log cumulative hazard at the horizon."""

    score_scale: ClassVar[ScoreScale] = "log_hazard"
    takes_follow_up = True

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    def solve(self, likelihood: PartialLikelihood, X: Floats) -> tuple[float, tuple[str, ...]]:
        """Move the likelihood to its best weights. Gives the penalty, and notes on its choice."""
        penalty, notes = (
            choose_penalty(likelihood.best_penalty, X)
            if self.penalty is None
            else (self.penalty, ())
        )
        return penalty, notes + settle(likelihood.minimise, likelihood.scores, penalty)

    def train(self, data: TrainingData) -> tuple[LinearPredictor, TrainingDiagnostics]:
        assert data.follow_up is not None
        inputs, restore = row_span(data.X)
        likelihood = PartialLikelihood(inputs, data.follow_up)
        penalty, notes = self.solve(likelihood, data.X)
        predictor = restore(likelihood.weights, likelihood.log_baseline(data.follow_up.horizon))
        effective = np.vdot(likelihood.covariance(penalty), likelihood.information)
        return predictor, TrainingDiagnostics(
            facts={
                "Penalty": penalty,
                "Weights": len(predictor.weights),
                "Effective weights": float(effective),
            },
            stopped="Newton's method converged.",
            curves={"Training loss for each event": tuple(likelihood.losses)},
            step_name="Newton step",
            notes=notes,
        )


def _build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    return (Member(Cox().set_params(**settings)),)


ENTRY = ModelEntry(
    name="cox",
    title="Cox regression",
    description="The clinical standard for follow-up: each finding multiplies the hazard by a "
    "fixed ratio, with ratios shrunk so that small cohorts do not mislead.",
    outcomes=("time-to-event",),
    hyperparameters=(
        Hyperparameter(
            key="penalty",
            label="Penalty",
            help="Higher values draw the hazard ratios towards 1. Auto takes what the training "
            "rows favour, and 0 is the ordinary Cox model.",
            default=None,
            steps=(0.0, *PENALTIES),
        ),
    ),
    build=_build,
)
