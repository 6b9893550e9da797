"""What a reader must know about a validation's file before its figures. None quotes a patient."""

from collections.abc import Iterator

import numpy as np

from wardlight.core.arrays import Bools
from wardlight.core.dataset import Dataset
from wardlight.core.intake.account import of_copies
from wardlight.core.intake.copies import join_copies
from wardlight.core.intake.table import FATES, Column
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.assessment import FAR, assess
from wardlight.core.triage.matching.account import changes_made
from wardlight.core.triage.matching.matched_file import MatchedFile, has_repeats, needed_columns


def doubtful_codes(ward: MatchedFile) -> tuple[str, ...]:
    """A sentence for each column in use whose likely code for missing was taken as a result."""
    tested, sentences = _tested(ward), []
    for column in _columns_in_use(ward):
        if not (codes := [float(code) for code in column.likely_codes]):
            continue
        unconverted = ward.patients.entries.reduce(ward.patients.table.values[[column.name]])
        if count := int(unconverted[column.name][tested].isin(codes).sum()):
            sentences.append(
                f"{column.name} is {' or '.join(column.likely_codes)} for {_share(ward, count)}. "
                "That may mean “not measured”, but it was taken as a result."
            )
    return tuple(sentences)


def file_notes(ward: MatchedFile, sample: Dataset) -> tuple[str, ...]:
    """All else that was doubted, changed or left out. `sample` is those with an outcome."""
    saved, patients = ward.saved, ward.patients
    notes = [
        *patients.table.layout.remarks,
        *changes_made(ward),
        *ward.fixes.in_words(ward.spell_for_report),
        *(note.text for note in patients.notes),
    ]
    if unknown := len(patients) - len(sample) - patients.not_at_risk:
        notes.append(
            f"Left out, since {' or '.join(saved.outcome.columns)} is blank or not a value that "
            f"the model knows: {unknown:,} of {len(patients):,}."
        )
    copies = of_copies(join_copies(sample.X.T, sample.patients)[1], len(sample), joined=False)
    notes += [*_of_values(ward, sample), *(note.text for note in copies)]
    if filters := saved.schema.choices.filters:
        columns = listed(dict.fromkeys(rule.column for rule in filters))
        notes.append(f"The cohort was filtered on {columns}. This file is not: filter it yourself.")
    return tuple(notes)


def _of_values(ward: MatchedFile, sample: Dataset) -> Iterator[str]:
    """What triage would flag on a patient's line, counted by column."""
    saved, patients, tested = ward.saved, ward.patients, _tested(ward)
    lost = {place: values[tested] for place, values in ward.impossible.items()}
    assessed = assess(saved, sample.X, accepted=ward.fixes.accepted, impossible=lost)
    for what, marks in (
        ("Far outside the cohort's range", assessed.marks[FAR]),
        ("A category that the model does not know by name", patients.unseen[tested]),
        ("Unreadable, so missing", patients.unreadable[tested]),
    ):
        counts = marks.sum(axis=0)
        places = [place for place in saved.model.used_features if counts[place]]
        if places:
            found = (f"{sample.features[i].name} ({counted(counts[i], 'value')})" for i in places)
            yield f"{what}: {listed(found)}."
    if censored := [
        column.name
        for column in _columns_in_use(ward)
        if any(cell.reason == "censored" for cell in column.odd_cells)
    ]:
        yield f"Some values of {listed(censored)} are {FATES['censored']}."
    if by_hand := int(assessed.by_hand.sum()):
        too_little = int(assessed.too_little.sum())
        other_unit = int((assessed.other_unit & ~assessed.too_little).sum())
        reasons = {
            "too few values": too_little,
            "a result that may be in another unit": other_unit,
            "values unlike the cohort's": by_hand - too_little - other_unit,
        }
        why = " and ".join(f"{count:,} with {what}" for what, count in reasons.items() if count)
        yield (
            f"The figures include {_share(ward, by_hand)} whom triage would leave to be assessed "
            f"by hand: {why}."
        )


def _columns_in_use(ward: MatchedFile) -> list[Column]:
    names = set(needed_columns(ward.saved)) - ward.fixes.left_out
    names.update(ward.saved.outcome.type.numeric_columns)
    return [column for column in ward.patients.table.columns if column.name in names]


def _tested(ward: MatchedFile) -> Bools:
    assert ward.patients.y is not None
    return ~np.isnan(ward.patients.y)


def _share(ward: MatchedFile, count: int) -> str:
    noun = "record" if has_repeats(ward.patients) else "patient"
    return f"{count:,} of {counted(int(_tested(ward).sum()), noun)}"
