"""Observed against expected, for any group of patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.core.audit.joining import UNDATED
from wardlight.core.audit.yardsticks import Means
from wardlight.core.validation.intervals import Estimate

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


def tally(patients: pd.DataFrame, yardstick: Means) -> Tally:
    known = patients[patients["observed"].notna()]
    sides = known["observed"].to_numpy(), known["predicted"].to_numpy()
    waiting = len(patients) - len(known)
    can_compare = len(known) > 1 and waiting <= MOST_WAITING * len(patients)
    compared = yardstick.compare(*sides) if can_compare else Estimate()
    observed, expected = map(yardstick.total, sides)
    return Tally(len(patients), waiting, observed, expected, compared)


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
