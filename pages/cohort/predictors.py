"""The one question that no rule can answer: which columns are known at triage?"""

import pandas as pd
import streamlit as st

from wardlight.core.intake.account import possible_codes
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.roles import BY_CHOICE, Role, strongest_first, with_predictors
from wardlight.core.phrases import counted, listed
from wardlight.pages.cohort.state import CohortPageState
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick
from wardlight.pages.shared.text import escape_markdown

MOST_REASONS = 8
MOST_CHIPS = 30


def show_predictors(
    page_state: CohortPageState, roles: dict[str, Role], set_aside: dict[str, str]
) -> None:
    names = strongest_first(roles)
    used = {name for name in names if name not in set_aside}
    question, beside = st.columns([3, 2], gap="medium")
    with question:
        st.markdown(
            "**Which of these are known when you triage?** Untick anything learnt later. "
            "The strongest come first, since hindsight makes a column strong."
        )
        _show_ticks(page_state, roles, names, used)
    with beside:
        if page_state.cohort:
            _show_confirmation(page_state, page_state.cohort)
        unused = [name for name in names if name not in used]
        if len(unused) <= MOST_CHIPS:
            st.multiselect(
                "Not used as predictors",
                names,
                placeholder="Type a column's name to leave it out",
                select_all=False,
                wrap=True,
                help="The unticked columns. Remove one from this list to put it back.",
                **bind(
                    "exclude",
                    unused,
                    lambda out: page_state.choose(
                        with_predictors(page_state.choices, roles, {*names} - {*out})
                    ),
                ),
            )
        reasons = [(name, why) for name, why in set_aside.items() if why != BY_CHOICE]
        lines = [
            f"**{escape_markdown(name)}**: {escape_markdown(why)}"
            for name, why in reasons[:MOST_REASONS]
        ]
        if len(reasons) > MOST_REASONS:
            lines.append(f"The table gives the reasons for {len(reasons) - MOST_REASONS:,} more.")
        st.caption("  \n".join(lines))
        if page_state.cohort:
            _show_codes(page_state, page_state.cohort)


def _show_ticks(
    page_state: CohortPageState, roles: dict[str, Role], names: list[str], used: set[str]
) -> None:
    key = f"ticks_{page_state.revision}"

    def store() -> None:
        edits = st.session_state[key]["edited_rows"]
        ticks = {names[int(row)]: edit["Known"] for row, edit in edits.items()}
        wanted = {name for name in names if ticks.get(name, name in used)}
        page_state.choose(with_predictors(page_state.choices, roles, wanted), renew=False)

    binary = page_state.resolved.kind != "continuous"
    found = [roles[name].strength for name in names]
    frame = pd.DataFrame(
        {
            "Known": [name in used for name in names],
            "Column": names,
            "Strength": [strength.value if strength else None for strength in found],
            "Why it was set aside": [roles[name].objection for name in names],
        }
    )
    # While the reasons are few they stand in full beside the table, where they are not cut short.
    objections = [name for name in names if roles[name].objection]
    if len(objections) <= MOST_REASONS and used.isdisjoint(objections):
        frame = frame.iloc[:, :-1]
    strength = st.column_config.ProgressColumn(
        "AUROC alone" if binary else "Correlation",
        min_value=0.5 if binary else 0.0,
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
        height=min(300, 38 + 35 * len(names)),
        disabled=list(frame.columns[1:]),
        column_config={"Known": st.column_config.CheckboxColumn(width=80), "Strength": strength},
    )
    every, none, _ = st.columns([1, 1, 2])
    sound = {name for name in names if not roles[name].objection}
    for place, label, wanted, help_text in (
        (every, "Reset ticks", sound, "Tick every column that was not set aside."),
        (none, "Untick all", set(), "Then tick the few that you want."),
    ):
        place.button(
            label,
            type="tertiary",
            help=help_text,
            on_click=lambda w=wanted: page_state.choose(
                with_predictors(page_state.choices, roles, w)
            ),
        )


def _show_confirmation(page_state: CohortPageState, cohort: Cohort) -> None:
    count = counted(len(cohort.sample.features), "predictor")
    if cohort.confirmed:
        st.success(f"{count}, confirmed as known at triage.")
        return
    st.button(
        f"Confirm: {count}, all known at triage",
        type="primary",
        key="confirm",
        help="Until then, results say “predictors not confirmed”.",
        on_click=lambda: page_state.change(confirmed=True),
    )


def _show_codes(page_state: CohortPageState, cohort: Cohort) -> None:
    names = possible_codes(cohort.sample)
    if not names:
        return

    def read_as_category(name: str) -> None:
        key = next(column.key for column in cohort.table.columns if column.name == name)
        page_state.open(
            page_state.source, cohort.table.options.with_columns([key], kind="category")
        )

    pick(
        "Are any of these labels with no order, such as 1 = walked in, 2 = ambulance?",
        as_they_are(names),
        None,
        read_as_category,
        key="codes",
        prompt=listed(names, 3),
        help="These few whole numbers are used as amounts. Pick a column to make it a category.",
    )
