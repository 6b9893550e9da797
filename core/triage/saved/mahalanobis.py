"""Whether a patient's values, taken together, resemble anyone's in the cohort."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.quantiles import knot_scores

_MOST_FEATURES = 20
# Towards independence, so that neither a small cohort nor a gap makes a combination look absurd.
_SHRINKAGE = 0.15
_MARGIN = 1.5


@dataclass(frozen=True, eq=False)
class MahalanobisOutlierDetector(Discreet):
    """A Mahalanobis distance between normal scores of the amounts that the model most relies on."""

    features: Ints
    knots: Floats  # each feature's quantiles
    scores: Floats  # and their normal scores
    precision: Floats
    limit: float  # of the squared distance

    def is_unlike(self, X: Floats) -> Bools:
        scores = _normal_scores(X.T[self.features], self.knots, self.scores)
        return _distance(scores, self.precision) > self.limit

    def implied(self, values: Floats) -> Floats:
        """For a column of each of `features`: the value that goes with the row's other values."""
        scores = _normal_scores(values.T, self.knots, self.scores)
        expected = scores - scores @ self.precision / np.diag(self.precision)
        return _interpolated(expected.T, self.scores, self.knots)

    def check(self, feature_count: int) -> None:
        count = self.features.size
        fits = (
            self.features.ndim == 1
            and self.precision.shape == (count, count)
            and self.knots.ndim == 2
            and self.knots.shape == self.scores.shape == (count, max(self.knots.shape[1], 1))
            and ((self.features >= 0) & (self.features < feature_count)).all()
        )
        if not fits:
            raise ValueError("The outlier detector does not fit the features.")


def fit_outlier_detector(
    X: Floats, importance: Floats, quantiles: Floats, shares: Floats
) -> MahalanobisOutlierDetector:
    features = np.argsort(-importance, kind="stable")[:_MOST_FEATURES]
    features = features[importance[features] > 0]
    knots = quantiles[features]
    scores = knot_scores(knots, np.clip(shares, 0.002, 0.998))
    seen = _normal_scores(X.T[features], knots, scores)
    covariance = (1 - _SHRINKAGE) * (seen.T @ seen) / len(seen) + _SHRINKAGE * np.eye(len(features))
    precision = np.linalg.inv(covariance).astype(np.float64)
    furthest = float(np.quantile(_distance(seen, precision), 0.999))
    limit = max(_MARGIN * furthest, float(chdtri(max(len(features), 1), 1e-5)))
    return MahalanobisOutlierDetector(features, knots, scores, precision, float(f"{limit:.3g}"))


def _normal_scores(columns: Floats, knots: Floats, scores: Floats) -> Floats:
    """Rows × features. A missing value scores 0, the middle."""
    normal = _interpolated(columns, knots, scores)
    normal[np.isnan(normal)] = 0
    return normal


def _interpolated(columns: Floats, knots: Floats, to: Floats) -> Floats:
    mapped = np.empty(columns.shape)
    for place, column in enumerate(columns):
        mapped[place] = np.interp(column, knots[place], to[place])
    return mapped.T


def _distance(scores: Floats, precision: Floats) -> Floats:
    distance: Floats = np.einsum("ij,ij->i", scores @ precision, scores)
    return distance
