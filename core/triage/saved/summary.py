"""What a model remembers of its cohort, column by column, in place of the patients."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset
from wardlight.core.discreet import Discreet
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.outliers import is_beyond_belief
from wardlight.core.quantiles import column_quantiles
from wardlight.core.triage.saved.mahalanobis import MahalanobisOutlierDetector, fit_outlier_detector
from wardlight.core.work import checkpoint

SHARES = np.array([0, 0.01, 0.05, 0.15, 0.25, 0.35, 0.5, 0.65, 0.75, 0.85, 0.95, 0.99, 1])
_P5, _MEDIAN, _P95 = 2, 6, 10

_MOST_PROBED_FEATURES = 200
_MOST_PROBED_ROWS = 300
_MOST_PROBED_CELLS = 40_000_000


@dataclass(frozen=True, eq=False)
class CohortSummary(Discreet):
    """Each array has one entry, or one row, per feature."""

    typical: Floats  # the median, or the commonest level
    quantiles: Floats  # at SHARES; 0 where there was no value
    # The 1st, 50th and 99th percentiles of size, without zeros, which are the same in any unit
    # and often stand for "not measured"; and how many patients they rest on.
    nonzero: Floats
    nonzero_patients: Ints
    level_shares: tuple[tuple[float, ...], ...]
    importance: Floats  # each feature's share of the model's movement
    usual_known: float  # the importance that the median patient's values covered
    least_known: float  # below this, there is too little to go on
    usual_count: float  # of used features that the median patient had
    outlier_detector: MahalanobisOutlierDetector

    @property
    def low(self) -> Floats:
        return self.quantiles[:, 0]

    @property
    def high(self) -> Floats:
        return self.quantiles[:, -1]

    @cached_property
    def fences(self) -> tuple[Floats, Floats]:
        """Beyond these, a value is far outside the cohort's range."""
        median = self.quantiles[:, _MEDIAN]
        spread = self.quantiles[:, _P95] - self.quantiles[:, _P5]
        spread = np.where(spread > 0, spread, self.high - self.low)
        # The fewer the patients, the less of what is ordinary their range has seen.
        room = 1 + 80 / np.maximum(self.nonzero_patients, 20)
        below = self.low - room * np.maximum(median - self.low, spread)
        above = self.high + room * np.maximum(self.high - median, spread)
        # An amount that never came near zero is judged by its ratio too.
        clear_of_zero = (self.low > 0) & (self.low > median / 10)
        below = np.where(clear_of_zero, np.maximum(below, self.low / 4), below)
        # Where nobody was negative, a negative value is a code such as -1, or a slip.
        return np.where(self.low >= 0, np.maximum(below, 0), below), above

    def is_mostly_positive(self, place: int) -> bool:
        return bool(self.low[place] >= 0 and self.quantiles[place, _P5] > 0)

    def has_too_little(self, present: Bools, used: Ints) -> Bools:
        """Which rows lack too much of what the model relies on, by its cohort's standards."""
        known = _known(present, self.importance)
        nearly_blank = present[:, used].sum(axis=1) < self.usual_count / 3
        lacking = (known < self.least_known) | (nearly_blank & (known < 0.9 * self.usual_known))
        too_little: Bools = lacking | (known == 0)
        return too_little

    def check(self, level_counts: list[int]) -> None:
        """Raise ValueError unless the arrays describe features with these numbers of levels."""
        count = len(level_counts)
        vectors = (self.typical, self.nonzero_patients, self.importance)
        fits = (
            all(vector.shape == (count,) for vector in vectors)
            and self.quantiles.shape == (count, len(SHARES))
            and self.nonzero.shape == (count, 3)
            and [len(shares) for shares in self.level_shares] == level_counts
        )
        if not fits:
            raise ValueError("The cohort's summary does not fit its features.")
        levels = zip(self.typical.tolist(), level_counts, strict=True)
        if any(count and typical not in range(count) for typical, count in levels):
            raise ValueError("A typical value is not one of its feature's levels.")
        self.outlier_detector.check(count)


def summarise(sample: Dataset, model: FittedModel, typical: Floats) -> CohortSummary:
    return summary_of(
        sample, typical, model.used_features, lambda X: _importance(model, X, typical)
    )


def summary_of(
    sample: Dataset, typical: Floats, used: Ints, importance_in: Callable[[Floats], Floats]
) -> CohortSummary:
    # A slip in the cohort must not make a slip on the ward look ordinary.
    X = np.where(is_beyond_belief(sample.X, sample.categorical), typical, sample.X)
    present = ~np.isnan(X)
    quantiles = column_quantiles(X, SHARES)
    importance = importance_in(X)
    known = _known(present, importance)
    usual = float(np.median(known))
    # Half the usual; or less, where a tenth of the cohort had less and the model was tested so.
    least = float(np.clip(np.quantile(known, 0.1), usual / 4, usual / 2))
    measured = present & (X != 0)
    rows_each = len(sample) / sample.patient_count
    return CohortSummary(
        typical,
        quantiles,
        column_quantiles(np.where(measured, np.abs(X), np.nan), np.array([0.01, 0.5, 0.99])),
        np.round(measured.sum(axis=0) / rows_each).astype(np.int64),
        tuple(_level_shares(X[:, i], len(f.levels)) for i, f in enumerate(sample.features)),
        importance,
        usual,
        least,
        float(np.median(present[:, used].sum(axis=1))),
        fit_outlier_detector(X, np.where(sample.categorical, 0, importance), quantiles, SHARES),
    )


def _known(present: Bools, importance: Floats) -> Floats:
    # Rounded, so that the order of the sum cannot move a patient across the limit.
    known: Floats = np.einsum("ij,j->i", present, importance).round(9)
    return known


def _level_shares(codes: Floats, levels: int) -> tuple[float, ...]:
    if not levels:
        return ()
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=levels)
    return tuple((counts / max(counts.sum(), 1)).round(4).tolist())


def _importance(model: FittedModel, X: Floats, typical: Floats) -> Floats:
    """How far predictions move, on average, when a known value is swapped for the typical one."""
    used = model.used_features
    probed = used
    if len(used) > _MOST_PROBED_FEATURES:
        probed = used[np.argsort(-_covariation(model, X, typical)[used])[:_MOST_PROBED_FEATURES]]
    affordable = max(_MOST_PROBED_CELLS // (len(probed) * X.shape[1]), 10)
    rows = X[np.random.default_rng(0).permutation(len(X))[: min(affordable, _MOST_PROBED_ROWS)]]
    before = model.triage_scores(rows)

    def movement(features: Ints) -> float:
        checkpoint()
        swapped = rows.copy()
        swapped[:, features] = np.where(np.isnan(rows[:, features]), np.nan, typical[features])
        return float(np.abs(model.triage_scores(swapped) - before).mean())

    importance = np.zeros(X.shape[1])
    importance[probed] = [movement(feature) for feature in probed[:, None]]
    if len(rest := np.setdiff1d(used, probed)):
        importance[rest] = movement(rest) / len(rest)
    if not importance.sum() > 0:
        importance[used] = 1
    shares: Floats = importance / importance.sum()
    return shares


def _covariation(model: FittedModel, X: Floats, typical: Floats) -> Floats:
    """A quick sign of which of very many features are worth probing one by one."""
    rows = X[:: -(-len(X) // _MOST_PROBED_ROWS)]
    predicted = model.triage_scores(rows)
    filled = np.where(np.isnan(rows), typical, rows)
    spread = filled.std(axis=0)
    moved: Floats = np.abs((predicted - predicted.mean()) @ filled) / np.where(spread, spread, 1)
    return moved
