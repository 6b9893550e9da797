"""A long export, with one result to a row, as a table with one column for each test."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.arrays import Bools, Ints
from wardlight.core.clinical.headings import recognise
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.names import distinct_names, fold_name, tidy
from wardlight.core.intake.reading.combining.dating import with_time
from wardlight.core.intake.reading.combining.part import (
    NOWHERE,
    Cells,
    Part,
    combined_codes,
    first_places,
    turns_of,
    varies,
)
from wardlight.core.intake.reading.grid import TEXT, flags
from wardlight.core.intake.reading.layout import Heading
from wardlight.core.intake.reading.limits import check_shape
from wardlight.core.intake.reading.spelling import fold_unit
from wardlight.core.phrases import counted, some

WIDEST = 40  # a long export has few columns, so a wide file is not searched
_TESTS_SEARCHED = 50
_TEST = {"test", "analyte", "item", "parameter", "variable", "component", "measurement", "label"}
_TEST |= {"observation", "assay", "concept", "lab", "measure", "vital", "marker"}
_VALUE = {"value", "result", "valuenum", "val"}
_UNIT = {"unit", "units", "uom", "valueuom"}
_COMPANY = {"name", "description", "text", "num", "numeric", "of", "type", "sign"}
_NOT_THE_VALUE = _UNIT | {"name", "description", "type", "sign"}
_SPECIMEN = {"specimen", "sample", "fluid", "material"}
_NOT_BLOOD = re.compile(
    "urin|csf|cerebrospinal|pleura|ascit|periton|synovi|stool|fa?ec|sputum|drain"
)
_LIMITS = {"<", ">", "<=", ">=", "≤", "≥"}


@dataclass(frozen=True)
class Long:
    """The columns that make a file a long export."""

    test: Cells
    value: Cells
    unit: Cells | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in (self.test, self.value, self.unit) if column)


def named_long(part: Part, names: Sequence[str]) -> Long | None:
    """By the names of its test, its value and perhaps its unit."""
    test, value, *unit = (part.find([name]) for name in names)
    return Long(test, value, next(iter(unit), None) or _unit(part)) if test and value else None


def proposed_long(part: Part, keys: Sequence[str], known: Collection[str]) -> Long | None:
    """Its headings must say so, and patients must have several tests, or one that is `known`."""

    def about(subject: set[str], barred: set[str]) -> list[Cells]:
        return [each for each in part.columns if _is_about(each.name, subject, barred)]

    tests, values = about(_TEST, _VALUE | _UNIT), about(_VALUE, _NOT_THE_VALUE)
    patient = patient_of(part, keys)
    if not (tests and values and patient):
        return None
    if len(tests) > 1:  # a name says more than a code, and a test more than its panel
        tests = [max(tests, key=lambda each: ("name" in each.name.lower(), len(each.coded[1])))]
    (test,) = tests
    names = test.coded[1][:_TESTS_SEARCHED].to_pylist()
    has_several = varies(test.codes(), patient.coded[0])
    are_words = test.heading.labels or any(map(str.isalpha, "".join(names)))
    if not (has_several and are_words) and not any(fold_name(name) in known for name in names):
        return None
    value = max(values, key=lambda each: int((each.codes() != NOWHERE).sum()))
    return Long(test, value, _unit(part))


def _is_about(name: str, subject: set[str], barred: set[str]) -> bool:
    found = set(words.words_in(name))
    return bool(found & subject) and found <= (subject | _TEST | _VALUE | _COMPANY) - barred


def _unit(part: Part) -> Cells | None:
    return next((each for each in part.columns if _is_about(each.name, _UNIT, set())), None)


def patient_of(part: Part, keys: Sequence[str]) -> Cells | None:
    best = max(part.columns, key=lambda column: words.patient_name_score(column.name))
    return part.find(keys) or (best if words.patient_name_score(best.name) else None)


def spread(
    part: Part, long: Long, keys: Sequence[str], known: Collection[str]
) -> tuple[Part, list[str]]:
    """One row for each patient and time. A test that is repeated there starts another row."""
    patient = patient_of(part, keys)
    if patient is None:
        question = f"To spread {part.name} into columns, say which one names the patient."
        raise WardlightError(question, "join_key", {"on": None})
    part, long = _with_whole_results(part, long)
    (tests, names), people = _tests(long.test), patient.codes()
    if not names:
        raise WardlightError(f"{long.test.name} names no test in {part.name}.")
    if long.unit:
        tests, names = _shares_apart(tests, names, long.unit, known)
    # Results that name nobody must not become one patient.
    people = np.where(people == NOWHERE, len(part) + np.arange(len(part)), people)
    others = [each for each in part.columns if each.name not in long.names]
    times = [each for each in others if each is not patient and each.tells_time()]
    own = {patient, *times, *(part.find([key]) for key in keys)}
    own |= {each for each in others if fold_name(each.name) in known}
    draws = combined_codes([people, *(each.codes() for each in others if each in own - {patient})])
    turns = _turns(draws, tests)
    if turns.any() and (found := _parting([c for c in others if c not in own], draws, tests)):
        own, times, draws = {*own, found}, [*times, found], combined_codes([draws, found.codes()])
        turns = _turns(draws, tests)
    rows = combined_codes([draws, turns]) if turns.any() else draws
    height = int(rows.max()) + 1
    check_shape(height, len(names) + len(others))
    # Where most draws are of one test, a result's flag would pass for a fact about the draw.
    groups = draws if 3 * draws.max() < 2 * len(part) else people
    columns, dropped = [], []
    for column in others:
        if column not in own and varies(column.codes(), groups):
            dropped.append(column.name)
            continue
        places = first_places(np.where(column.codes() == NOWHERE, NOWHERE, rows), height)
        columns.append(column.take(places))
    columns += _results(long, tests, np.where(tests == NOWHERE, NOWHERE, rows), names, height)
    notes = [
        f"{part.name} has one result to a row. Its {counted(len(part), 'row')} became "
        f"{height:,}, with a column for each of {counted(len(names), 'test')} in {long.test.name}."
    ]
    if dropped:
        notes.append(f"Left out, for differing from one test to the next: {some(dropped)}.")
    names = distinct_names([column.name for column in columns])
    wide = Part(part.name, list(map(Cells.called, columns, names)))
    timing = {each.name for each in times}
    return with_time(wide, [each for each in wide.columns if each.name in timing]), notes


def _with_whole_results(part: Part, long: Long) -> tuple[Part, Long]:
    """Other columns may hold a result in words, the < before it, or the fluid that it is of."""
    test, value, used = long.test, long.value, []
    for column in part.columns:
        if column.name in long.names:
            continue
        if _is_about(column.name, _VALUE, _NOT_THE_VALUE):
            is_blank = value.codes() == NOWHERE
            value = value.then(column).take(np.arange(len(part)) + is_blank * len(part))
        elif _SPECIMEN.intersection(words.words_in(column.name)) and not column.holds_dates:
            fluids = column.coded[1].to_pandas().str.lower().str.contains(_NOT_BLOOD.pattern)
            if not fluids.any():
                continue
            is_said = test.coded[1].to_pandas().str.lower().str.contains(_NOT_BLOOD.pattern)
            marks = fluids.to_numpy()[column.coded[0]] & ~is_said.to_numpy()[test.coded[0]]
            test = _after(column, test, marks)
        else:
            continue
        used.append(column)
    for column in part.columns:
        signs = {text.strip() for text in column.texts[:100].to_pylist()}
        if column.name not in long.names and signs <= _LIMITS | {"", "="}:
            is_limit = flags(pc.is_in(column.coded[1], pa.array(list(_LIMITS), TEXT)))
            if is_limit.any():
                is_bare = ~flags(pc.match_substring_regex(value.texts, "[<>≤≥]"))
                value = _after(column, value, is_limit[column.coded[0]] & is_bare)
                used.append(column)
    return part.changed(dict.fromkeys(used)), replace(long, test=test, value=value)


def _after(first: Cells, second: Cells, marks: Bools) -> Cells:
    """The second column, with the first one's text before its own on these rows."""
    marks = marks & (second.codes() != NOWHERE)
    both = pc.binary_join_element_wise(first.texts, second.texts, pa.scalar(" ", TEXT))
    texts = pc.if_else(pa.array(marks), both, second.texts)
    return replace(second, texts=texts, storage=second.storage * ~marks)


def _shares_apart(
    tests: Ints, names: list[str], units: Cells, known: Collection[str]
) -> tuple[Ints, list[str]]:
    """Lymphocytes in % and in 10^9/L are two tests, whereas HbA1c in % can be converted."""
    codes, texts = units.coded
    is_share = flags(pc.equal(texts, "%"))[codes] & (tests != NOWHERE)
    if not is_share.any():
        return tests, names
    is_other = ~is_share & (units.codes() != NOWHERE)
    tests, names = tests.copy(), list(names)
    for test in np.unique(tests[is_share]).tolist():
        own, name = tests == test, names[test]
        others = texts.take(pd.unique(codes[own & is_other])).to_pylist()
        kinds = (each.measurement for each in recognise(name))
        if not others and fold_name(f"{name} %") in known:
            names[test] = f"{name} %"
        elif others and not any(kind.unit("%") and kind.unit(others[0]) for kind in kinds):
            tests[own & is_share] = len(names)
            names.append(f"{name} %")
    return tests, names


def _tests(column: Cells) -> tuple[Ints, list[str]]:
    """Each row's test, and their names. Spellings that differ only in case or spacing are one."""
    codes, texts = column.coded
    check_shape(0, len(texts))
    spellings = [tidy(column.heading.labels.get(text, text)) for text in texts.to_pylist()]
    of_spelling, folded = pd.factorize(
        pd.Series([fold_name(x).rstrip(".") or None for x in spellings])
    )
    names = [spellings[place] for place in first_places(of_spelling, len(folded))]
    return of_spelling[codes], names


def _turns(draws: Ints, tests: Ints) -> Ints:
    return turns_of(draws * (int(tests.max()) + 2) + tests)


def _parting(columns: Sequence[Cells], draws: Ints, tests: Ints) -> Cells | None:
    """A time under any name: it tells repeats of a test apart, and other tests share it."""
    repeats = np.count_nonzero(_turns(draws, tests))
    for column in columns:
        finer = combined_codes([draws, column.codes()])
        if 10 * np.count_nonzero(_turns(finer, tests)) <= repeats and varies(tests, finer):
            return column
    return None


def _results(long: Long, tests: Ints, rows: Ints, names: list[str], height: int) -> list[Cells]:
    used = np.flatnonzero(rows != NOWHERE)
    places = np.full((len(names), height), NOWHERE)
    places[tests[used], rows[used]] = used
    every = long.value.take(places.ravel())
    columns = []
    for place, name in enumerate(names):
        own = slice(place * height, (place + 1) * height)
        heading = Heading(name, name, "", 0, origin=long.value.heading.origin)
        cells = Cells(heading, every.texts[own], every.storage[own], is_result=True)
        columns.append(_with_units(cells, long.unit, places[place]) if long.unit else cells)
    return columns


def _with_units(cells: Cells, units: Cells, places: Ints) -> Cells:
    """A test's one unit heads its column. Several stay in the cells, for those to be converted."""
    codes, texts = units.coded
    found = texts.take(pd.unique(codes[places[places != NOWHERE]])).to_pylist()
    stated = {fold_unit(text): text for text in found if text}
    if len(stated) < 2:
        return replace(cells, heading=replace(cells.heading, unit=next(iter(stated.values()), "")))
    both = pc.binary_join_element_wise(cells.texts, units.take(places).texts, pa.scalar(" ", TEXT))
    joined = pc.if_else(pa.array(cells.codes() == NOWHERE), cells.texts, both)
    return replace(cells, texts=joined, storage=np.zeros_like(cells.storage))
