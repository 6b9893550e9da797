"""The ward in order of urgency."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wardlight.core.arrays import Bools, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.assessment import Assessment, assess
from wardlight.core.triage.bands import BY_HAND, HIGH, LOW, MARKS, NAMES, BandRule, Bands, Rankable
from wardlight.core.triage.beside import Beside
from wardlight.core.triage.explaining.explanation import reasons
from wardlight.core.triage.matching.account import changes_made
from wardlight.core.triage.matching.matched_file import MatchedFile, has_repeats, needed_columns
from wardlight.core.triage.saved.descriptions import answer_with_interval, band_range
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
    reasons: list[str]
    flags: str
    chances: str = ""  # of each level or class
    score: str = ""  # a bedside score's, beside the answer

    @property
    def band_label(self) -> str:
        return f"{MARKS[self.band]} {NAMES[self.band]}"


@dataclass(frozen=True, eq=False)
class TriageList(Discreet):
    scored: ScoredWard
    bands: Bands
    band: Ints  # of each entry
    order: Ints  # the entries: those to assess by hand, then the rest by urgency
    beside: Beside | None = None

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
        return sentence + (f" and {by_hand:,} must be assessed by hand." if by_hand else ".")

    def matching(self, band: int | None, text: str) -> Ints:
        """In order, the entries of one band or of all, whose identifiers contain `text`."""
        fits = np.full(len(self.band), True) if band is None else self.band == band
        if text.strip():
            names = self.ward.patients.identifiers
            fits &= names.str.contains(text.strip(), case=False, regex=False).to_numpy(bool)
        return np.compress(fits[self.order], self.order)

    def identifiers(self, entries: Ints) -> list[str]:
        """With the row, where one patient has several lines or shares an identifier."""
        patients = self.ward.patients
        names: list[str] = patients.identifiers.take(entries).tolist()
        rows, unclear = patients.first_rows[entries] + 1, self._needs_row[entries]
        return [
            f"{name} (row {row})" if needs_row else name
            for name, row, needs_row in zip(names, rows, unclear, strict=True)
        ]

    @cached_property
    def _needs_row(self) -> Bools:
        patients = self.ward.patients
        return patients.identifiers.duplicated(keep=False).to_numpy() | has_repeats(patients)

    def lines(self, entries: Ints) -> list[Line]:
        assessment, saved = self.scored.assessment, self.ward.saved

        def line(entry: int, name: str, flags: str) -> Line:
            answer = chances = ""
            if not assessment.by_hand[entry]:
                level, chances = assessment.level_and_chances(entry)
                answer = answer_with_interval(saved, float(assessment.predicted[entry]))
                answer = f"{level} · {saved.outcome.type.scale.noun} {answer}" if level else answer
            reasons = self.scored.reasons_of(entry)
            score = self.beside.words(np.array([entry]))[0] if self.beside else ""
            return Line(name, answer, int(self.band[entry]), reasons, flags, chances, score)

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
            *(self.beside.notes(self.band == LOW) if self.beside else []),
        ]


def rank(scored: ScoredWard, rule: BandRule | None = None) -> TriageList:
    saved, assessment = scored.ward.saved, scored.assessment
    predicted = assessment.predicted
    by_hand = assessment.by_hand | bool(saved.outcome.type.why_no_order)
    rankable = Rankable(predicted[~by_hand], scored.ward.patients.patients[~by_hand])
    bands = saved.bands_by(rule or BandRule(), rankable)
    # Those to assess by hand keep the file's order, which implies no ranking among them.
    order = np.argsort(np.where(by_hand, -np.inf, -bands.urgency(predicted)), kind="stable")
    return TriageList(scored, bands, np.where(by_hand, BY_HAND, bands.assign(predicted)), order)
