"""The decisions behind a cohort, in plain sentences. None quotes a patient's values."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from wardlight.core.dataset import Dataset
from wardlight.core.intake import words
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.direction import named_as_good
from wardlight.core.intake.features import small_codes
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.intake.rare import FEWEST_PATIENTS, RARE
from wardlight.core.intake.reduction import has_clock
from wardlight.core.intake.roles import BY_CHOICE, Role
from wardlight.core.intake.table import FATES, Note, Table
from wardlight.core.intake.values import is_number, number_in, value_key
from wardlight.core.phrases import counted, listed

SET_ASIDE = "set_aside"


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
        yield Note(name, text)


def of_rows(
    coding: OutcomeCoding,
    values: pd.DataFrame,
    choices: CohortChoices,
    noticed: bool,
    repeated: int,
    changing: int,
) -> Iterator[Note]:
    if not repeated:
        return
    patient = choices.patient
    if noticed:
        yield Note(patient, f"{patient} repeats, so it was taken to identify the patient.")
    several = f"Several rows were found for {counted(repeated, 'patient')}."
    changes = f"{choices.outcome} changes between the rows of {counted(changing, 'patient')}."
    if choices.reduction == "rows":
        kept = "Every row is kept, and validation keeps a patient's rows on one side."
        yield Note(patient, f"{several} {changes} {kept}" if changing else f"{several} {kept}")
        return
    rule = f"each column's {choices.reduction} value{_period(values, choices)}"
    yield Note(patient, f"{several} Each patient became one row, with {rule}.")
    if changing and choices.reduction:
        taken = coding.outcome.type.reduction_note(choices.reduction)
        yield Note(choices.outcome, f"{changes} {taken}")


def _period(values: pd.DataFrame, choices: CohortChoices) -> str:
    time, late = choices.time, "so a value may date from long after arrival"
    if not time:
        return f" in the order of the file; there is no time column, {late}"
    if choices.window is None or not has_clock(values[time]):
        return f" in the order of {time}; there is no time limit, {late}"
    hours = words.hours_per_unit(time) if is_number(values[time]) else None
    unit = ", read as days" if hours == 24 else ""
    return f" within {choices.window:g} hours of their first row (by {time}{unit})"


def of_copies(sample: Dataset) -> Iterator[Note]:
    """Rows that match in many measurements are one patient twice, and flatter every model."""
    rows = min(len(sample), 20_000)
    amounts = sample.X[:rows, np.flatnonzero(~sample.categorical)[:30]]
    detailed = (~np.isnan(amounts)).sum(axis=1) >= 5
    distinct = (np.diff(np.sort(amounts[:500], axis=0), axis=0) > 0).sum(axis=0)
    if (distinct >= 10).sum() < 4:
        return
    measured = [row.tobytes() for row in amounts[detailed]]
    by_patient = set(zip(measured, sample.patients[:rows][detailed].tolist(), strict=True))
    copies = len(by_patient) - len(set(measured))
    if copies > 0.01 * rows:
        yield Note(
            None,
            f"{counted(copies, 'row')} of {rows:,} checked repeat another's measurements exactly. "
            "If they are the same patients, the results will look better than they are: "
            "remove the copies, or choose the column that identifies the patient.",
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
    for codes, names in doubted.items():
        yield Note(
            names[0] if len(names) == 1 else None,
            f"In {listed(names, 30)}, {' or '.join(codes)} may mean “not measured”, but was "
            "read as a result. If so, treat it as missing.",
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


def of_columns(sample: Dataset, roles: dict[str, Role], reasons: dict[str, str]) -> Iterator[Note]:
    for name, role in roles.items():
        if name not in reasons:
            if role.objection:
                yield Note(name, f"{name} is a predictor at your request. {role.objection}")
        elif reasons[name] != BY_CHOICE:
            yield Note(name, f"{name} is set aside. {reasons[name]}", SET_ASIDE)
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
