"""The list as a table to export, and the template of a file to fill in."""

import numpy as np
import pandas as pd

from core.intake.new_patients import NewPatients
from core.phrases import spelled
from core.triage import descriptions
from core.triage.bands import NAMES
from core.triage.explanation import REASONS
from core.triage.saved_model import SavedModel
from core.triage.triage_list import TriageList
from core.triage.ward import needed_columns


def list_table(triage: TriageList, with_reasons: bool = False) -> pd.DataFrame:
    """row, risk or prediction, band and flags; the file's own columns; then any extras."""
    patients, saved, order = triage.ward.patients, triage.ward.saved, triage.order
    assessment = triage.scored.assessment
    predicted = np.where(assessment.by_hand, np.nan, assessment.predicted)[order]
    leading = {
        "row": patients.first_rows[order] + 1,
        "risk" if saved.outcome.is_binary else "prediction": predicted,
        "band": np.array([name.lower() for name in NAMES])[triage.band[order]],
        "flags": assessment.flags(order),
    }
    extras: dict[str, object] = {}
    if saved.interval:
        extras["interval_low"] = predicted - saved.interval.half_width
        extras["interval_high"] = predicted + saved.interval.half_width
    if with_reasons:
        triage.scored.explain(order)
        found = [triage.scored.reasons_of(entry) + [""] * REASONS for entry in order.tolist()]
        extras |= {f"finding_{n + 1}": [each[n] for each in found] for n in range(REASONS)}
    own = _own_cells(patients).take(order).reset_index(drop=True)
    headers = [column.header or column.name for column in patients.table.columns]
    own.columns = pd.Index(_told_apart(headers, {*leading, *extras}))
    return pd.concat([pd.DataFrame(leading), own, pd.DataFrame(extras)], axis=1)


def template(saved: SavedModel) -> pd.DataFrame:
    choices = saved.memory.choices
    time = [choices.time] if choices.time and saved.memory.reduces else []
    names = [choices.patient or "Patient", *time, *needed_columns(saved)]
    return pd.DataFrame(columns=list(dict.fromkeys(names)))


def expected_columns(saved: SavedModel) -> pd.DataFrame:
    rows = [
        (
            saved.model.features[place].name,
            descriptions.usual_values(saved, place),
            100 * saved.summary.reliance[place],
        )
        for place in saved.by_reliance
    ]
    return pd.DataFrame(rows, columns=["Column", "In the cohort", "The model's reliance"])


def _own_cells(patients: NewPatients) -> pd.DataFrame:
    """For a patient with several rows, the cell that each column was reduced to."""
    table, entries = patients.table, patients.entry_of_row
    if len(patients) == len(entries):
        return table.cells
    columns = {}
    for name, reduced in patients.values.items():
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
