"""The ward in order of urgency."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.assessment import Assessment, assess
from wardlight.core.triage.bands import BY_HAND, HIGH, LOW, MARKS, NAMES, BandRule, Bands, Rankable
from wardlight.core.triage.beside import Beside
from wardlight.core.triage.explaining.explanation import reasons
from wardlight.core.triage.matching.account import changes_made
from wardlight.core.triage.matching.matched_file import MatchedFile, has_repeats, needed_columns
from wardlight.core.triage.routine.bedside import Overrule
from wardlight.core.triage.routine.naming import ListChoices, Naming
from wardlight.core.triage.saved.descriptions import answer_with_interval, band_names, band_range
from wardlight.core.triage.wording import finding
from wardlight.core.work import Progress, no_progress


@dataclass(frozen=True, eq=False)
class ScoredWard(Discreet):
    """All that does not depend on the bands."""

    ward: MatchedFile
    assessment: Assessment
    _reasons: dict[int, list[str]] = field(default_factory=dict)

    def explain(self, entries: Ints, progress: Progress = no_progress) -> None:
        """Work out the weightiest findings of those entries that still lack them."""
        lacking = self.unexplained(entries)
        found = reasons(self.ward.saved, self.assessment.X[lacking], progress)
        self._reasons.update(zip(lacking, found, strict=True))

    def unexplained(self, entries: Ints) -> list[int]:
        ranked = entries[~self.assessment.by_hand[entries]]
        return [entry for entry in ranked.tolist() if entry not in self._reasons]

    def reasons_of(self, entry: int) -> list[str]:
        return self._reasons.get(entry, [])


def score(ward: MatchedFile) -> ScoredWard:
    ward.refuse_unless_ready()
    accepted, unreadable, lost = ward.fixes.accepted, ward.patients.unreadable, ward.impossible
    return ScoredWard(ward, assess(ward.saved, ward.X, ward.unseen, unreadable, accepted, lost))


@dataclass(frozen=True)
class Line(Discreet):
    """One patient in words."""

    identifier: str
    answer: str
    band: int
    band_label: str
    reasons: list[str]
    flags: str
    chances: str = ""  # of each level or class
    score: str = ""  # a bedside score's, beside the answer
    remarks: tuple[str, ...] = ()  # what was typed or overruled, and any other lines of theirs
    group: str = ""
    # Since earlier lists:
    change: str = ""
    moved_by: Sequence[str] = ()
    trend: str = ""


@dataclass(frozen=True, eq=False)
class TriageList(Discreet):
    scored: ScoredWard
    bands: Bands
    model_band: Ints  # of each entry
    order: Ints  # the entries: those to assess by hand, then the rest by urgency
    beside: Beside | None = None
    choices: ListChoices = field(default_factory=ListChoices)
    overruled: Mapping[int, Overrule] = field(default_factory=dict)  # by entry

    def with_overruled(self, by_row: Mapping[int, Overrule]) -> "TriageList":
        """An overruled patient moves to their new band, and in it lies by the model's answer."""
        entries = self.ward.patients.entry_of_row
        overruled = {int(entries[row]): each for row, each in by_row.items() if row < len(entries)}
        if not overruled:
            return self
        band = replace(self, overruled=overruled).band
        order = self.order[np.argsort(band[self.order], kind="stable")]
        return replace(self, overruled=overruled, order=order)

    @cached_property
    def band(self) -> Ints:
        """Of each entry, after any overruling."""
        band = self.model_band.copy()
        band[list(self.overruled)] = [each.band for each in self.overruled.values()]
        return band

    @cached_property
    def band_names(self) -> tuple[str, ...]:
        return band_names(self.ward.saved, self.bands)

    def band_label(self, band: int) -> str:
        return f"{MARKS[band]} {self.band_names[band]}"

    @cached_property
    def naming(self) -> Naming:
        return Naming.of(self.ward, self.choices)

    @property
    def ward(self) -> MatchedFile:
        return self.scored.ward

    @cached_property
    def counts(self) -> list[int]:
        counts: list[int] = np.bincount(self.band, minlength=len(NAMES)).tolist()
        return counts

    @property
    def noun(self) -> str:
        """What a line stands for."""
        return "record" if has_repeats(self.ward.patients) else "patient"

    def headline(self) -> str:
        outcome, high, by_hand = self.ward.saved.outcome, self.counts[HIGH], self.counts[BY_HAND]
        everyone = counted(len(self.order), self.noun)
        if self.scored.assessment.by_hand.all():
            return f"Of {everyone}, the model can rank none: assess them by hand."
        if why := outcome.type.why_no_order:
            return f"{why}, so the {everyone} are in the file's order: assess them by hand."
        title = outcome.type.answer_title
        sentence = (
            f"Of {everyone}, {high:,} {'is' if high == 1 else 'are'} high priority "
            f"({title[0].lower()}{title[1:]}: {band_range(outcome, self.bands, HIGH)})"
        )
        sentence += f" and {by_hand:,} must be assessed by hand." if by_hand else "."
        if count := len(self.overruled):
            sentence += f" That is after a clinician overruled {counted(count, 'band')}."
        return sentence

    def matching(self, band: int | None, text: str) -> Ints:
        """Group by group, the entries of one band or of all, whose names contain `text`."""
        fits = np.full(len(self.band), True) if band is None else self.band == band
        if text.strip():
            names = self.naming.labels + " " + self.naming.identifiers
            fits &= names.str.contains(text.strip(), case=False, regex=False).to_numpy(bool)
        return self.in_groups(np.compress(fits[self.order], self.order))

    def in_groups(self, entries: Ints) -> Ints:
        """The group with the most urgent patient comes first."""
        if (groups := self.naming.groups) is None:
            return entries
        return entries[np.argsort(pd.factorize(groups.take(entries))[0], kind="stable")]

    def identifiers(self, entries: Ints) -> list[str]:
        """With the row, where one patient has several lines or shares a label."""
        names: list[str] = self.naming.labels.take(entries).tolist()
        rows, unclear = self.ward.patients.first_rows[entries] + 1, self._needs_row[entries]
        return [
            f"{name} (row {row})" if needs_row else name
            for name, row, needs_row in zip(names, rows, unclear, strict=True)
        ]

    @cached_property
    def _needs_row(self) -> Bools:
        return self.naming.labels.duplicated(keep=False).to_numpy() | has_repeats(
            self.ward.patients
        )

    @cached_property
    def _line_counts(self) -> Ints:
        """For each entry, how many have its identifier. Another ward's bed 3 is another bed."""
        names, groups = self.naming.identifiers, self.naming.groups
        codes = pd.factorize(names if groups is None else names + "\n" + groups)[0]
        return np.where(names == "", 1, np.bincount(codes)[codes])

    def typed_in(self, entry: int) -> str:
        """What was typed for this entry, in words."""
        ward, inputs = self.ward, self.ward.saved.schema.inputs
        typed = [finding(inputs[place], x) for place, x in ward.typed.get(entry, {}).items()]
        return "; ".join(["Added by hand"] * (entry >= len(self.band) - ward.added) + typed)

    def remarks(self, entry: int) -> Iterator[str]:
        if overrule := self.overruled.get(entry):
            own = self.band_names[self.model_band[entry]]
            yield f"Overruled: {overrule.reason}. The model's band: {own}"
        if typed := self.typed_in(entry):
            yield f"✎ {typed}" if typed.startswith("Added by") else f"✎ Typed in: {typed}"
        if (count := self._line_counts[entry]) > 1:
            yield f"One of {count:,} lines with this identifier"

    def lines(self, entries: Ints) -> list[Line]:
        assessment, saved, groups = self.scored.assessment, self.ward.saved, self.naming.groups

        def line(entry: int, name: str, flags: str) -> Line:
            answer = chances = ""
            if not assessment.by_hand[entry]:
                level, chances = assessment.level_and_chances(entry)
                answer = answer_with_interval(saved, float(assessment.predicted[entry]))
                answer = f"{level} · {saved.outcome.type.scale.noun} {answer}" if level else answer
            band = int(self.band[entry])
            return Line(
                name,
                answer,
                band,
                self.band_label(band),
                self.scored.reasons_of(entry),
                flags,
                chances,
                self.beside.words(np.array([entry]))[0] if self.beside else "",
                tuple(self.remarks(entry)),
                "" if groups is None else groups.iloc[entry],
            )

        return [
            line(entry, name, flags)
            for entry, name, flags in zip(
                entries.tolist(), self.identifiers(entries), assessment.flags(entries), strict=True
            )
        ]

    def notes(self) -> list[str]:
        """What was done to the file on the way to the list."""
        patients, needed = self.ward.patients, set(needed_columns(self.ward.saved))
        needed -= self.ward.fixes.left_out
        coded = [
            f"{column.name} ({', '.join(column.likely_codes)})"
            for column in patients.table.columns
            if column.likely_codes and column.name in needed
        ]
        codes = [f"Taken as results, though they may mean “not measured”: {listed(coded, 4)}."]
        return [
            *patients.table.layout.remarks,
            *(note.text for note in patients.notes),
            *changes_made(self.ward),
            *self.ward.fixes.in_words(),
            *(codes if coded else []),
            *self._cautions(),
            *(self.beside.notes(self.band == LOW) if self.beside else []),
        ]

    def _cautions(self) -> Iterator[str]:
        ward = self.ward
        inputs, supplied = ward.saved.schema.inputs, ward.patients.supplied.X
        if blank := [
            inputs[place].name
            for place in ward.saved.inputs_by_importance
            if inputs[place].name not in ward.fixes.left_out and np.isnan(supplied[:, place]).all()
        ]:
            yield f"Nobody has a result for {listed(blank)}, which the model uses."
        if shared := int((self._line_counts > 1).sum()):
            yield f"{shared:,} lines share an identifier with another, and each has its own answer."
        if ward.added:
            yield f"Added by hand: {counted(ward.added, 'patient')}."
        if ward.typed:
            yield f"Values were typed in for {counted(len(ward.typed), 'patient')}, as marked."


def rank(scored: ScoredWard, rule: BandRule | None = None) -> TriageList:
    saved, assessment = scored.ward.saved, scored.assessment
    predicted = assessment.predicted
    by_hand = assessment.by_hand | bool(saved.outcome.type.why_no_order)
    rankable = Rankable(predicted[~by_hand], scored.ward.patients.patients[~by_hand])
    bands = saved.bands_by(rule or BandRule(), rankable)
    # Those to assess by hand keep the file's order, which implies no ranking among them.
    band = np.where(by_hand, BY_HAND, assessment.band_by(bands))
    order = np.lexsort((np.where(by_hand, 0, -bands.urgency(predicted)), band))
    return TriageList(scored, bands, band, order)
