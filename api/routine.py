"""The options of a ward's daily list: earlier lists, names, and what is typed at the bedside."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, TypedDict

import numpy as np

from wardlight.api.matching import bands_from, later_file
from wardlight.api.options import Data, Given, Many, ManyFiles, Option
from wardlight.api.reading import name_and_content
from wardlight.api.scores import with_score
from wardlight.core.errors import WardlightError
from wardlight.core.phrases import quoted
from wardlight.core.triage.bands import NAMES
from wardlight.core.triage.matching.matched_file import MatchedFile, column_named
from wardlight.core.triage.routine.bedside import Entered, Overrule, amended, result_of
from wardlight.core.triage.routine.naming import ListChoices, Naming
from wardlight.core.triage.routine.past_list import moment_of, read_list
from wardlight.core.triage.routine.since import Since, compare
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.triage_list import TriageList, rank, score

_ENTER, _OVERRULE = "PATIENT=COLUMN:VALUE", "PATIENT=BAND:REASON"


class RoutineOptions(TypedDict, total=False):
    since: Annotated[ManyFiles, Option("an earlier export; several give a trend", "LIST")]
    any_model: Annotated[bool, Option("compare with lists that another model made")]
    at: Annotated[str, Option("when this list is for, if not now: 2025-03-31T08:00", "TIME")]
    id: Annotated[str, Option("the column that identifies patients from day to day", "COLUMN")]
    label: Annotated[Many, Option("a column to name patients by on the sheet", "COLUMN")]
    group: Annotated[str, Option("a column to group the sheet by, such as the ward", "COLUMN")]
    add: Annotated[Many, Option("a patient who is not in the file", "PATIENT")]
    enter: Annotated[Many, Option("a result, in the cohort's unit: P12=crp:140", _ENTER)]
    overrule: Annotated[Many, Option("high, medium or low, and why", _OVERRULE)]


def daily_list(saved: SavedModel, data: Data, given: Given) -> tuple[TriageList, Since | None]:
    made = moment_of(given["at"], "The list's time") if "at" in given else None
    labels = tuple(given.get("label", ()))
    choices = ListChoices(given.get("id", ""), labels, given.get("group", ""), made)
    ward = later_file(saved, data, given).matched().get()
    ward = amended(ward, _entered(ward, choices, given))
    triage = replace(rank(score(ward), bands_from(given)), choices=choices)
    for name in filter(None, (*labels, choices.group)):
        triage.naming.column(name)
    overruled = dict(_overruled(triage.naming, given))
    triage = with_score(triage.with_overruled(overruled), given)
    files = map(name_and_content, given.get("since", ()))
    earlier = [read_list(content, name, saved, triage.naming.heading) for name, content in files]
    return triage, compare(triage, earlier, given.get("any_model", False)) if earlier else None


def _entered(ward: MatchedFile, choices: ListChoices, given: Given) -> Entered:
    entered, inputs = Entered(), {each.name: each for each in ward.saved.schema.inputs}
    for name in given.get("add", ()):
        entered = entered.with_patient(name, Naming.of(amended(ward, entered), choices))
    naming = Naming.of(amended(ward, entered), choices)
    for text in given.get("enter", ()):
        row, column, value = _parts(naming, text, _ENTER, last_colon=True)
        if (name := column_named(ward.saved, column)) not in inputs:
            raise WardlightError(f"{name} is not one of the findings that the model is given.")
        result = {inputs[name].label: result_of(inputs[name], value)}
        entered = entered.with_results(row, {**entered.results.get(row, {}), **result})
    return entered


def _overruled(naming: Naming, given: Given) -> Iterator[tuple[int, Overrule]]:
    bands = [name.lower() for name in NAMES]
    for text in given.get("overrule", ()):
        row, band, reason = _parts(naming, text, _OVERRULE)
        if band.strip().lower() not in bands[1:]:
            raise WardlightError(f"A band is high, medium or low, not {quoted(band)}.")
        yield row, Overrule(bands.index(band.strip().lower()), reason.strip())


def _parts(naming: Naming, text: str, usage: str, last_colon: bool = False) -> tuple[int, str, str]:
    """The patient's first row, and what stands on each side of the colon."""
    patient, _, rest = text.partition("=")
    left, colon, right = rest.rpartition(":") if last_colon else rest.partition(":")
    if not (patient.strip() and colon):
        raise WardlightError(f"Write {usage}, not {quoted(text)}.")
    rows, wanted = naming.patients.first_rows, patient.strip().lower()
    found = rows[(naming.identifiers.str.lower() == wanted).to_numpy()]
    if not len(found) and (number := wanted.removeprefix("row ")) != wanted and number.isdecimal():
        found = np.intersect1d(rows, int(number) - 1)
    if len(found) > 1:
        raise WardlightError(
            f"{quoted(patient)} has {len(found)} lines. Name one, as in “row {found[0] + 1}”."
        )
    if not len(found):
        raise WardlightError(f"Nobody on the list is called {quoted(patient)}.")
    return int(found[0]), left, right
