"""The decisions behind a cohort, in plain sentences. None quotes a patient's values."""

from collections.abc import Collection, Iterator

import numpy as np

from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.intake import words
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.direction import named_as_good
from wardlight.core.intake.features import small_codes
from wardlight.core.intake.moment import Course, values_used
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.intake.patients import first_rows, has_repeats
from wardlight.core.intake.pipeline import Rows
from wardlight.core.intake.rare import FEWEST_PATIENTS, RARE
from wardlight.core.intake.roles import BY_CHOICE, Role
from wardlight.core.intake.screening import changes_in
from wardlight.core.intake.stays import LONGEST_GAP
from wardlight.core.intake.table import FATES, Note, Table
from wardlight.core.intake.values import is_number, number_in, value_key
from wardlight.core.phrases import counted, listed

SET_ASIDE, CAUTION = "set_aside", "caution"
_LATE = ", so a value may date from long after arrival"


def of_outcome(coding: OutcomeCoding, left_out: tuple[tuple[str, int], ...]) -> Iterator[Note]:
    for text in coding.outcome.type.coding_notes(coding):
        yield Note(coding.outcome.column, text)
    for reason, rows in left_out:
        yield Note(None, f"{counted(rows, 'row')} left out: {reason}.")


def of_good_event(table: Table, coding: OutcomeCoding) -> Iterator[Note]:
    """Only the user can have chosen such an event, since it is never assumed."""
    name, events = coding.outcome.column, set(map(value_key, coding.events))
    if events and events <= words.FOUND and named_as_good(table.column(name)):
        text = "The event sounds like a good outcome, yet the list will start from it."
        yield Note(name, text, CAUTION)


def of_rows(
    table: Table,
    rows: Rows,
    outcome: Outcome,
    course: Course,
    choices: CohortChoices,
    noticed: bool,
) -> Iterator[Note]:
    patient, stays = choices.patient, rows.timeline.stays
    if noticed and has_repeats(rows.patients):
        yield Note(patient, f"{patient} repeats, so it was taken to identify the patient.")
    yield from of_stays(rows, choices)
    noun = "stay" if stays.max() > rows.patients.max() else "patient"
    several = f"Several rows were found for {counted(course.repeated, noun)}."
    changes = f"{choices.outcome} changes between the rows of {counted(course.changing, noun)}."
    if choices.reduction == "rows":
        if has_repeats(stays):
            kept = "Every row is kept, and validation keeps a patient's rows on one side."
            yield Note(patient, f"{several} {changes + ' ' if course.changing else ''}{kept}")
        return
    rule = f"each column's {values_used(choices)}{_by_time(table, choices)}"
    text = f"{several} " * bool(course.repeated) + f"Each {noun} became one row, with {rule}."
    yield Note(patient, text, CAUTION * rule.endswith(_LATE))
    if course.changing:
        how = "first" if choices.reduction in (None, "first-row") else choices.reduction
        yield Note(choices.outcome, f"{changes} {outcome.type.reduction_note(how)}")


def of_stays(rows: Rows, choices: CohortChoices) -> Iterator[Note]:
    """Readmissions and doubtful times, in the cohort or a later file."""
    timeline, stay, time = rows.timeline, choices.stay, choices.time
    if again := int((np.bincount(rows.patients[first_rows(timeline.stays)]) > 1).sum()):
        by = f"over {LONGEST_GAP} days apart in {time}" if stay == time else f"by {stay}"
        yield Note(
            stay,
            f"Several stays were found for {counted(again, 'patient')} ({by}). Each is predicted "
            "on its own, and validation keeps a patient's stays on one side.",
        )
    if not (time and timeline.times) or choices.reduction == "rows":
        return
    table = rows.table
    written = table.values[time].notna().to_numpy() | table.cells_that_are(
        "unreadable", table.column(time)
    )
    if lost := int((written[rows.places] & np.isnan(timeline.times.start)).sum()):
        yield Note(
            time,
            f"{time} cannot be read on {counted(lost, 'row')}, or holds a stand-in such as "
            "1900-01-01, so they are undated.",
            CAUTION,
        )
    admitted = timeline.times.admitted
    if admitted is not None and (lost := int((timeline.count(~np.isnan(admitted)) == 0).sum())):
        yield Note(
            choices.admission,
            f"{choices.admission} is blank for {counted(lost, 'stay')}, so their hours count "
            "from their first row.",
            CAUTION,
        )


def _by_time(table: Table, choices: CohortChoices) -> str:
    time, late = choices.time, _LATE
    if choices.reduction == "first-row":
        late = ""
    if not time:
        return f" in the order of the file; there is no time column{late}"
    if late and choices.window is None:
        return f" in the order of {time}; there is no time limit{late}"
    in_days = is_number(table.values[time]) and words.hours_per_unit(time) == 24
    clock = f" and {choices.clock}" if choices.clock else ""
    return f" (by {time}{', read as days' if in_days else ''}{clock})"


def of_copies(copies: int, rows: int, joined: bool = True) -> Iterator[Note]:
    if copies:
        fate = "Each counts as that patient, and validation keeps them on one side."
        yield Note(
            None,
            f"{counted(copies, 'row')} of {rows:,} repeat another's measurements exactly. "
            + (fate if joined else "If they are copies, the figures look surer than they are."),
            CAUTION,
        )


def doubtful_readings(table: Table, reasons: dict[str, str]) -> list[str]:
    """Columns in use whose reading deserves a look."""
    return [
        column.name
        for column in table.columns
        if column.name not in reasons
        and (column.likely_codes or any(cell.reason == "unreadable" for cell in column.odd_cells))
    ]


def of_readings(table: Table, unused: Collection[str], coding: OutcomeCoding) -> Iterator[Note]:
    """What the reader changed or doubted in the columns in use."""
    yield from (Note(None, each.sentence(table.name)) for each in table.layout.joined)
    doubted: dict[tuple[str, ...], list[str]] = {}
    for column in table.columns:
        name = column.name
        if name in unused:
            continue
        if column.missing_codes and any(
            number_in(cell.text) is not None
            for cell in column.odd_cells
            if cell.reason == "missing"
        ):
            yield Note(name, f"In {name}, {' or '.join(column.missing_codes)} counts as missing.")
        if column.blank == "no":
            yield Note(name, f"In {name}, a blank means no.")
        kept = column.likely_codes
        if name == coding.outcome.column:
            kept = () if coding.others else tuple(x for x in kept if x not in coding.unknown)
        if kept:
            doubted.setdefault(kept, []).append(name)
        for reason in ("unreadable", "censored", "undetected"):
            if cells := sum(cell.count for cell in column.odd_cells if cell.reason == reason):
                yield Note(name, f"{name} has {counted(cells, 'cell')} {FATES[reason]}.")
    for text in changes_in([column for column in table.columns if column.name not in unused]):
        yield Note(None, text)
    for codes, names in doubted.items():
        cells = int(table.values[names].isin(list(map(float, codes))).to_numpy().sum())
        yield Note(
            names[0] if len(names) == 1 else None,
            f"In {listed(names, 30)}, {' or '.join(codes)} may mean “not measured”, but was "
            f"read as a result in {counted(cells, 'cell')}. If so, treat it as missing.",
            "likely_codes",
            {"missing_likely": True},
        )


def possible_codes(sample: Dataset) -> list[str]:
    """Predictors used as measurements whose few whole numbers might be labels."""
    return [
        feature.name
        for feature, numbers in zip(sample.features, sample.X[:2000].T, strict=True)
        if not (feature.is_categorical or feature.unit)
        and 2 < len(codes := small_codes(numbers)) <= min(8, len(sample) // 5)
        and codes[-1] <= 10
    ]


def of_columns(
    table: Table, sample: Dataset, roles: dict[str, Role], reasons: dict[str, str]
) -> Iterator[Note]:
    labels = {column.name: f" ({column.label})" for column in table.columns if column.label}
    for name, role in roles.items():
        if name not in reasons:
            if role.objection:
                text = f"{name} is a predictor at your request. {role.objection}"
                yield Note(name, text, CAUTION * bool(role.hindsight))
        elif reasons[name] != BY_CHOICE:
            yield Note(
                name, f"{name}{labels.get(name, '')} is set aside. {reasons[name]}", SET_ASIDE
            )
    if names := [feature.name for feature in sample.features if RARE in feature.levels]:
        yield Note(
            None,
            f"In {listed(names, 30)}, categories that fewer than {FEWEST_PATIENTS} patients hold "
            f"count as one, “{RARE}”, so that no report or model file names them.",
        )
    if names := possible_codes(sample):
        yield Note(
            None,
            f"Used as measurements, though they hold only a few whole numbers: {listed(names)}. "
            "If the numbers are labels with no order, read those columns as categories.",
        )
