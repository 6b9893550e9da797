"""Give each column what it measures. A later file's columns take the cohort's."""

from dataclasses import replace

import numpy as np

from wardlight.core.clinical.headings import split_unit
from wardlight.core.clinical.measure import NO_MEASURE, Measure
from wardlight.core.clinical.proposal import as_declared, parse_measure, propose
from wardlight.core.errors import WardlightError
from wardlight.core.intake.conversion import AS_IT_IS
from wardlight.core.intake.reading.columns import Draft
from wardlight.core.intake.reading.later_units import stated_changes, unit_in
from wardlight.core.intake.reading.numbers import NumberColumn
from wardlight.core.intake.table import Column, ColumnOptions, ReadOptions
from wardlight.core.phrases import spelled
from wardlight.core.work import checkpoint

# A file writes 0 for "not measured" if this many columns, in which 0 is impossible, often hold it.
_FEWEST_COLUMNS, _FEWEST_ZEROS = 2, 3


def measured_columns(drafts: list[Draft], options: ReadOptions, is_cohort: bool) -> list[Column]:
    """The drafts as columns. What is impossible leaves their likely codes, being no longer open."""
    columns = [draft.column() for draft in drafts]
    asked = [options.of_column(column.key) for column in columns]
    measures = [_measure(*each, is_cohort) for each in zip(drafts, columns, asked, strict=True)]
    zero_is_code = (
        is_cohort
        and sum(
            np.count_nonzero(draft.scanned.values == 0) >= _FEWEST_ZEROS
            for draft, measure in zip(drafts, measures, strict=True)
            if measure.name and (measure.low or 0) > 0
        )
        >= _FEWEST_COLUMNS
    )
    for place, (draft, measure, said) in enumerate(zip(drafts, measures, asked, strict=True)):
        column = columns[place] = _with_changes(columns[place], draft, said.measure)
        if not (measure or said.measure):
            continue
        if zero_is_code and 0 in draft.likely and measure.low == 0 and not said.possible:
            measure = replace(measure, zero_missing=True)
        how = column.stated_change.conversion if column.stated_change else AS_IT_IS
        likely = [code for code in draft.likely if not measure.excludes(how.apply(np.array(code)))]
        draft.likely, unit = likely, said.measure and parse_measure(said.measure)[1]
        columns[place] = replace(
            column,
            likely_codes=tuple(map(spelled, likely)),
            measure=measure,
            unit=unit.name if unit else column.unit,
        )
    return columns


def _with_changes(column: Column, draft: Draft, declared: str | None) -> Column:
    if not (draft.known and isinstance(draft.reader, NumberColumn)):
        return column
    said = declared and parse_measure(declared)[1]
    stated = said.name if said else draft.reader.unit or draft.heading.unit
    changes = stated_changes(column.key, stated, declared, draft.known)
    if changes is None:
        return column
    return replace(column, changes=tuple(changes), unit=stated or unit_in(column.key))


def _measure(draft: Draft, column: Column, asked: ColumnOptions, is_cohort: bool) -> Measure:
    checkpoint()
    values = draft.scanned.values if column.kind == "number" else None
    if not is_cohort:
        measure = _as_in_cohort(draft, asked)
    elif asked.measure:
        judged = values
        if values is not None and asked.possible:
            judged = np.where(Measure("", (), *asked.possible).excludes(values), np.nan, values)
        stated = column.unit or split_unit(column.key)[1]
        measure = as_declared(column.name, asked.measure, stated, judged)
    else:
        measure = propose((column.name, column.key, column.label), column.unit, values)
    if not asked.possible:
        return measure
    if values is None:
        raise WardlightError(f"{column.name} does not hold numbers, so it can have no range.")
    low, high = asked.possible
    if low is not None and high is not None and low > high:
        raise WardlightError(f"The range of {column.name} ends below its start.")
    return replace(measure, low=low, high=high, zero_missing=False)


def _as_in_cohort(draft: Draft, asked: ColumnOptions) -> Measure:
    measure = draft.known.measure if draft.known else NO_MEASURE
    if not asked.measure:
        return measure
    said, usual = parse_measure(asked.measure)[0], measure.measurement
    if said and usual and said.quantity != usual.quantity:
        raise WardlightError(f"{draft.name} was {usual.name} in the cohort, not {said.name}.")
    return measure if said else NO_MEASURE
