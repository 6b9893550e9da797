"""A fitted model: plain arrays from a patient's values to a risk or a prediction."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Feature, Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.fitting.preparation import Preparation
from wardlight.core.models.scoring_function import ScoringFunction
from wardlight.core.work import on_all_cores

CELLS_AT_ONCE = 100_000


def finite(predicted: Floats) -> Floats:
    """Predictions that a metric can be worked out from."""
    if not np.isfinite(predicted).all():
        raise WardlightError(
            "With these settings the model overflows on some patients. "
            "Look for a mistyped value, or choose milder settings."
        )
    return predicted


@dataclass(frozen=True, eq=False)
class FittedMember:
    preparation: Preparation
    predictor: ScoringFunction
    calibrator: Calibrator
    split: int = 0  # of an outcome with several levels, the one whose risk it helps to give


@dataclass(frozen=True, eq=False)
class FittedModel:
    """One member, or several that the outcome's type combines.

    `X` has a column for each feature, coded as in `Dataset`.
    """

    features: tuple[Feature, ...]
    outcome: Outcome
    members: tuple[FittedMember, ...]
    # A correction learnt on another cohort: a line through the prediction's link.
    recalibration: Calibrator | None = None

    @property
    def holds_patient_rows(self) -> bool:
        return any(member.predictor.holds_patient_rows for member in self.members)

    @property
    def used_features(self) -> Ints:
        """The features that can change a prediction."""
        return np.unique(np.concatenate([member.preparation.source for member in self.members]))

    def predict(self, X: Floats) -> Floats:
        """Such as the risk of the event, or the value of a continuous outcome."""
        return self.predict_from(self.member_scores(X))

    def triage_scores(self, X: Floats) -> Floats:
        """One number for each row, however many a prediction is."""
        return self.outcome.type.triage_score(self.predict(X))

    def member_scores(self, X: Floats) -> Floats:
        """Members × rows. A classifier's own decision is a score above zero."""

        # Members often share a preparation: for each, the first member with the same one.
        alike = [
            next(
                i
                for i, other in enumerate(self.members)
                if member.preparation.equals(other.preparation)
            )
            for member in self.members
        ]

        def score(rows: Floats) -> Floats:
            prepared = {first: self.members[first].preparation.apply(rows) for first in {*alike}}
            pairs = zip(self.members, alike, strict=True)
            return np.array(
                [member.predictor.decision_function(prepared[first]) for member, first in pairs]
            )

        if not len(X):
            return score(np.full((1, X.shape[1]), np.nan))[:, :0]
        step = max(CELLS_AT_ONCE // X.shape[1], 256)
        chunks = (X[start : start + step] for start in range(0, len(X), step))
        return np.hstack(list(on_all_cores(score, chunks)))

    def predict_from(self, member_scores: Floats) -> Floats:
        kind = self.outcome.type
        splits: dict[int, list[Floats]] = {}
        for member, score in zip(self.members, member_scores, strict=True):
            splits.setdefault(member.split, []).append(member.calibrator.apply(score))
        predicted = kind.join([kind.combine(splits[split]) for split in sorted(splits)])
        return self.recalibration.apply(kind.link(predicted)) if self.recalibration else predicted
