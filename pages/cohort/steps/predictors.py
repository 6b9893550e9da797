"""Step 4: which columns are known by then. No rule can answer that."""

import pandas as pd
import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.dataset import outcome_type
from wardlight.core.intake.account import possible_codes
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.roles import BY_CHOICE, Role, strongest_first
from wardlight.core.phrases import counted, listed
from wardlight.pages.cohort.changes import (
    change_question,
    choose_cohort,
    read_again,
)
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown

TITLE = "Which columns are known by then?"
MOST_REASONS = 8
MOST_CHIPS = 30
# Hindsight can be weak alone, so the last rows matter too. Half a row shows that more follow.
ROWS_IN_VIEW = 30.5
_TICKS = "ticks"


def answer(analysis: Analysis) -> str:
    if analysis.problem:
        return ""
    cohort = analysis.cohort
    aside = f", with {len(cohort.set_aside):,} set aside" if cohort.set_aside else ""
    waiting = "" if cohort.confirmed else ". Not yet confirmed"
    return f"{counted(len(cohort.sample.features), 'column')}{aside}{waiting}"


def show(analysis: Analysis) -> None:
    if (judged := analysis.judged) is None:
        st.caption("This follows once the steps above give a cohort.")
        return
    roles, set_aside = judged.roles, judged.set_aside
    names = strongest_first(roles)
    used = {name for name in names if name not in set_aside}
    question, beside = st.columns([3, 2], gap="medium")
    with question:
        st.markdown(
            f"Go through the {counted(len(names), 'column')}, and untick anything learnt later. "
            "The strongest come first, since hindsight makes a column strong."
        )
        _show_ticks(analysis, roles, names, used)
    with beside:
        unused = [name for name in names if name not in used]
        if len(unused) <= MOST_CHIPS:
            st.multiselect(
                "Not used as predictors",
                names,
                placeholder="Type a column's name to leave it out",
                select_all=False,
                wrap=True,
                help="The unticked columns. Remove one from this list to put it back.",
                **bind("exclude", unused, lambda out: _tick({*names} - {*out})),
            )
        else:
            st.multiselect(
                f"Not used as predictors: {len(unused):,} columns, unticked in the table",
                names,
                format_func=lambda name: f"{'Leave out' if name in used else 'Put back'} {name}",
                placeholder="Type a column's name to leave it out or put it back",
                select_all=False,
                **bind("exclude", [], lambda picked: _tick(used ^ {*picked})),
            )
        reasons = [(name, why) for name, why in set_aside.items() if why != BY_CHOICE]
        lines = [
            f"**{escape_markdown(name)}**: {escape_markdown(why)}"
            for name, why in reasons[:MOST_REASONS]
        ]
        if len(reasons) > MOST_REASONS:
            lines.append(f"The table gives the reasons for {len(reasons) - MOST_REASONS:,} more.")
        st.caption("  \n".join(lines))
        if not analysis.problem:
            _show_codes(analysis.cohort)


def _show_ticks(
    analysis: Analysis, roles: dict[str, Role], names: list[str], used: set[str]
) -> None:
    key = _ticks_key(analysis)

    def store() -> None:
        edits = st.session_state[key]["edited_rows"]
        ticks = {names[int(row)]: edit["Known"] for row, edit in edits.items()}
        wanted = {name for name in names if ticks.get(name, name in used)}
        _tick(wanted)
        view = visitor().view
        view[_TICKS] = (view[_TICKS][0], hash(current().derived_cohort().key))

    kind = outcome_type(analysis.resolved.kind or "binary")
    labels = {column.name: column.label for column in analysis.table.columns}
    found = [roles[name].strength for name in names]
    frame = pd.DataFrame(
        {
            "Known": [name in used for name in names],
            "Column": names,
            "Label": [labels.get(name, "") for name in names],
            "Strength": [strength.value if strength else None for strength in found],
            "Why it was set aside": [roles[name].objection for name in names],
        }
    )
    if not any(labels.values()):
        del frame["Label"]
    # While the reasons are few they stand in full beside the table, where they are not cut short.
    objections = [name for name in names if roles[name].objection]
    if len(objections) <= MOST_REASONS and used.isdisjoint(objections):
        frame = frame.iloc[:, :-1]
    strength = st.column_config.ProgressColumn(
        kind.association_title,
        min_value=kind.association_floor,
        max_value=1.0,
        format="%.2f",
        width=130,
        help="How well this column alone tells the outcome. 1 is perfectly.",
    )
    st.data_editor(
        frame,
        key=key,
        on_change=store,
        hide_index=True,
        height=int(35 + 33 * min(len(names), ROWS_IN_VIEW)),
        disabled=list(frame.columns[1:]),
        column_config={"Known": st.column_config.CheckboxColumn(width=80), "Strength": strength},
    )
    # Leaving out such a column may be the answer to a question, which must not come back.
    answered = tuple(name for name in analysis.resolved.exclude if name in objections)
    every, none, _ = st.columns([1, 1, 2])
    every.button(
        "Reset ticks",
        type="tertiary",
        help="Tick every column that was not set aside.",
        on_click=lambda: choose_cohort(include=(), exclude=answered, only=()),
    )
    help = "Then tick the few that you want."
    none.button("Untick all", type="tertiary", help=help, on_click=_tick, args=(set(),))


def _tick(wanted: set[str]) -> None:
    change_question(lambda now: now.with_predictors(wanted))


def _ticks_key(analysis: Analysis) -> str:
    """The table replays its edits, so it is renewed by any change but its own."""
    view, shown = visitor().view, analysis.derived_cohort().key
    number, expected = view.get(_TICKS, (0, None))
    view[_TICKS] = (number + (expected != hash(shown)), hash(shown))
    return f"ticks_{view[_TICKS][0]}"


def _show_codes(cohort: Cohort) -> None:
    names = possible_codes(cohort.sample)
    if not names:
        return

    def read_as_category(name: str) -> None:
        key = next(column.key for column in cohort.table.columns if column.name == name)
        read_again(cohort.table.options.with_columns([key], kind="category"))

    pick(
        "Are any of these labels with no order, such as 1 = walked in, 2 = ambulance?",
        as_they_are(names),
        None,
        read_as_category,
        key="codes",
        prompt=listed(names, 3),
        help="These few whole numbers are used as measurements. Pick one to make it a category.",
    )
