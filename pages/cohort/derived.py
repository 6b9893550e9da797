"""Adding a column that is worked out from others."""

from dataclasses import dataclass

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.parsing import written
from wardlight.core.intake.formulas.ready import offers
from wardlight.pages.cohort.changes import change_question
from wardlight.pages.shared.binding import bind_field
from wardlight.pages.shared.pick import as_they_are, pick
from wardlight.pages.shared.score_form import offer_adding, pick_score
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

TITLE = "Add a column"
_HELP = """
- Arithmetic: `weight / (height / 100) ** 2`
- A name with spaces or signs: `[Heart rate] / SBP`
- Yes or no: `age >= 65 and sex = "F"`, `ICU or died`
- A choice: `if(age >= 65, "older", "younger")`
- Days between dates: `admitted - onset`; whole years: `years(born, admitted)`
- Functions: `log` (natural), `log10`, `exp`, `sqrt`, `abs`, `round`, `min`, `max`, `missing`
"""


@dataclass
class _Draft:
    name: str = ""
    formula: str = ""

    def become(self, name: str, formula: str) -> None:
        self.name, self.formula = name, formula

    def insert(self, column: str) -> None:
        self.formula = f"{self.formula} {written(column)}".strip()


def show(analysis: Analysis) -> None:
    draft: _Draft = visitor().view.setdefault("derived_draft", _Draft())
    _show_added(analysis, draft)
    _show_ready(analysis, draft)
    name, formula, insert, bedside = st.columns([2, 4, 2, 2])
    name.text_input("Name of the new column", **bind_field(draft, "name", "derived_name"))
    formula.text_input(
        "Formula",
        placeholder="weight / (height / 100) ** 2",
        help=_HELP,
        **bind_field(draft, "formula", "derived_formula"),
    )
    with insert:
        names = as_they_are([column.name for column in analysis.table.columns])
        pick("Put a column in it", names, None, draft.insert, key="derived_insert")
    with bedside:
        score = pick_score("Or a bedside score", "derived_score", analysis.file_table)
    if score:
        offer_adding(
            score,
            analysis.file_table,
            "derived_score",
            "Preview {}",
            lambda column: draft.become(column.name, column.formula),
        )
    elif draft.formula.strip():
        _show_preview(analysis, draft)
    else:
        st.caption("Type a formula and press Enter to see what it gives.")


def _show_added(analysis: Analysis, draft: _Draft) -> None:
    for place, each in enumerate(analysis.choices.cohort.derived):
        with st.container(horizontal=True, vertical_alignment="center"):
            name, formula = escape_markdown(each.name), escape_markdown(each.formula)
            st.markdown(f"**{name}** = {formula}", width="content")
            st.button(
                "Change",
                key=f"change_derived_{place}",
                on_click=draft.become,
                args=(each.name, each.formula),
            )
            st.button(
                "Remove",
                key=f"remove_derived_{place}",
                help="Any column or filter that uses it goes too.",
                on_click=change_question,
                args=(lambda now, name=each.name: now.without_column(name),),
            )


def _show_ready(analysis: Analysis, draft: _Draft) -> None:
    if ready := offers(analysis.table):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Ready to use:", width="content")
            for place, (label, each) in enumerate(ready.items()):
                st.button(
                    escape_markdown(label),
                    key=f"ready_column_{place}",
                    on_click=draft.become,
                    args=(each.name, each.formula),
                )


def _show_preview(analysis: Analysis, draft: _Draft) -> None:
    column = DerivedColumn(draft.name.strip() or "The new column", draft.formula)

    def add() -> None:
        # A box that was being typed in reports its text with the click.
        latest = DerivedColumn(draft.name.strip(), draft.formula)
        if latest == column:
            change_question(lambda now: now.with_column(column))
            draft.become("", "")

    try:
        preview = analysis.preview(column).get()
    except WardlightError as error:
        st.error(escape_markdown(error))
        return
    is_change = any(each.name == column.name for each in analysis.choices.cohort.derived)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Save the change" if is_change else "Add the column",
            key="add_derived",
            type="primary",
            disabled=not draft.name.strip(),
            on_click=add,
        )
        st.markdown(escape_markdown(preview.sentence + " Name it to add it." * (not draft.name)))
    st.dataframe(preview.rows, width="content", placeholder="blank")
