"""Split patients by any column: its categories, its quarters, or calendar periods."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.rare import FEWEST_PATIENTS

MOST_GROUPS = 20
OTHERS, NOT_RECORDED = "All others", "Not recorded"
_PERIODS = ("Y", "Q", "M", "W")


@dataclass(frozen=True, eq=False)
class Groups(Discreet):
    column: str
    labels: tuple[str, ...]
    of_row: Ints  # for each row of the sample, its place in `labels`
    is_private: bool = False  # the labels may be names or codes, which stay out of reports


def grouping_columns(cohort: Cohort) -> list[str]:
    """The columns that patients can be grouped by, categories first."""
    columns = [
        column
        for column in cohort.table.columns
        if column.name in cohort.roles
        and column.name != cohort.choices.patient
        and cohort.roles[column.name].usable
    ]
    hidden = cohort.identifying
    columns.sort(key=lambda column: (column.name in hidden, column.kind != "category"))
    return [column.name for column in columns]


def groups_by(cohort: Cohort, column: str) -> Groups:
    values = cohort.values[column]
    is_date = pd.api.types.is_datetime64_any_dtype(values)
    codes, labels = _periods(values) if is_date else _levels(values)
    codes, labels = np.where(codes < 0, len(labels), codes), [*labels, NOT_RECORDED]
    pairs = pd.DataFrame({"group": codes, "patient": cohort.sample.patients}).drop_duplicates()
    sizes = np.bincount(pairs["group"], minlength=len(labels))
    largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
    kept = np.sort(largest[sizes[largest] >= FEWEST_PATIENTS])
    place = np.full(len(labels), len(kept))
    place[kept] = np.arange(len(kept))
    of_row = place[codes]
    if of_row.min() == of_row.max():
        raise WardlightError(
            f"{column} does not split the patients into groups of {FEWEST_PATIENTS} or more."
        )
    named = [*(labels[index] for index in kept), OTHERS][: of_row.max() + 1]
    return Groups(column, tuple(named), of_row, column in cohort.identifying and not is_date)


def _levels(values: pd.Series) -> tuple[Ints, list[str]]:
    is_number = pd.api.types.is_float_dtype(values)
    if is_number and values.nunique() > MOST_GROUPS:
        return _quarters(values)
    codes, levels = pd.factorize(values, sort=True)
    return codes, [f"{level:.12g}" if is_number else str(level) for level in levels]


def _quarters(values: pd.Series) -> tuple[Ints, list[str]]:
    # Rounded, so that each label states the very cut that was made.
    quartiles = values.quantile([0.25, 0.5, 0.75])
    cuts = sorted({float(f"{quartile:.4g}") for quartile in quartiles})
    between = [f"over {low:.12g}, up to {high:.12g}" for low, high in pairwise(cuts)]
    codes = np.where(values.isna(), -1, np.searchsorted(cuts, values))
    return codes, [f"up to {cuts[0]:.12g}", *between, f"over {cuts[-1]:.12g}"]


def _periods(dates: pd.Series) -> tuple[Ints, list[str]]:
    """The longest calendar period of which the dates span at least three."""
    for length in _PERIODS:
        codes, periods = pd.factorize(dates.dt.to_period(length), sort=True)
        if len(periods) >= 3:
            break
    if length == "W":
        return codes, [f"week of {period.start_time:%Y-%m-%d}" for period in periods]
    return codes, [str(period) for period in periods]
