"""The list as a table to export, and the template of a file to fill in."""

from datetime import datetime

import numpy as np
import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.intake.moment import values_used
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.phrases import spelled
from wardlight.core.triage.bands import as_exported
from wardlight.core.triage.explaining.explanation import REASONS
from wardlight.core.triage.explaining.points_card import points_card
from wardlight.core.triage.matching.matched_file import needed_columns
from wardlight.core.triage.routine import past_list
from wardlight.core.triage.routine.since import Since
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.score_list import ScoreList
from wardlight.core.triage.triage_list import TriageList


def list_table(
    triage: TriageList,
    with_reasons: bool = False,
    per_patient: bool = False,
    since: Since | None = None,
) -> pd.DataFrame:
    """row, the answer, band and flags; the file's own columns; then any extras.

    Every row of the file has a line. Where a patient's rows were reduced to one, they lie together
    and share one answer; `per_patient` gives that one line instead.
    """
    patients, saved = triage.ward.patients, triage.ward.saved
    if per_patient and len(patients) < len(patients.entry_of_row):
        entries, rows = triage.order, patients.first_rows[triage.order]
        own = _cells_used(patients).take(entries)
    else:
        rows = _rows_in_order(triage)
        entries, own = patients.entry_of_row[rows], patients.table.cells.take(rows)
    assessment = triage.scored.assessment
    by_hand = assessment.by_hand[entries]
    predicted = np.where(by_hand, np.nan, assessment.predicted[entries])
    answers = saved.outcome.type.answer_columns(assessment.answers[entries], saved.card.threshold)
    leading = {
        "row": rows + 1,
        **{name: np.where(by_hand, np.nan, column) for name, column in answers.items()},
        "band": as_exported(triage.band[entries]),
        "flags": _flags(triage, entries),
    }
    extras = _whose(patients, entries)
    if card := points_card(saved.model, saved.recipe):
        totals = pd.array(card.points_of(assessment.X).sum(axis=1)[entries], "Int64")
        totals[by_hand] = pd.NA
        extras["points"] = totals
    if triage.beside:
        extras |= triage.beside.columns(entries)
    if saved.interval:
        extras["interval_low"] = predicted - saved.interval.half_width
        extras["interval_high"] = predicted + saved.interval.half_width
    if with_reasons:
        triage.scored.explain(triage.order)
        found = [triage.scored.reasons_of(entry) + [""] * REASONS for entry in entries.tolist()]
        extras |= {f"finding_{n + 1}": [each[n] for each in found] for n in range(REASONS)}
    if since:
        extras |= since.columns(entries, with_reasons)
    extras |= _for_later(triage, entries)
    headers = [column.header or column.name for column in patients.table.columns]
    own.index = pd.RangeIndex(len(own))
    own.columns = pd.Index(_told_apart(headers, {*leading, *extras}))
    return pd.concat([pd.DataFrame(leading), own, pd.DataFrame(extras)], axis=1)


def score_table(listed: ScoreList) -> pd.DataFrame:
    """row, score, band, flags and the score's range; then the file's own columns."""
    rows, table = listed.order, listed.table
    leading = {"row": rows + 1, **listed.columns(rows)}
    headers = _told_apart([column.header or column.name for column in table.columns], {*leading})
    own = table.cells.take(rows).reset_index(drop=True).set_axis(headers, axis=1)
    return pd.concat([pd.DataFrame(leading), own], axis=1)


def template(saved: SavedModel) -> pd.DataFrame:
    choices = saved.schema.choices
    timing = choices.row_columns if saved.schema.is_timed else ()
    names = [choices.patient or "Patient", *timing, *needed_columns(saved)]
    return pd.DataFrame(columns=list(dict.fromkeys(names)))


def expected_columns(saved: SavedModel) -> pd.DataFrame:
    rows = [
        (
            saved.schema.inputs[place].name,
            descriptions.usual_values(saved, place),
            100 * saved.input_summary.importance[place],
        )
        for place in saved.inputs_by_importance
    ]
    return pd.DataFrame(rows, columns=["Column", "In the cohort", "The model's reliance"])


def _for_later(triage: TriageList, entries: Ints) -> dict[str, object]:
    """All that `read_list` needs, to set this list beside a later one or beside the outcomes."""
    ward, naming, count = triage.ward, triage.naming, len(triage.band)
    reasons, typed = np.full((2, count), "", dtype=object)
    for entry, overrule in triage.overruled.items():
        reasons[entry] = overrule.reason
    for entry in {*ward.typed, *range(count - ward.added, count)}:
        typed[entry] = triage.typed_in(entry)
    X, inputs = ward.X[entries], ward.patients.supplied.X[entries]
    return {
        past_list.MODEL_BAND: as_exported(triage.model_band[entries]),
        past_list.OVERRULED: reasons[entries],
        past_list.TYPED: typed[entries],
        past_list.KEY: naming.identifiers.array.take(entries),
        past_list.KEY_COLUMN: naming.heading,
        past_list.LISTED_AT: f"{triage.choices.made or datetime.now():{past_list.TIME_FORMAT}}",
        past_list.MODEL: ward.saved.fingerprint,
        **past_list.used_columns(ward.saved, X, inputs),
    }


def _rows_in_order(triage: TriageList) -> Ints:
    place = np.empty_like(triage.order)
    place[triage.order] = np.arange(len(place))
    return np.argsort(place[triage.ward.patients.entry_of_row], kind="stable")


def _flags(triage: TriageList, entries: Ints) -> list[str]:
    """A row that shares its answer says so, or the answer would seem to come from its own cells."""
    flags, lines = triage.scored.assessment.flags(entries), np.bincount(entries)[entries]
    how = values_used(triage.ward.saved.schema.choices)
    for line in np.flatnonzero(lines > 1).tolist():
        shared = f"One answer for this patient's {lines[line]:,} rows, from each column's {how}"
        flags[line] = f"{flags[line]}. {shared}" if flags[line] else shared
    return flags


def _whose(patients: NewPatients, entries: Ints) -> dict[str, object]:
    """Where someone has several lines. The file may name them only on their first row."""
    whose = patients.patients[entries]
    if np.bincount(whose).max(initial=0) < 2:
        return {}
    return {
        "patient_label": patients.identifiers.array.take(entries),
        "patient_line": pd.Series(whose).groupby(whose).cumcount().to_numpy() + 1,
    }


def _cells_used(patients: NewPatients) -> pd.DataFrame:
    """For each patient, the cell that each column was reduced to."""
    table, entries = patients.table, patients.entry_of_row
    columns = {}
    for name, reduced in patients.entries.reduce(table.values).items():
        whole = table.values[str(name)]
        source = np.flatnonzero(whole.to_numpy() == reduced.to_numpy()[entries])[::-1]
        # Where nothing was chosen, the first row's own mark for a gap stands.
        row = patients.first_rows.copy()
        row[entries[source]] = source
        cells = table.cells[str(name)].take(row).to_numpy(dtype=object, copy=True)
        is_mean = reduced.notna().to_numpy() & ~np.isin(np.arange(len(row)), entries[source])
        cells[is_mean] = [spelled(value) for value in reduced[is_mean].tolist()]
        columns[name] = cells
    return pd.DataFrame(columns)


def _told_apart(headers: list[str], ours: set[str]) -> list[str]:
    """A list that is triaged again has our headings already, and Excel ignores their case."""
    taken = set(headers)

    def apart(header: str) -> str:
        if header.strip().lower() not in ours:
            return header
        while header in taken:
            header += " (file)"
        return header

    return [apart(header) for header in headers]
