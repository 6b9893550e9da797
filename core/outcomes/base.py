"""The interface of a kind of outcome. Nothing else asks which kind it has.

`y` is one number for each row. A prediction may be several, which only the kind reads: shared code
ranks models by `losses`, and patients by `triage_score`. `Predictions.weights` allows for
censoring in all that is worked out from them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Outcome, OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices, Reduction
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.intake.table import Table
from wardlight.core.outcomes.scales import Scale
from wardlight.core.recipe import Recipe
from wardlight.core.triage.bands import Bands
from wardlight.core.triage.saved.conformal import Conformal
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Cut, Evaluation, Threshold
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.sample_size import Published, SampleSize
from wardlight.core.validation.verdict_item import VerdictItem

Metrics = dict[str, Estimate]


@dataclass(frozen=True)
class Ranking:
    """A metric of pairs of patients, such as AUROC, which is no mean of the rows' losses."""

    name: str
    estimate: Callable[[Predictions], Estimate]
    difference: Callable[[Predictions, Predictions], Estimate]
    # From each row's group of patients, and draws × groups that count, to its value in each draw.
    in_draws: Callable[[Predictions, Ints, Floats], Floats]


@dataclass(frozen=True)
class BlendLoss:
    """What a blend minimises. Its line is a departure from `level`, in units of `noise`."""

    level: float
    noise: float
    with_gradient: Callable[[Floats], tuple[Floats, Floats]]  # for each row
    total_spread: float  # the prior SD of the total weight, about 1


class OutcomeType(ABC):
    """One outcome's kind. The defaults suit a kind with no threshold and no event."""

    scale: ClassVar[Scale]
    has_threshold: ClassVar[bool] = False
    has_trade_off: ClassVar[bool] = False  # a threshold that gives a level, and flags nobody
    relief: ClassVar[Literal["ReliefF", "RReliefF"]]
    baseline_name: ClassVar[str]
    # The kind whose models and settings it borrows, where an entry does not list it.
    learns_as: ClassVar[OutcomeKind | None] = None

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome

    # Coding

    # The share of patients whose outcome may differ between their rows and still be one outcome.
    tolerated_changes: ClassVar[float] = 0.0

    @classmethod
    @abstractmethod
    def learn_coding(cls, table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
        """From the cohort's kept rows. It raises a question where they leave the coding open."""

    @abstractmethod
    def code(self, coding: OutcomeCoding, table: Table) -> Floats:
        """NaN where the outcome is blank, or is a value that the cohort did not have."""

    @abstractmethod
    def reduce(self, y: Floats, patients: Ints, how: Reduction) -> Floats:
        """One outcome for each patient, in order of their numbers. The rows are in time order."""

    def events(self, y: Floats) -> Bools | None:
        """Mark the rows with the event, if there is one that a patient can already have had."""
        return None

    def reduced_column(self, column: pd.Series, y: Floats, reduced: Floats, patients: Ints) -> Any:
        """Each patient's outcome as the file would write it."""
        return reduced

    def check_cohort(self, sample: Dataset, coding: OutcomeCoding, choices: CohortChoices) -> None:
        """Raise a question if these patients cannot be studied under that coding."""
        return

    def rare_level(
        self, sample: Dataset, coding: OutcomeCoding, choices: CohortChoices, folds: int
    ) -> ChoiceNeededError | None:
        """The ways to mend a level or class that has too few patients for so many folds."""
        return None

    def written(self, y: Floats) -> Any:
        """Coded outcomes as a table shows them."""
        return y

    def stated_in(self, values: pd.Series, coding: OutcomeCoding, y: Floats) -> Floats | None:
        """A rival's column coded as the outcome is, if it holds somebody's own answers."""
        return None

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        """Those whose numbers are taken as they stand, so that a code such as 999 would mislead."""
        return ()

    # Strata

    stratum_count: int = 1

    @staticmethod
    @abstractmethod
    def strata(y: Floats) -> Floats:
        """Each row's stratum, from 0. Folds share them out, and each must be there to learn."""

    def by_stratum(self, y: Floats) -> list[Bools]:
        strata = self.strata(y)
        return [strata == stratum for stratum in range(self.stratum_count)]

    @staticmethod
    @abstractmethod
    def ranks(y: Floats) -> Floats:
        """One number for each row, on a straight line with the outcome's rank."""

    @classmethod
    def has_order(cls) -> bool:
        """Whether Relief asks how far two outcomes differ, or only whether they do."""
        return cls.relief == "RReliefF"

    @staticmethod
    def amounts(y: Floats) -> Floats:
        """The numbers whose differences the classic RReliefF weighs."""
        return y

    def event_count(self, sample: Dataset) -> int | None:
        return None

    @abstractmethod
    def halves(self, y: Floats) -> dict[str, Bools]:
        """The two groups that Table 1 compares, by their labels."""

    # One column alone

    association_name: ClassVar[str]
    association_title: ClassVar[str]  # of a table's column
    association_floor: ClassVar[float]
    judges_blanks: ClassVar[bool] = False  # whether being filled in can give the outcome away

    @abstractmethod
    def association(self, ranks: Floats, present: Bools, y: Floats) -> tuple[Floats, Floats]:
        """For each column's ranks: its strength up to 1, and the log of the ways to order `y`."""

    # Fitting and calibration

    def target(self, y: Floats) -> Floats:
        """What the estimators learn."""
        return y

    @property
    def splits(self) -> dict[str, Bools]:
        """The events that a binary model is fitted to, each as the levels that it holds."""
        return {}

    def by_split(self, predictions: Predictions) -> dict[str, Predictions]:
        """Those of each split, as of a binary outcome."""
        return {}

    def as_events(self, predictions: Predictions) -> dict[str, Predictions]:
        """Those of each event that an alarm could find, by its name, the chief one first."""
        return {}

    def join(self, risks: list[Floats]) -> Floats:
        """The prediction, from that of each split."""
        return risks[0]

    def linear_score(self, predicted: Floats) -> Floats:
        """One number for each row, on the scale where fits differ by a straight line."""
        return self.link(predicted)

    def link(self, predicted: Floats) -> Floats:
        """Predictions on the scale where a straight line corrects them."""
        return predicted

    @abstractmethod
    def calibrate(self, scores: Floats, y: Floats, weights: Floats | None = None) -> Calibrator:
        """From held-out scores to predictions."""

    @abstractmethod
    def recalibrate(self, predictions: Predictions, slope: float) -> Calibrator:
        """The line of that slope through their `link` which puts their level right."""

    @abstractmethod
    def blend_loss(self, scores: Floats, y: Floats) -> BlendLoss: ...

    def combine(self, calibrated: list[Floats]) -> Floats:
        """The prediction, from each member's calibrated score."""
        return np.asarray(np.mean(calibrated, axis=0))

    # Loss and metrics. The names are keys of `METRICS`.

    loss_metric: ClassVar[str]  # the mean of `losses`, which ranks models
    skill_metric: ClassVar[str]  # higher is better...
    chance: ClassVar[float]  # ...and guessing scores this
    check_metric: ClassVar[str]  # what the checks and an external validation follow
    card_metric: ClassVar[str]  # the one figure beside a saved model's name
    rankings: ClassVar[tuple[Ranking, ...]] = ()

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        """One number for each row. Less is better, and the truth is best on average."""
        return (predicted - y) ** 2

    def certain(self, y: Floats) -> Floats:
        """The prediction that is sure of each outcome."""
        return y

    def beats_chance(self, metrics: Metrics) -> bool:
        return metrics[self.skill_metric].low > self.chance

    @abstractmethod
    def error_metrics(self, predictions: Predictions) -> Metrics:
        """All but the `rankings` and those that need a threshold."""

    @abstractmethod
    def calibration(self, predictions: Predictions) -> Metrics:
        """With a "slope" among them."""

    @abstractmethod
    def bias(self, predictions: Predictions) -> Estimate:
        """How far predictions run high or low overall."""

    def notes(self, evaluation: Evaluation) -> list[str]:
        """What skews these metrics."""
        return []

    # The threshold

    def check_threshold(self, threshold: Threshold) -> None:
        if not self.has_threshold and threshold != Threshold():
            raise WardlightError(
                f"{self.outcome.column} is {self.why_no_threshold}, so nobody is flagged at a "
                "risk. Leave out the threshold and the sensitivity, or say which values are the "
                "event."
            )

    def cut(self, evaluation: Evaluation, threshold: Threshold) -> Cut:
        return None

    def confusion(self, predictions: Predictions, cut: Cut) -> Any:
        """A dataclass of counts, or None."""
        return None

    def threshold_metrics(self, predictions: Predictions, cut: Cut) -> Metrics:
        return {}

    def flags(self, predictions: Predictions, cut: Cut) -> dict[str, tuple[Predictions, Bools]]:
        """By name, each event that rows are flagged for: its risks, and the rows flagged."""
        return {}

    def metrics_by_level(self, predictions: Predictions, cut: Cut) -> dict[str, Metrics]:
        """For each class against the rest, by its name."""
        return {}

    # The verdict

    @abstractmethod
    def sample_size(self, sample: Dataset, parameters: int, published: Published) -> SampleSize: ...

    @abstractmethod
    def calibration_item(self, predictions: Predictions) -> VerdictItem: ...

    @abstractmethod
    def benefit_item(self, predictions: Predictions, metrics: Metrics, cut: Cut) -> VerdictItem:
        """Whether acting on the model beats doing without one."""

    def assumption_checks(self, recipe: Recipe) -> tuple[Callable[[Dataset], VerdictItem], ...]:
        """Further items, for a model that assumes what the cohort can test."""
        return ()

    # Triage

    def triage_score(self, predicted: Floats) -> Floats:
        """The one number for each row that triage sorts, bands and explains. It is on `scale`."""
        return predicted

    @property
    def risk_of(self) -> Outcome:
        """The event and its absence, where the triage score is a risk."""
        return self.outcome

    @property
    def why_no_order(self) -> str:
        """Empty unless nothing says which patients come first."""
        return ""

    def answer_columns(self, predicted: Floats, cut: Cut) -> dict[str, Any]:
        """Each row's answer in a table, by heading."""
        return {self.scale.noun: self.triage_score(predicted)}

    @abstractmethod
    def first_bands(self, predictions: Predictions, cut: Cut) -> Bands: ...

    def band_of(self, predicted: Floats, cut: Cut, bands: Bands) -> Ints:
        return bands.assign(self.triage_score(predicted))

    def recalibrated_bands(self, saved: SavedModel, predictions: Predictions) -> tuple[Cut, Bands]:
        """The cut and the bands of `saved`, once it gives these predictions instead."""
        return saved.card.threshold, saved.bands

    def interval(self, predictions: Predictions) -> Conformal | None:
        return None

    def can_have(self, cut: Cut, bands: Bands, interval: Conformal | None) -> bool:
        """Whether a model file's cut, bands and interval make sense for this kind."""
        return True

    # Wording

    guess_name: ClassVar[str]
    smallest_stratum_name: ClassVar[str] = "patients"
    why_no_interval: ClassVar[str] = ""
    why_no_threshold: ClassVar[str] = "continuous"

    @property
    def subject(self) -> str:
        """As in "Predicting …"."""
        return self.outcome.name

    @property
    def answer_name(self) -> str:
        """As in "It predicts …"."""
        return self.outcome.name

    @property
    def question(self) -> str:
        """As in "What is …?"."""
        end = {"high": " (higher is worse)", "low": " (lower is worse)", None: ""}
        return self.answer_name + end[self.outcome.worse]

    @property
    def answer_title(self) -> str:
        return f"Predicted {self.outcome.name}"

    @property
    def answer_heading(self) -> str:
        """Of the list's column."""
        return self.answer_title

    def answer_text(self, predicted: Floats, cut: Cut) -> tuple[str, str]:
        """Of one row: the level that it is given and the chance of each, if it has levels."""
        return "", ""

    def confusion_text(self, confusion: Any, cut: Cut) -> str:
        """As a command prints it."""
        return ""

    def rival_record(self, rival: Predictions) -> str:
        """How a rival's own levels fared, as a clause after its name."""
        return ""

    @property
    def change_unit(self) -> str:
        return self.outcome.name

    def with_events(self, count: int | None) -> str:
        """A clause to follow a number of patients."""
        return ""

    def in_brief(self, sample: Dataset) -> str:
        """For a page's header."""
        return f"predicting {self.outcome.name}"

    @abstractmethod
    def distribution(self, sample: Dataset) -> str:
        """How the outcome falls in a cohort, as a clause."""

    def level_in(self, sample: Dataset) -> str:
        """A clause that shows whether one group of patients fared worse than another."""
        return self.distribution(sample)

    def coding_notes(self, coding: OutcomeCoding) -> list[str]:
        return []

    def reduction_note(self, how: Reduction) -> str:
        return f"Its {how} value is predicted."

    @abstractmethod
    def headline(self, evaluation: Evaluation, cut: Cut) -> str: ...

    @abstractmethod
    def leaderboard_cells(self, evaluation: Evaluation, threshold: Threshold) -> dict[str, str]:
        """Beyond the loss and the skill."""

    @abstractmethod
    def band_record(self, who: str, rows: float, total: float) -> str:
        """How a band's `rows` fared, whose outcomes add up to `total`."""

    @abstractmethod
    def patient_answer(self, score: float) -> str: ...
