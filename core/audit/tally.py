"""Observed against expected, for any group of patients."""

from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd
from scipy import stats

from wardlight.core.audit.joining import UNDATED
from wardlight.core.validation.intervals import Estimate, wilson

# Events are often known sooner than their absence, so beyond this share waiting there is no ratio.
MOST_WAITING = 0.1
_MOST_PERIODS = 13


@dataclass(frozen=True)
class Tally:
    """`observed` and `expected` are of those with an outcome: counts of events, or else means."""

    patients: int
    waiting: int
    observed: float
    expected: float
    comparison: Estimate  # their ratio, for events, or else their difference

    @property
    def known(self) -> int:
        return self.patients - self.waiting

    @property
    def is_settled(self) -> bool:
        return self.known > 0 and self.waiting <= MOST_WAITING * self.patients


def tally(patients: pd.DataFrame, is_risk: bool) -> Tally:
    known = patients[patients["observed"].notna()]
    observed, predicted = known["observed"].to_numpy(), known["predicted"].to_numpy()
    count, waiting, comparison = len(known), len(patients) - len(known), Estimate()
    can_compare = count > 1 and waiting <= MOST_WAITING * len(patients)
    if is_risk:
        totals = float(observed.sum()), float(predicted.sum())
        if can_compare and totals[1] > 0:
            comparison = wilson(totals[0], count).mapped(lambda share: share * count / totals[1])
    else:
        totals = (float(observed.mean()), float(predicted.mean())) if count else (nan, nan)
        if can_compare:
            reach = float(stats.t.ppf(0.975, count - 1) * stats.sem(observed - predicted))
            gap = totals[0] - totals[1]
            comparison = Estimate(gap, gap - reach, gap + reach)
    return Tally(len(patients), waiting, *totals, comparison)


def periods(day: pd.Series) -> pd.Series:
    """Weeks from the first list; or months, quarters or years, so that they fit a page."""
    dated = day[day != UNDATED]
    labels = pd.Series("Undated", day.index)
    if dated.empty:
        return labels
    weeks = (dated - dated.min()) // 7
    if weeks.max() < _MOST_PERIODS:
        starts = dated.min() + 7 * weeks
        named = starts.map({each: f"Week from {date_of(each)}" for each in starts.unique()})
    else:
        dates = pd.to_datetime(dated, unit="D").dt
        spans = (dates.to_period(span) for span in "MQ")
        fitting = (each for each in spans if each.nunique() <= _MOST_PERIODS)
        named = next(fitting, dates.year).astype("str")
    labels[dated.index] = named
    return labels


def date_of(day: int) -> str:
    return "" if day == UNDATED else str(np.datetime64(int(day), "D"))
