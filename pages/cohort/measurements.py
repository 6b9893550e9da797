"""What each column measures, in one table that the user can correct."""

import pandas as pd
import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.clinical.catalogue import catalogue
from wardlight.core.clinical.measure import Measure
from wardlight.core.clinical.proposal import NOTHING
from wardlight.core.intake.measurements import measurements
from wardlight.core.intake.screening import changed_cells
from wardlight.core.intake.table import ReadOptions, Table
from wardlight.core.phrases import counted
from wardlight.pages.cohort.changes import read_again

_MEASURES, _LOW, _HIGH = "Measures", "Lowest possible", "Highest possible"
_UNKNOWN = "Something else"
_MOST_LISTED = 2000


def show(analysis: Analysis) -> None:
    table = analysis.file_table
    st.caption(
        "Proposed from each column's name and values. Double-click a cell to correct it. A value "
        "outside the possible range counts as missing, here and at triage. The ranges are wide and "
        "model-labelled; they are not normal ranges."
    )
    if (wanted := _corrected(table)) != table.options:
        read_again(wanted)
        st.rerun()
    if len(cells := changed_cells(table)):
        st.markdown(f"**{counted(len(cells), 'impossible or converted value')}**")
        st.dataframe(cells.head(_MOST_LISTED), hide_index=True, placeholder="")
        first = f" These are the first {_MOST_LISTED:,}." if len(cells) > _MOST_LISTED else ""
        st.caption(f"Rows are counted from under the header.{first}")


def _corrected(table: Table) -> ReadOptions:
    found = measurements(table).sort_values("measurement", key=lambda s: s == "", kind="stable")
    columns = {column.name: column for column in table.columns}
    before = pd.DataFrame(
        {
            "Column": found.index,
            _MEASURES: [_in_words(columns[name].measure) for name in found.index],
            _LOW: found["low"],
            _HIGH: found["high"],
            "Impossible": found["impossible"],
            "Note": found["remark"],
        }
    ).reset_index(drop=True)
    choices, options = _choices(), table.options
    limit = st.column_config.NumberColumn(format="%.10g")  # "plain" shows 125 as 124.999…
    with st.form(f"measurements_{table.digest}", border=False):
        after = st.data_editor(
            before,
            hide_index=True,
            placeholder="",
            disabled=["Column", "Impossible", "Note"],
            column_config={
                _MEASURES: st.column_config.SelectboxColumn(
                    options=list(dict.fromkeys([*choices, *before[_MEASURES]])), required=True
                ),
                _LOW: limit,
                _HIGH: limit,
            },
            key=f"measurements_table_{table.digest}",
        )
        with st.container(horizontal=True):
            is_applied = st.form_submit_button("Apply", key="measurements_apply")
            said = [key for key, each in options.columns.items() if each.measure or each.possible]
            if said and st.form_submit_button("Go back to the proposals", key="measurements_undo"):
                return options.with_columns(said, measure=None, possible=None)
    if not is_applied:
        return options
    for place in before.compare(after).index:
        old, new = before.loc[place], after.loc[place]
        key = columns[old["Column"]].key
        if new[_MEASURES] != old[_MEASURES]:
            # Another row's "mg/L or mg/dL" is on offer too, and leaves the unit to the values.
            alike = (
                c.measure.name for c in table.columns if _in_words(c.measure) == new[_MEASURES]
            )
            options = options.with_columns(
                [key], measure=choices.get(new[_MEASURES]) or next(alike)
            )
        if _limits(new) != _limits(old):
            options = options.with_columns([key], possible=_limits(new))
    return options


def _limits(row: pd.Series) -> tuple[float | None, ...]:
    return tuple(None if pd.isna(row[end]) else float(row[end]) for end in (_LOW, _HIGH))


def _in_words(measure: Measure) -> str:
    if measure.measurement is None:
        return _UNKNOWN
    unit = measure.unit_in_words
    return measure.measurement.label + (f" ({unit})" if unit else "")


def _choices() -> dict[str, str]:
    """Each measurement in each of its units, with how an option spells it."""
    choices = {
        _in_words(Measure(name, (unit,))): f"{name}:{unit}".rstrip(":")
        for name, each in catalogue().items()
        for unit in [unit.name for unit in (*each.units, *each.rare)] or [""]
    }
    return {_UNKNOWN: NOTHING} | dict(sorted(choices.items(), key=lambda pair: pair[0].lower()))
