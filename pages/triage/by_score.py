"""Today's patients ranked by a bedside score, or with one beside the model's answer."""

from dataclasses import replace

import streamlit as st

from wardlight.core.analysis.source import Source
from wardlight.core.clinical.scores import Score
from wardlight.core.errors import WardlightError
from wardlight.core.intake.table import ReadOptions
from wardlight.core.storage.spreadsheet import EXCEL_ROWS, to_csv, to_xlsx
from wardlight.core.triage.beside import measured_table, score_beside
from wardlight.core.triage.export import score_table
from wardlight.core.triage.handover import score_sheet
from wardlight.core.triage.routine.bedside import Entered
from wardlight.core.triage.score_list import ScoreList, score_list
from wardlight.core.triage.triage_list import TriageList
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.frame import say_in_use, say_next
from wardlight.pages.shared.later_file import PATIENCE_SECONDS, decide, later_file
from wardlight.pages.shared.layout import show_lines
from wardlight.pages.shared.reading import show_failure, show_reading
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.score_form import ask_about
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.ranked_list import ROWS_IN_VIEW
from wardlight.pages.triage.rows import STYLE, show_score_rows

_KEY = "ward_score"


def show_by_score(score: Score) -> None:
    analysis = current()
    say_in_use(f"{score.title} · no model")
    if (source := analysis.files.triage) is None:
        needs = ", ".join(item.label for item in score.items if not item.default)
        st.markdown(f"**Upload today's patients above to rank them by {score.title}.**")
        st.markdown(f"It is for {score.meant_for}, and needs: {needs}.")
        st.caption(f"Source: {score.source}.")
        return
    reading = analysis.choices.triage.reading

    def read_again(options: ReadOptions) -> None:
        if options != reading:
            decide("triage", lambda choices: replace(choices, reading=options))
            st.rerun()

    read = analysis.cache.derive(Source.read, source, reading, keep=1)
    table = result_or_progress(
        "triage/read",
        read,
        "Reading the file",
        patience=PATIENCE_SECONDS,
        show_refusal=lambda error: read_again(show_failure(error, reading)),
    )
    if table is None:
        return
    summary = st.container()
    choices = ask_about(score, table, _KEY, whole=False)
    if choices is not None:
        listed = analysis.cache.derive(score_list, read, score, choices, keep=1).get()
        with summary:
            _show_summary(listed)
        _show_rows(listed)
        say_next("print the handover sheet.")
    with st.expander("How the file was read"):
        read_again(show_reading(table))


def _show_summary(listed: ScoreList) -> None:
    name = listed.score.key
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.container(key="triage_headline").markdown(f"**{escape_markdown(listed.headline())}**")
        download("CSV", lambda: to_csv(score_table(listed)), f"{name}.csv", key="list_csv")
        if len(listed.order) <= EXCEL_ROWS:
            download("Excel", lambda: to_xlsx(score_table(listed)), f"{name}.xlsx", key="list_xlsx")
        download(
            "Handover sheet", lambda: score_sheet(listed).encode(), "handover.html", key="handover"
        )
    show_lines(listed.notes(), "note")


def _show_rows(listed: ScoreList) -> None:
    rows = listed.order
    if len(rows) > ROWS_IN_VIEW:
        with st.container(horizontal=True, vertical_alignment="center"):
            find = "Find a patient by identifier"
            text = st.text_input(
                find, placeholder=find, label_visibility="collapsed", width=240, key="score_search"
            )
            rows = listed.matching(text)
            if (pages := -(-len(rows) // ROWS_IN_VIEW)) > 1:
                page = st.pagination(pages, key=f"score_page_{listed.score.key}_{len(rows)}")
                rows = rows[(page - 1) * ROWS_IN_VIEW :]
    st.html(STYLE)
    show_score_rows(listed, rows[:ROWS_IN_VIEW])
    st.caption(" · ".join(f"**{b}** ({start}) {text}" for b, start, text in listed.key_to_bands()))


def with_score_beside(triage: TriageList, score: Score, entered: Entered) -> TriageList:
    """The model's list goes on without it while a question is open."""
    derive, ward = current().cache.derive, later_file("triage").amended(entered)
    try:
        table = derive(measured_table, ward, keep=1).get()
        if (choices := ask_about(score, table, _KEY, whole=False)) is not None:
            return replace(triage, beside=derive(score_beside, ward, score, choices, keep=1).get())
    except WardlightError as error:
        st.error(escape_markdown(error.message))
    return triage
