"""Current practice as a rival: one column, such as a nurse's level, tested on the models' folds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.arrays import Bools, Floats, Ints
from core.calibrator import Calibrator, platt
from core.errors import WardlightError
from core.intake.choices import find_column
from core.intake.cohort import Cohort
from core.intake.values import is_date, is_number
from core.recipe import Recipe
from core.validation.evaluation import SENSITIVITIES, Evaluation, FirstFold, cuts_for
from core.validation.intervals import Estimate
from core.validation.metrics import auroc, overall_metrics
from core.validation.predictions import Predictions
from core.validation.study import Study
from core.work import checkpoint

MOST_TEXT_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Rival(Evaluation):
    """Its `score` is the row's place in the column, from −0.5 to 0.5, worst outcome highest."""

    column: str
    known: Bools  # for each prediction, whether the column has a value
    notes: tuple[str, ...]

    @cached_property
    def ranking(self) -> Predictions:
        """For AUROC and ROC. Each fold's own calibration would break ties, against the rival."""
        return replace(self.held_out, predicted=self.score)

    @cached_property
    def overall(self) -> dict[str, Estimate]:
        metrics = overall_metrics(self.held_out)
        return metrics | {"auroc": auroc(self.ranking)} if "auroc" in metrics else metrics


def ranking_of(evaluation: Evaluation) -> Predictions:
    return evaluation.ranking if isinstance(evaluation, Rival) else evaluation.held_out


def rival_columns(cohort: Cohort) -> list[str]:
    """The columns that could hold current practice: first those that the models do not see."""
    usable = [name for name in cohort.roles if not _objection(cohort, name)]
    return sorted(usable, key=lambda name: name not in cohort.set_aside)


def evaluate_rival(study: Study, cohort: Cohort, column: str) -> Rival:
    """Learn the column's direction and calibration in each training fold, and test on the rest."""
    started, sample = perf_counter(), study.sample
    column = find_column(cohort.table, column)
    if objection := _objection(cohort, column):
        raise WardlightError(f"{column} cannot stand for current practice: {objection}")
    values = cohort.values[column]
    codes, levels = pd.factorize(values, sort=True)
    numbers = np.asarray(levels, dtype=np.float64) if is_number(values) else None
    counts = np.bincount(codes[codes >= 0])
    predicted, places, cuts = [], [], []
    for split in study.splits.each:
        checkpoint()
        rows = split.training(len(sample))
        y = sample.y[rows]
        place, risk = _learn(codes[rows], y, counts, numbers, sample.outcome.is_binary)
        predicted.append(risk[codes[split.test]])
        places.append(place[codes[split.test]])
        if sample.outcome.is_binary:
            cuts.append(cuts_for(np.sort(risk[codes[rows[y == 1]]]), SENSITIVITIES))
        if len(predicted) == 1:
            training = Predictions.of(sample.take(rows), risk[codes[rows]])
    row = np.concatenate([split.test for split in study.splits.each])
    fold = np.repeat(np.arange(len(predicted)), [len(part) for part in predicted])
    repeat = np.array([split.repeat for split in study.splits.each])[fold]
    return Rival(
        Recipe("current practice", (("column", column),)),
        Predictions(
            sample.outcome, sample.y[row], np.concatenate(predicted), sample.patients[row], repeat
        ),
        row,
        fold,
        score=np.concatenate(places),
        event_rate=float(sample.y.mean()),
        cuts=np.array(cuts),
        first_fold=FirstFold((), {}, training),
        seconds=perf_counter() - started,
        column=column,
        known=codes[row] >= 0,
        notes=_notes(cohort, column, int((codes < 0).sum())),
    )


def _objection(cohort: Cohort, column: str) -> str:
    values = cohort.values[column]
    if column == cohort.choices.outcome:
        return "it is the outcome."
    if (column in cohort.roles and cohort.roles[column].identifies) or is_date(values):
        return "it holds identifiers or dates."
    if is_number(values):
        return "" if values.min() < values.max() else "it never varies."
    if not 2 <= values.nunique() <= MOST_TEXT_LEVELS:
        return f"text needs from 2 to {MOST_TEXT_LEVELS} levels."
    return ""


def _learn(
    codes: Ints, y: Floats, counts: Ints, numbers: Floats | None, is_binary: bool
) -> tuple[Floats, Floats]:
    """Each level's place and its prediction. A last entry serves the gaps, whose code is −1."""
    known, mean = codes >= 0, y.mean()
    if numbers is None:
        # One imaginary average patient steadies a rare level, and stands in for an unseen one.
        totals = np.bincount(codes[known], y[known], len(counts)) + mean
        order = totals / (np.bincount(codes[known], minlength=len(counts)) + 1)
        return np.append(_places(order, counts), 0), np.append(order, mean)
    place = np.append(_places(numbers, counts), 0)
    direction = -1 if place[codes] @ (y - mean) < 0 else 1
    middle = numbers[np.abs(place[:-1]).argmin()]
    # A score is linear in its points, and a skewed marker nearer so in its ranks.
    fit: Callable[[Floats, Floats], Calibrator] = platt if is_binary else _straight_line
    scales = [direction * scale for scale in (np.append(numbers, middle), ndtri(place + 0.5))]
    fits = [fit(scale[codes], y).apply(scale) for scale in scales]
    return direction * place, min(fits, key=lambda each: float(np.square(each[codes] - y).sum()))


def _places(order: Floats, counts: Ints) -> Floats:
    """Each level's mid-rank among all the rows that have one, from −0.5 to 0.5."""
    _, rank = np.unique(order, return_inverse=True)
    shares = np.bincount(rank, counts) / counts.sum()
    places: Floats = (np.cumsum(shares) - shares / 2 - 0.5)[rank]
    return places


def _straight_line(score: Floats, y: Floats) -> Calibrator:
    centred = score - score.mean()
    slope = float(centred @ y / (centred @ centred)) if np.ptp(score) else 0.0
    return Calibrator("none", float(y.mean() - slope * score.mean()), slope)


def _notes(cohort: Cohort, column: str, gaps: int) -> tuple[str, ...]:
    notes = []
    if gaps:
        notes.append(
            f"{column} is blank in {gaps:,} of {len(cohort.sample):,} rows. In the table and "
            "figures they count as middling; the sentence about it leaves them out."
        )
    if column not in cohort.set_aside:
        notes.append(
            f"{column} is also a predictor, so this shows what the other predictors add to it. "
            "Exclude it to see whether a model could replace it."
        )
    return tuple(notes)
