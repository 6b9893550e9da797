"""Current practice as a rival: one column, such as a nurse's level, tested on the models' folds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.special import ndtri

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import find_column
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.formulas.evaluating import made_from
from wardlight.core.intake.values import is_date, is_number
from wardlight.core.phrases import listed
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Evaluation, FirstFold
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.rival_use import score_behind
from wardlight.core.validation.splits import FEWEST_PATIENTS, FEWEST_PER_OUTCOME
from wardlight.core.validation.study import Study
from wardlight.core.work import checkpoint

MOST_TEXT_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Rival(Evaluation):
    """It predicts only the rows that have a value in its column.

    Its `score` is the row's place in the column, from −0.5 to 0.5, worst outcome highest.
    """

    column: str
    notes: tuple[str, ...]
    mean_risk: Floats  # for each row of the sample, its value's risk averaged over the folds
    is_predictor: bool  # so the models see it too
    has_own_levels: bool = False  # those of the outcome, which then stand as its predictions

    @property
    def as_chances(self) -> Predictions:
        return replace(self.held_out, predicted=self.mean_risk[self.row])

    @property
    def for_flags(self) -> Predictions:
        """A score is cut between its values. Each fold's own risk would flag only part of a tie."""
        return self.held_out if self.has_own_levels else self.as_chances


def rival_columns(cohort: Cohort) -> list[str]:
    """The columns that could hold current practice: first those that the models do not see."""
    usable = [name for name in cohort.roles if not _objection(cohort, name)]
    return sorted(usable, key=lambda name: name not in cohort.set_aside)


def evaluate_rivals(study: Study, cohort: Cohort, columns: Iterable[str]) -> list[Rival]:
    """Each column once. Rivals that share too few patients are refused before any model runs."""
    names = dict.fromkeys(find_column(cohort.table, column) for column in columns)
    rivals = [evaluate_rival(study, cohort, name) for name in names]
    if rivals:
        shared_rows(rivals)
    return rivals


def evaluate_rival(study: Study, cohort: Cohort, column: str) -> Rival:
    """Learn the column's direction and calibration in each training fold, and test on the rest."""
    started, sample = perf_counter(), study.sample
    column = find_column(cohort.table, column)
    if objection := _objection(cohort, column):
        raise WardlightError(f"{column} cannot stand for current practice: {objection}")
    values, kind = cohort.values[column], sample.outcome.type
    stated = kind.stated_in(values, cohort.coding, sample.y)
    values = values if stated is None else values.mask(np.isnan(stated))
    codes, levels = pd.factorize(values, sort=True)
    numbers = np.asarray(levels, dtype=np.float64) if is_number(values) else None
    counts = np.bincount(codes[codes >= 0])
    tested, predicted, places, risks = [], [], [], []
    for split in study.splits.each:
        checkpoint()
        rows, test = (part[codes[part] >= 0] for part in (split.training(len(sample)), split.test))
        if sample.follow_up:
            rows = rows[sample.follow_up.take(rows).resampled]
        y = sample.y[rows]
        if len(np.unique(y)) < 2:
            raise _too_few([column])
        place, risk = _learn(codes[rows], y, counts, numbers, sample.outcome)
        risks.append(risk)
        tested.append(test)
        predicted.append(risk[codes[test]])
        places.append(place[codes[test]])
        if len(predicted) == 1:
            training = Predictions.of(sample.take(rows), risk[codes[rows]])
    row = np.concatenate(tested)
    fold = np.repeat(np.arange(len(predicted)), [len(part) for part in predicted])
    repeat = np.array([split.repeat for split in study.splits.each])[fold]
    # Weighted as the models' predictions of the same rows are.
    every = Predictions.of(sample, sample.y).group(
        np.concatenate([s.test for s in study.splits.each])
    )
    held_out = every.group(np.concatenate([codes[s.test] >= 0 for s in study.splits.each]))
    held_out = replace(held_out, predicted=np.concatenate(predicted))
    score = np.concatenate(places)
    if stated is not None:
        held_out = replace(held_out, predicted=kind.certain(stated[row]))
        score = held_out.triage_scores
    return Rival(
        Recipe("current practice", (("column", column),)),
        # Each fold's own calibration would break ties against the rival, so its places rank it.
        replace(held_out, repeat=repeat, standardised=score),
        row,
        fold,
        score=score,
        event_rate=sample.mean_outcome,
        first_fold=FirstFold((), {}, training),
        seconds=perf_counter() - started,
        column=column,
        notes=_notes(cohort, column, stated is not None),
        is_predictor=bool(predictors_from(cohort, column).any()),
        has_own_levels=stated is not None,
        mean_risk=reduce(np.add, risks)[codes] / len(risks),
    )


def shared_rows(rivals: Sequence[Rival]) -> Ints:
    """The rows on which every rival was tested. They must be enough to compare on."""
    rows = reduce(np.intersect1d, (rival.row for rival in rivals))
    left = rivals[0].on_rows(rows).held_out
    sides = left.outcome.type.by_stratum(left.y)
    is_lopsided = any(left.take(side).patient_count < FEWEST_PER_OUTCOME for side in sides)
    if left.patient_count < FEWEST_PATIENTS or is_lopsided or np.ptp(left.y) == 0:
        raise _too_few([rival.column for rival in rivals])
    return rows


def predictors_from(cohort: Cohort, column: str) -> Bools:
    """Mark those that are the rival, or are worked out from it."""
    names = {column, *made_from(cohort.choices.derived, column)}
    return np.array([feature.name in names for feature in cohort.sample.features])


def recorded(columns: Sequence[str]) -> str:
    return f"a value for {'each of ' * (len(columns) > 1)}{listed(columns)}"


def _too_few(columns: Sequence[str]) -> WardlightError:
    return WardlightError(
        f"Too few of the tested patients have {recorded(columns)}. A comparison needs at least "
        f"{FEWEST_PATIENTS}, with {FEWEST_PER_OUTCOME} of each outcome if it is yes or no."
    )


def _objection(cohort: Cohort, column: str) -> str:
    values = cohort.values[column]
    if column in cohort.sample.outcome.columns:
        return "it is the outcome."
    if (column in cohort.roles and cohort.roles[column].identifies) or is_date(values):
        return "it holds identifiers or dates."
    if is_number(values):
        return "" if values.min() < values.max() else "it never varies."
    if not 2 <= values.nunique() <= MOST_TEXT_LEVELS:
        return f"text needs from 2 to {MOST_TEXT_LEVELS} levels."
    return ""


def _learn(
    codes: Ints, y: Floats, counts: Ints, numbers: Floats | None, outcome: Outcome
) -> tuple[Floats, Floats]:
    """Each level's place and its prediction."""
    kind = outcome.type
    seen = kind.certain(y)
    if numbers is None:
        totals = np.zeros((len(counts), *seen.shape[1:]))
        np.add.at(totals, codes, seen)
        # One imaginary average patient steadies a rare level, and stands in for an unseen one.
        means = ((totals + seen.mean(axis=0)).T / (np.bincount(codes, None, len(counts)) + 1)).T
        return _places(kind.triage_score(means), counts), means
    place, scores = _places(numbers, counts), kind.triage_score(seen)
    direction = -1 if place[codes] @ (scores - scores.mean()) < 0 else 1
    # A score is linear in its points, and a skewed marker nearer so in its ranks.
    scales = [direction * scale for scale in (numbers, ndtri(place + 0.5))]
    fits = [kind.calibrate(scale[codes], y).apply(scale) for scale in scales]
    return direction * place, min(fits, key=lambda each: float(kind.losses(y, each[codes]).sum()))


def _places(order: Floats, counts: Ints) -> Floats:
    """Each level's mid-rank among all the rows that have one, from −0.5 to 0.5."""
    _, rank = np.unique(order, return_inverse=True)
    shares = np.bincount(rank, counts) / counts.sum()
    places: Floats = (np.cumsum(shares) - shares / 2 - 0.5)[rank]
    return places


def _notes(cohort: Cohort, column: str, has_own_levels: bool) -> tuple[str, ...]:
    if has_own_levels:
        return (f"{column} has the outcome's own values, so they are taken as they stand.",)
    about = score_behind(cohort, column)
    return tuple(about.notes()) if about else ()
