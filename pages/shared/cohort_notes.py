"""What a reader must know about the cohort, wherever its results are shown."""

import streamlit as st

from wardlight.core.intake import outlier_list
from wardlight.core.intake.account import CAUTION
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.table import Reason
from wardlight.core.phrases import counted, listed
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.layout import show_lines, sign
from wardlight.pages.shared.remedies import as_controls
from wardlight.pages.shared.text import escape_markdown

READING = "How the file was read"
MEASUREMENTS = "Measurements"
MOST_NOTES = 30
MOST_OUTLIERS = 500


def show_question(sentence: str) -> None:
    st.container(key="question").markdown(f":small[{escape_markdown(sentence)}]")


def patient_notes(cohort: Cohort) -> list[str]:
    return [note.text for note in cohort.patient_notes if note.code != CAUTION]


def cautions(cohort: Cohort) -> list[str]:
    return [note.text for note in cohort.notes if note.code == CAUTION]


def doubt(cohort: Cohort) -> str:
    """Markdown, which is empty unless a column in use may have been misread."""
    if not (names := cohort.doubtful):
        return ""
    fault = "some cells are unreadable or look like codes for missing"
    return f"{sign('caution')} {escape_markdown(listed(names, 4))}: {fault}. See “{READING}”"


def impossible(cohort: Cohort) -> str:
    """Markdown, which is empty unless a column in use had impossible or converted values."""
    used = [column for column in cohort.table.columns if column.name not in cohort.set_aside]
    parts = []
    fates: dict[Reason, str] = {"impossible": "impossible, so missing", "converted": "converted"}
    for reason, fate in fates.items():
        counts = {column.name: count for column in used if (count := column.count_of(reason))}
        if counts:
            names = escape_markdown(listed(counts, 4))
            parts.append(f"{counted(sum(counts.values()), 'value')} in {names}: {fate}. ")
    return f"{''.join(parts)}See “{MEASUREMENTS}”" if parts else ""


def offer_outliers(cohort: Cohort) -> None:
    if cohort.outliers.empty:
        return
    label = f"{sign('caution')} {outlier_list.summary_of(cohort.outliers)}"
    with st.popover(label, size="small", key="outliers"):
        numbering = outlier_list.numbering(cohort.choices.reduction != "rows")
        st.caption(f"{outlier_list.TREATMENT} {numbering}")
        st.dataframe(cohort.outliers.head(MOST_OUTLIERS), hide_index=True, width=460)


def show_cautions(cohort: Cohort) -> None:
    """Each link leads to the Cohort page, where its caution can be settled."""
    show_lines(cautions(cohort), "caution")
    offer_outliers(cohort)
    if sentence := doubt(cohort):
        link_to("cohort", sentence)


def offer_column_notes(cohort: Cohort) -> None:
    """All but those that stand above them as cautions."""
    doubted = set(cohort.doubtful)
    notes = [x for x in cohort.column_notes if x.column not in doubted and x.code != CAUTION]
    if not notes:
        return
    with st.popover(f"{counted(len(notes), 'note')} on the columns", size="small"):
        st.markdown(
            "\n".join(
                f"- {escape_markdown(note.worded(as_controls))}" for note in notes[:MOST_NOTES]
            )
        )
        if len(notes) > MOST_NOTES:
            st.caption(f"The Cohort page has the other {len(notes) - MOST_NOTES:,}.")
