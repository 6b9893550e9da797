"""How long each patient was followed and how that ended, and the estimators that allow for it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.discreet import Discreet

CENSORED, EVENT, COMPETING = range(3)

# A horizon is sound while this many patients, and this chance of still being followed, reach it...
FEWEST_AT_RISK, LEAST_FOLLOWED = 10, 0.1
# ...or while no more than this share were censored before it, as where every stay has ended.
FEW_CENSORED = 0.05


@dataclass(frozen=True)
class Horizon:
    """By when the event counts, and where a file keeps its follow-up."""

    time: float
    columns: tuple[str, ...]  # a number, or the dates on which follow-up began and ended
    unit: str = ""  # in the plural; "" where the file does not say
    competing: str = ""  # the label of what rules the event out, if anything does

    def span(self, time: float | None = None) -> str:
        """As in "by 90 days"."""
        amount = f"{self.time if time is None else time:,.6g}"
        unit = (self.unit or "units").removesuffix("s" * (amount == "1"))
        return f"{amount} {unit}" + f" of {self.columns[0]}" * (not self.unit)


@dataclass(frozen=True, eq=False)
class FollowUp(Discreet):
    """On a shared day, events come before censoring. Censoring at the horizon comes after it."""

    time: Floats
    ending: Ints  # CENSORED, EVENT or COMPETING
    horizon: float

    def take(self, rows: Ints | Bools) -> "FollowUp":
        return replace(self, time=self.time[rows], ending=self.ending[rows])

    @property
    def had_event(self) -> Bools:
        """By the horizon."""
        return np.asarray((self.ending == EVENT) & (self.time <= self.horizon))

    @property
    def lost(self) -> Bools:
        """Censored before the horizon, so that what happened by then is unknown."""
        return np.asarray((self.ending == CENSORED) & (self.time < self.horizon))

    @cached_property
    def _table(self) -> tuple[Floats, Ints, Ints]:
        """The distinct times, how many reached each, and endings × times."""
        times, place = np.unique(self.time, return_inverse=True)
        endings = np.bincount(self.ending * len(times) + place, minlength=3 * len(times))
        endings = endings.reshape(3, -1)
        return times, endings.sum(axis=0)[::-1].cumsum()[::-1], endings

    def at_risk(self, when: Floats) -> Ints:
        times, reached, _ = self._table
        return np.append(reached, 0)[np.searchsorted(times, when)]

    def followed(self, when: Floats | float) -> Floats:
        """The chance of not being censored before then: the Kaplan-Meier curve of censoring."""
        times, reached, endings = self._table
        exposed = np.maximum(reached - endings[EVENT] - endings[COMPETING], 1)
        curve = np.append(1.0, np.cumprod(1 - endings[CENSORED] / exposed))
        return np.asarray(curve[np.searchsorted(times, when)])

    def incidence(self, when: Floats | float, ending: int = EVENT) -> Floats:
        """Aalen and Johansen's risk by then. With no competing event it is 1 − Kaplan-Meier."""
        times, reached, endings = self._table
        free = np.cumprod(1 - (endings[EVENT] + endings[COMPETING]) / reached)
        steps = np.append(1.0, free[:-1]) * endings[ending] / reached
        return np.asarray(np.append(0.0, steps.cumsum())[np.searchsorted(times, when, "right")])

    @cached_property
    def weights(self) -> Floats:
        """Inverse probabilities of censoring: those whose outcome is known stand for the lost."""
        chance = self.followed(np.minimum(self.time, self.horizon))
        return np.where(self.lost, 0.0, 1 / chance)

    @cached_property
    def resampled(self) -> Ints:
        """Each row as often as it weighs, for a learner that takes no weights.

        Fractions are carried from row to row within each outcome, so the risk stays exact to one
        patient. No weight lies between 0 and 1, so every known outcome is there at least once.
        """
        order = np.lexsort((np.minimum(self.time, self.horizon), self.had_event))
        copies = np.empty(len(order), dtype=np.int64)
        copies[order] = np.diff(np.floor(self.weights[order].cumsum() + 0.5), prepend=0)
        return np.repeat(np.arange(len(order)), copies)

    @cached_property
    def longest_sound(self) -> float:
        times, reached, endings = self._table
        many_reach = (reached >= FEWEST_AT_RISK) & (self.followed(times) >= LEAST_FOLLOWED)
        few_left = endings[CENSORED].cumsum() - endings[CENSORED] <= FEW_CENSORED * len(self.time)
        return float(times[many_reach | few_left][-1])

    @property
    def is_sound(self) -> bool:
        """Whether enough is known of these patients at the horizon."""
        return bool(self.lost.mean() <= FEW_CENSORED or self.horizon <= self.longest_sound)
