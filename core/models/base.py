"""The scikit-learn side of every estimator, so that each one writes only its training."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wardlight.core.arrays import Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.follow_up import FollowUp
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.scoring_function import ScoringFunction

# What a score already is: the prediction, the log-odds, the log cumulative hazard, 2·risk − 1, or
# in need of calibration.
# An estimator of several levels gives the log-odds of each split, as `SplitLines`, or else one
# latent score that is calibrated for them all.
ScoreScale = Literal[
    "outcome", "log_odds", "log_hazard", "signed_risk", "uncalibrated", "split_log_odds",
    "latent",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class TrainingData(Discreet):
    """All that an estimator may learn from."""

    X: Floats  # finite and C-ordered
    target: Floats  # −1 or +1 for a classifier
    patients: Ints | None = None  # whose each row is; None if the rows are independent
    follow_up: FollowUp | None = None

    def at_horizon(self) -> "TrainingData":
        """For an estimator that knows nothing of censoring: the rows, resampled to allow for it."""
        if self.follow_up is None:
            return self
        rows = self.follow_up.resampled
        # Copies keep their patient, so that no split inside the estimator parts them.
        patients = rows if self.patients is None else self.patients[rows]
        return TrainingData(self.X[rows], self.target[rows], patients)


class Estimator(BaseEstimator):
    score_scale: ClassVar[ScoreScale] = "outcome"
    takes_follow_up: ClassVar[bool] = False
    picks_inputs: ClassVar[bool] = False  # it uses only a few, and the rest are dropped
    predictor_: ScoringFunction
    diagnostics_: TrainingDiagnostics

    def train(self, data: TrainingData) -> tuple[ScoringFunction, TrainingDiagnostics]:
        """Learn, without the checks of `fit`, which would cost more than a small fit does."""
        raise NotImplementedError

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.predictor_.decision_function(
            validate_data(self, X, dtype=np.float64, order="C", reset=False)
        )


class BinaryClassifier(ClassifierMixin, Estimator):
    """A score above zero is the model's own decision for the second class."""

    score_scale: ClassVar[ScoreScale] = "uncalibrated"

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        if len(self.classes_) < 2:
            raise ValueError("The outcome has only one class.")
        self.predictor_, self.diagnostics_ = self.train(TrainingData(X, 2.0 * codes - 1.0))
        return self

    def decision_function(self, X: Any) -> Floats:
        return self._scores(X)

    @available_if(lambda self: self.score_scale != "uncalibrated")
    def predict_proba(self, X: Any) -> Floats:
        """Only where the score is a risk. `wardlight.Classifier` calibrates all the others."""
        score = self._scores(X)
        risk = expit(score) if self.score_scale == "log_odds" else np.clip((1 + score) / 2, 0, 1)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> Any:
        second = self._scores(X) > 0
        return self.classes_[second.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class Regressor(RegressorMixin, Estimator):
    """The score is the prediction, in the outcome's units."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", y_numeric=True)
        self.predictor_, self.diagnostics_ = self.train(TrainingData(X, y.astype(np.float64)))
        return self

    def predict(self, X: Any) -> Floats:
        return self._scores(X)
