"""Rows to learn from, and what has been learnt from them that no hyperparameter affects."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, TypeVar

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Dataset
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.bending import with_bends
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.fitting.preparation import (
    Preparation,
    impute,
    learn_preparation,
    typical_values,
)
from wardlight.core.follow_up import FollowUp
from wardlight.core.models.entry import SETS_OUTLIERS_ASIDE, InputScaling
from wardlight.core.outliers import outlier_limits, stand_ins
from wardlight.core.quantiles import SortedColumns
from wardlight.core.relief import DEFAULT_RELIEF, Relief

Learnt = TypeVar("Learnt")
# Every feature, those of positive Relief weight, or that many from the top.
Selection = Literal["all", "relief"] | int

INNER_FOLDS = 3
# They get as many rows as hold AMPLE_RAREST patients with the rarest outcome, within these bounds.
# That is ample for the few numbers of a calibration, and it keeps a million rows affordable.
FEWEST_INNER_ROWS, MOST_INNER_ROWS, AMPLE_RAREST = 20_000, 50_000, 6_000
MOST_CACHED = 12
# A design this small is kept; a larger one is prepared again, which is cheap beside its fit.
MOST_KEPT_CELLS = 50_000


@dataclass(frozen=True)
class DesignPlan:
    selection: Selection
    relief: Relief
    scaling: InputScaling
    missing_indicators: bool
    seed: int
    bends: bool = False


def ranked(weights: Floats) -> Ints:
    return np.argsort(-weights, kind="stable")


def select(weights: Floats, selection: Selection) -> Ints:
    """The features kept, in column order. The best one is kept whatever its weight."""
    if selection == "all":
        return np.arange(len(weights))
    count = max(int((weights > 0).sum()), 1) if selection == "relief" else selection
    return np.sort(ranked(weights)[:count])


class TrainingSet:
    """Only `rows` of the sample are ever read, so nothing learnt here can leak from the others."""

    def __init__(self, sample: Dataset, rows: Ints | None = None) -> None:
        self._whole = sample
        self.rows = np.arange(len(sample)) if rows is None else rows
        self._learnt: dict[Hashable, Any] = {}
        self._lock = threading.RLock()
        self.features = sample.features
        self.outcome = sample.outcome

    @property
    def X(self) -> Floats:
        return self._whole.X.take(self.rows, axis=0)

    @property
    def y(self) -> Floats:
        return self._whole.y[self.rows]

    @property
    def patients(self) -> Ints:
        return self._whole.patients[self.rows]

    @cached_property
    def follow_up(self) -> FollowUp | None:
        return self._whole.follow_up and self._whole.follow_up.take(self.rows)

    @property
    def counted(self) -> Ints | slice:
        """The places among these rows, each as often as it counts when some are censored."""
        return self.follow_up.resampled if self.follow_up else slice(None)

    def on_rows(self, rows: Ints) -> "TrainingSet":
        """Other rows of the same sample."""
        return TrainingSet(self._whole, rows)

    def typical(self) -> Floats:
        return self._describe()[0]

    def without_outliers(self) -> Floats:
        """`X` with a stand-in for each outlier."""
        X, (typical, limits) = self.X, self._describe()
        y, kind = self.y, self.outcome.type
        sides = [y > y.mean()] if kind.has_order() or not kind.splits else kind.by_stratum(y)
        low, high = stand_ins(X, sides, self.patients, limits, typical).T
        np.copyto(X, low, where=limits[:, 0] > X)
        np.copyto(X, high, where=limits[:, 1] < X)
        return X

    def relief(self, relief: Relief = DEFAULT_RELIEF, seed: int = 0) -> Floats:
        def weigh() -> Floats:
            X, categorical = impute(self.X, self.typical()), self._whole.categorical
            X, y, patients = X[self.counted], self.y[self.counted], self.patients[self.counted]
            return relief.weigh(X, y, categorical, self.outcome.kind, seed, patients)

        return self._cached((relief, seed), weigh)

    def design(self, plan: DesignPlan) -> tuple[Preparation, Floats]:
        """The preparation learnt from these rows, and the rows prepared by it."""
        is_robust = plan.scaling in SETS_OUTLIERS_ASIDE

        @cache
        def rows() -> Floats:
            return self.without_outliers() if is_robust else self.X

        def learn() -> tuple[Preparation, Floats | None]:
            kept = np.arange(len(self.features))
            if plan.selection != "all":
                kept = select(self.relief(plan.relief, plan.seed), plan.selection)
            typical, limits = self._describe()
            preparation = learn_preparation(
                rows(),
                self._whole.categorical,
                typical,
                kept,
                plan.scaling,
                plan.missing_indicators,
                limits if is_robust else None,
            )
            if plan.bends:
                preparation = with_bends(preparation, rows())
            is_small = len(self.rows) * len(preparation.source) <= MOST_KEPT_CELLS
            return preparation, preparation.apply(rows()) if is_small else None

        preparation, inputs = self._cached(plan, learn)
        return preparation, preparation.apply(rows()) if inputs is None else inputs.copy()

    def inner_folds(self, seed: int) -> list[tuple["TrainingSet", "TrainingSet"]]:
        """These rows split again, as pairs of rows to learn from and rows held out."""

        def split() -> list[tuple[TrainingSet, TrainingSet]]:
            random = np.random.default_rng(seed)
            rows, patients = self.rows, self._patients(self.rows)
            ample = len(rows) * AMPLE_RAREST / max(patients.smallest_stratum, 1)
            if (wanted := min(max(ample, FEWEST_INNER_ROWS), MOST_INNER_ROWS)) < len(rows):
                rows = rows[patients.share(wanted / len(rows), random)]
                patients = self._patients(rows)
            if patients.smallest_stratum < 2:
                raise WardlightError(
                    "There are too few patients to calibrate a risk: the training rows need at "
                    "least two with each outcome."
                )
            fold = patients.folds(min(INNER_FOLDS, patients.smallest_stratum), random)
            return [
                (
                    TrainingSet(self._whole, rows[fold != k]),
                    TrainingSet(self._whole, rows[fold == k]),
                )
                for k in np.unique(fold)
            ]

        return self._cached(("inner", seed), split)

    def unseen_by(self, inner: "TrainingSet", seed: int) -> "TrainingSet":
        """Rows that an inner fold did not learn from. A large cohort has many beyond its folds."""
        rows = np.setdiff1d(self.rows, inner.rows)
        share = min(FEWEST_INNER_ROWS / len(rows), 1)
        return self.on_rows(rows[self._patients(rows).share(share, np.random.default_rng(seed))])

    def _describe(self) -> tuple[Floats, Floats]:
        """Each feature's typical value, and its limits for outliers."""

        def describe() -> tuple[Floats, Floats]:
            X, categorical = self.X, self._whole.categorical
            columns = SortedColumns(X)
            return typical_values(X, categorical, columns), outlier_limits(columns, categorical)

        return self._cached("columns", describe)

    def _patients(self, rows: Ints) -> PatientStrata:
        whole = self._whole
        outcomes = Dataset(whole.X[rows, :0], whole.y[rows], whole.patients[rows], (), self.outcome)
        return PatientStrata.of(outcomes)

    def _cached(self, key: Hashable, learn: Callable[[], Learnt]) -> Learnt:
        with self._lock:
            learnt: Learnt = self._learnt.pop(key) if key in self._learnt else learn()
            self._learnt[key] = learnt  # last, so that the least recently used one goes first
            if len(self._learnt) > MOST_CACHED:
                del self._learnt[next(iter(self._learnt))]
            return learnt
