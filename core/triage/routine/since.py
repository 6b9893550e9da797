"""Today's list beside earlier ones: who is new, has gone, has changed band or is rising."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.words import names_place
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.bands import BY_HAND, as_exported
from wardlight.core.triage.explaining.explanation import what_moved
from wardlight.core.triage.routine.past_list import OVERRULED, PastList, in_order
from wardlight.core.triage.routine.roster import Matches, Roster, match
from wardlight.core.triage.triage_list import Line, TriageList
from wardlight.core.work import checkpoint

# What has become of each patient, in the order in which they are shown.
RISING, BAND_UP, UNRANKED, NEW, BAND_DOWN, FALLING, RANKED, STEADY, UNMATCHED, FURTHER = range(10)
CHANGES = (
    *("rising", "higher band", "no longer ranked", "new", "lower band", "falling", "now ranked"),
    *("steady", "not matched", "further line"),
)
_SIGNS = "↑↑?+↓↓·"
# A risk is rising if it has gained this much, and its odds have grown by this factor.
_LEAST_RISE, _LEAST_ODDS_RATIO = 0.05, 1.5
_MOST_EXPLAINED = 200  # in the table of changes
_LONGEST_TREND = 7  # earlier lists


@dataclass(frozen=True, eq=False)
class Since(Discreet):
    """Each array has a value for each of today's entries."""

    triage: TriageList
    lists: Sequence[PastList]  # oldest first; changes are from the last
    matches: Matches  # with the last, in the order of today's list
    places: Ints  # entries × lists: the patient's line there, or -1
    _moved: dict[int, list[str]] = field(default_factory=dict)

    @property
    def last(self) -> PastList:
        return self.lists[-1]

    @cached_property
    def trends(self) -> Floats:
        """Entries × the lists and then today. NaN where the patient had no answer."""
        assessment = self.triage.scored.assessment
        earlier = (
            np.append(each.predicted, np.nan)[lines]
            for each, lines in zip(self.lists, self.places.T, strict=True)
        )
        return np.column_stack(
            [*earlier, np.where(assessment.by_hand, np.nan, assessment.predicted)]
        )

    @cached_property
    def change(self) -> Floats:
        # An export may have lost its last digits in a spreadsheet, which is no change.
        before, now = self.trends[:, -2:].T
        return np.where(np.abs(now - before) <= 1e-9 * np.abs(now), 0, now - before)

    @cached_property
    def status(self) -> Ints:
        """By the model's own answers and bands, so that overruling hides no rise."""
        triage, found, lines = self.triage, self.matches, self.places[:, -1]
        before, now = self.last.model_band[lines], triage.model_band
        worse, is_large = triage.bands.urgency(self.change), self._is_large()
        is_new, is_unsure = np.zeros((2, len(now)), dtype=bool)
        is_new[triage.order], is_unsure[triage.order] = found.is_new, found.is_unsure
        ways = {
            NEW: is_new,
            UNMATCHED: is_unsure,
            FURTHER: lines < 0,
            RISING: is_large & (worse > 0),
            FALLING: is_large & (worse < 0),
            STEADY: now == before,
            UNRANKED: now == BY_HAND,
            RANKED: before == BY_HAND,
            BAND_UP: now < before,
        }
        return np.select(list(ways.values()), list(ways), BAND_DOWN)

    def _is_large(self) -> Bools:
        saved = self.triage.ward.saved
        low, high = np.minimum(*self.trends[:, -2:].T), np.maximum(*self.trends[:, -2:].T)
        if saved.outcome.type.scale.is_risk:
            odds_grew = high * (1 - low) >= _LEAST_ODDS_RATIO * low * (1 - high)
            return np.asarray((high - low >= _LEAST_RISE) & odds_grew)
        # Half the interquartile range of the held-out predictions.
        binned = saved.binned_outcomes
        quartiles = np.interp(
            [0.25, 0.75], binned.rows.cumsum()[:-1] / binned.rows.sum(), binned.edges
        )
        return np.asarray(high - low > np.ptp(quartiles) / 2)

    @cached_property
    def changed(self) -> Ints:
        """The entries with something to tell, by kind of change and then by its size."""
        entries = self.triage.order[self.status[self.triage.order] < STEADY]
        size = np.nan_to_num(np.abs(self.change[entries]))
        return entries[np.lexsort((-size, self.status[entries]))]

    @property
    def worse(self) -> Ints:
        """Those who must not be overlooked, wherever they stand in the list."""
        return self.changed[self.status[self.changed] <= UNRANKED]

    @cached_property
    def gone(self) -> pd.DataFrame:
        """Each one's identifier, last answer and last band."""
        last, lines = self.last, np.flatnonzero(self.matches.is_gone)
        noun = self.triage.ward.saved.outcome.type.scale.noun
        return pd.DataFrame(
            {
                "patient": last.roster.identifiers.take(lines).to_pandas(),
                f"previous_{noun}": last.predicted[lines],
                "previous_band": as_exported(last.band[lines]),
            }
        )

    def gone_in_words(self, most: int) -> str:
        scale = self.triage.ward.saved.outcome.type.scale
        each = (
            name if np.isnan(answer) else f"{name} (was {scale.text(answer)})"
            for name, answer, _ in self.gone.itertuples(index=False)
        )
        return f"Gone: {listed(each, most)}." if len(self.gone) else ""

    def headline(self) -> str:
        counts = np.bincount(self.status, minlength=len(CHANGES)).tolist()
        lines = self.places[:, -1]
        before, now = self.last.model_band[lines], self.triage.model_band
        parts = (
            (counts[RISING], "rising"),
            (int(((lines >= 0) & (before != now)).sum()), "in another band"),
            (counts[NEW], "new"),
            (int(self.matches.is_gone.sum()), "gone"),
        )
        return f"Since {self.last.title}: {', '.join(f'{n:,} {what}' for n, what in parts)}."

    def notes(self) -> list[str]:
        """They name nobody."""
        return [self.headline(), *self.cautions()]

    def cautions(self) -> Iterator[str]:
        column = self.triage.naming.heading
        if others := [each.name for each in self.lists if not each.is_of_this_model]:
            yield f"Another model may have made {listed(others)}, so a change may be the model's."
        if count := int(self.matches.is_reused.sum()):
            yield (
                f"Taken as new: {counted(count, 'patient')} whose {column} was on the earlier list "
                "with another age, sex, name, date of birth or admission."
            )
        if count := int(self.matches.is_unsure.sum()):
            yield (
                f"Not matched: {counted(count, 'patient')} with no {column}, or with nothing "
                "beside it to show that they are the same person."
            )
        if self.matches.by_age and self.triage.choices.identifier:
            yield (
                f"Patients are known only by {column}, age and sex, so a newcomer who shares those "
                "with the last patient is taken for them."
            )
        if self.matches.is_new.all():
            yield "Nobody of today's is on the earlier list. Check that it is this ward's."
        if len(self.lists) > 1 and (undated := [x.name for x in self.lists if not x.made]):
            yield f"No date is in {listed(undated)}: taken as the oldest, in the order given."

    def moved_by(self, entry: int) -> list[str]:
        """The findings that moved the answer most. Empty where nothing much has changed."""
        if self.status[entry] >= STEADY or not abs(self.change[entry]) > 0:
            return []
        if entry not in self._moved:
            checkpoint()
            before, now = (
                self.last.X[self.places[entry, -1]],
                self.triage.scored.assessment.X[entry],
            )
            saved = self.triage.ward.saved
            self._moved[entry] = what_moved(saved, before, now, self.trends[entry, -2])
        return self._moved[entry]

    def lines(self, entries: Ints) -> list[Line]:
        """The list's own, each with what has changed."""
        has_trend = (~np.isnan(self.trends[entries, :-2])).any(axis=1)
        trends = np.where(has_trend, self._trends_in_words(entries), "").tolist()
        return [
            replace(line, change=self.words(entry), moved_by=self.moved_by(entry), trend=trend)
            for entry, line, trend in zip(
                entries.tolist(), self.triage.lines(entries), trends, strict=True
            )
        ]

    def words(self, entry: int) -> str:
        """Such as "↑ Rising: was 10%, Low"."""
        status, line = int(self.status[entry]), self.places[entry, -1]
        if status == FURTHER:
            return ""
        said = CHANGES[status].capitalize()
        said = f"{_SIGNS[status]} {said}" if status < STEADY else said
        if line < 0:
            return said
        before, names = self.trends[entry, -2], self.triage.band_names
        band = names[self.last.model_band[line]]
        scale = self.triage.ward.saved.outcome.type.scale
        said += "" if np.isnan(before) else f": was {scale.text(before)}, {band}"
        if OVERRULED in self.last.cells and (why := self.last.cells[OVERRULED][line].as_py()):
            said += f", and overruled to {names[self.last.band[line]]} ({why})"
        return said

    def _trends_in_words(self, entries: Ints) -> list[str]:
        """Such as "8.0% → 10% → 35%", from the first list that had an answer."""
        text = self.triage.ward.saved.outcome.type.scale.text
        return [
            " → ".join("–" if x != x else text(x) for x in answers).lstrip("– →")
            for answers in self.trends[entries].tolist()
        ]

    def columns(self, entries: Ints, with_reasons: bool) -> dict[str, object]:
        lines, noun = self.places[entries, -1], self.triage.ward.saved.outcome.type.scale.noun
        columns = {
            f"previous_{noun}": self.trends[entries, -2],
            "change": self.change[entries],
            "previous_band": as_exported(np.where(lines < 0, -1, self.last.band[lines])),
            "since": pd.array(list(CHANGES), "str").take(self.status[entries]),
        }
        if len(self.lists) > 1:
            columns["trend"] = self._trends_in_words(entries)
        if with_reasons:
            columns["moved_by"] = ["; ".join(self.moved_by(entry)) for entry in entries.tolist()]
        return columns

    def table(self) -> pd.DataFrame:
        """Only those who have changed, the steepest rise first, and then those who have gone."""
        triage, entries = self.triage, self.changed
        changed = {
            "patient": triage.identifiers(entries),
            triage.ward.saved.outcome.type.scale.noun: self.trends[entries, -1],
            "band": as_exported(triage.band[entries]),
            **self.columns(entries, with_reasons=False),
            "moved_by": [
                "; ".join(self.moved_by(entry)) if place < _MOST_EXPLAINED else ""
                for place, entry in enumerate(entries.tolist())
            ],
        }
        return pd.concat([pd.DataFrame(changed), self.gone.assign(since="gone")], ignore_index=True)


def compare(triage: TriageList, earlier: Sequence[PastList], any_model: bool = False) -> Since:
    lists, naming = in_order(earlier)[-_LONGEST_TREND:], triage.naming
    if not naming.heading:
        raise WardlightError(
            "Nothing in today's file identifies its patients, and they are never matched by their "
            "place in it. Name the column that does.",
            "no_identifier",
            {"id": None},
        )
    today, found = naming.roster(triage.order), []
    for each in lists:
        _check(each, triage, any_model)
        found.append(_matched(today, each))
    lines = np.empty((len(today), len(lists)), dtype=np.int64)
    lines[triage.order] = np.column_stack([each.earlier for each in found])
    _refuse_other_wards(lists, lines >= 0)
    return Since(triage, lists, found[-1], lines)


def _refuse_other_wards(lists: Sequence[PastList], is_on: Bools) -> None:
    """Changes are from the last list, so the patients of one made beside it would all seem new."""
    last = lists[-1]
    for each, has in zip(lists[:-1], is_on.T, strict=False):
        is_beside = each.made and last.made and each.made.date() == last.made.date()
        if is_beside and has.any() and not (has & is_on[:, -1]).any():
            raise WardlightError(
                f"{each.title} and {last.title} are of one day, and share none of today's "
                "patients. Compare each ward's file with its own lists."
            )


def _matched(today: Roster, past: PastList) -> Matches:
    """Refused where everyone would seem new, or a newcomer could pass for the last patient."""
    earlier = past.roster
    if earlier.is_cut_short:
        raise WardlightError(
            f"In {past.name}, a spreadsheet has cut {earlier.column} short, to the likes of "
            "1.23457E+11. Use the list as it was exported. The Excel download keeps long numbers."
        )
    found = match(today, earlier)
    is_empty = (found.earlier < 0).all()
    if fold_name(today.column) != fold_name(earlier.column) and (
        is_empty or names_place(today.column) != names_place(earlier.column)
    ):
        raise WardlightError(
            f"{past.name} knows patients by {earlier.column}, and today's list by {today.column}. "
            "Name a column that both have.",
            "no_identifier",
            {"id": None},
        )
    if is_empty and found.by_age:
        raise WardlightError(
            f"Only {today.column}, age and sex tell these patients apart, so a newcomer could be "
            "taken for the last patient. Put a hospital number, name or date of admission in the "
            f"file, or go by {today.column} all the same.",
            "only_a_bed",
            {"id": today.column},
        )
    return found


def _check(past: PastList, triage: TriageList, any_model: bool) -> None:
    made, column, saved = triage.choices.made, triage.naming.heading, triage.ward.saved
    if not (past.is_of_this_model or any_model):
        how = (
            f"was made by another model ({past.model}, where this is {saved.fingerprint})"
            if past.model
            else "names no model, and this one does not give the same answers to its values"
        )
        raise WardlightError(
            f"{past.name} {how}. A change might be the model's and not the patient's. Rank that "
            "day's file again with this model, or compare the lists all the same.",
            "other_model",
            {"any_model": True},
        )
    if made and past.made and past.made > made:
        raise WardlightError(
            f"{past.title} is later than this list, which is for {made:%Y-%m-%d %H:%M}."
        )
    if not past.roster.column:
        raise WardlightError(f"{past.name} has no {column}, so its patients cannot be matched.")
