"""Table 1: who the patients are, group by group."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset, Feature
from wardlight.core.intake import words
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.features import describe_feature, encode
from wardlight.core.intake.patients import first_rows
from wardlight.core.intake.rare import FEWEST_PATIENTS
from wardlight.core.intake.values import value_key

FINDING, MISSING, DIFFERENCE = "Finding", "Missing", "Standardised difference"
CAPTION = (
    "Median (quartiles), or patients (% of those with a value). Each patient counts once, with "
    "the values behind their first prediction. A standardised difference above 0.5 is a marked one."
)


def one_row_each(sample: Dataset) -> Dataset:
    """Each patient's first row, with the outcome of all their rows."""
    rows = first_rows(sample.patients)
    if len(rows) == len(sample):
        return sample
    first = sample.take(rows)
    y = sample.outcome.type.reduce(sample.y, sample.patients, "first")
    return replace(first, y=y[np.unique(sample.patients).searchsorted(first.patients)])


def by_outcome(sample: Dataset) -> dict[str, Dataset]:
    """The patients in two groups, such as those with the event and those without."""
    sample = one_row_each(sample)
    return {name: sample.take(rows) for name, rows in sample.outcome.type.halves(sample.y).items()}


def one_column(cohort: Cohort, name: str) -> Dataset:
    """Any column beside the outcome, whether or not it is a predictor."""
    table, patients = cohort.table, cohort.sample.patients
    features = (describe_feature(table, table.column(name), cohort.values[name], patients),)
    return replace(cohort.sample, X=encode(cohort.values, features)[0], features=features)


def table_one(cohort: Cohort) -> pd.DataFrame:
    """The predictors by outcome, as text. Columns that could identify a patient are left out."""
    return side_by_side(by_outcome(cohort.sample), cohort.identifying, overall=True)


def side_by_side(
    groups: Mapping[str, Dataset], hidden: Collection[str] = (), overall: bool = False
) -> pd.DataFrame:
    """Compare two samples that share their features, such as a cohort and a later one."""
    features = next(iter(groups.values())).features
    first, second = (one_row_each(sample).X.T for sample in groups.values())
    sizes = [first.shape[1], second.shape[1]]
    rows = [["Patients", *(f"{size:,}" for size in [sum(sizes), *sizes]), "", ""]]
    for feature, a, b in zip(features, first, second, strict=True):
        if feature.name in hidden:
            continue
        a, b = a[~np.isnan(a)], b[~np.isnan(b)]
        missing = f"{sum(sizes) - len(a) - len(b):,}"
        describe = _level_rows if feature.is_categorical else _amount_rows
        for place, (*cells, difference) in enumerate(describe(feature, a, b)):
            rows.append([*cells, "" if place else missing, difference])
    everyone = "All patients"
    frame = pd.DataFrame(rows, columns=[FINDING, everyone, *groups, MISSING, DIFFERENCE])
    return frame if overall else frame.drop(columns=everyone)


def _figure(value: float) -> str:
    text = f"{abs(value):,.0f}" if abs(value) >= 1000 else f"{abs(value):.4g}"
    # A true minus sign, since a spreadsheet takes text that starts with a hyphen for a formula.
    return "−" * bool(value < 0) + text


def _quartiles(values: Floats) -> str:
    if not len(values):
        return "–"
    # np.quantile's set-up costs more than the sort on the short columns of a wide table.
    places = (len(values) - 1) * np.array([0.25, 0.5, 0.75])
    ordered, below = np.sort(values), places.astype(int)
    above = np.minimum(below + 1, len(values) - 1)
    low, median, high = ordered[below] + (places - below) * (ordered[above] - ordered[below])
    return f"{_figure(median)} ({_figure(low)} to {_figure(high)})"


def _standardised(gap: float, variance_a: float, variance_b: float) -> str:
    pooled = (variance_a + variance_b) / 2
    return f"{gap / pooled**0.5:z.2f}" if pooled > 0 else ""


def _amount_rows(feature: Feature, a: Floats, b: Floats) -> list[list[str]]:
    difference = ""
    if min(len(a), len(b)) > 1:
        difference = _standardised(a.mean() - b.mean(), a.var(ddof=1), b.var(ddof=1))
    cells = map(_quartiles, (np.concatenate([a, b]), a, b))
    return [[feature.label, *cells, difference]]


def _level_rows(feature: Feature, a: Floats, b: Floats) -> list[list[str]]:
    levels = feature.levels
    in_a, in_b = (np.bincount(x.astype(int), minlength=len(levels)) for x in (a, b))
    if len(levels) == 2 and 0 < min(in_a + in_b) < FEWEST_PATIENTS:
        # Either row would give the other away.
        return [[feature.name, f"Alike in all but 1 to {FEWEST_PATIENTS - 1}", "–", "–", ""]]
    shown = [place for place, level in enumerate(levels) if value_key(level) not in words.NOT_FOUND]
    rows = []
    for place in shown if len(levels) == 2 and shown else range(len(levels)):
        counts = [(in_a[place] + in_b[place], len(a) + len(b))]
        counts += [(in_a[place], len(a)), (in_b[place], len(b))]
        cells = [f"{count:,} ({count / total:.1%})" if total else "–" for count, total in counts]
        difference = ""
        if 0 < counts[0][0] < FEWEST_PATIENTS:
            cells = [f"Fewer than {FEWEST_PATIENTS}", "–", "–"]
        elif len(a) and len(b):
            p, q = in_a[place] / len(a), in_b[place] / len(b)
            difference = _standardised(p - q, p * (1 - p), q * (1 - q))
        rows.append([f"{feature.name}: {levels[place]}", *cells, difference])
    return rows
