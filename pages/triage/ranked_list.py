"""The list itself, and the ways to take it away."""

import numpy as np
import streamlit as st

from wardlight.core.analysis.derived import Derived, Watcher
from wardlight.core.arrays import Ints
from wardlight.core.storage.spreadsheet import EXCEL_ROWS, to_csv, to_xlsx
from wardlight.core.triage import export
from wardlight.core.triage.bands import BY_HAND
from wardlight.core.triage.handover import handover_sheet
from wardlight.core.triage.routine.since import Since
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.triage_list import ScoredWard, TriageList
from wardlight.core.work import Progress
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.jobs import wait_for
from wardlight.pages.shared.layout import show_lines
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.bands import show_band_controls, show_band_tiles
from wardlight.pages.triage.model import failed_checks
from wardlight.pages.triage.routine import show_changes, show_controls, since_or_refusal
from wardlight.pages.triage.rows import STYLE, show_rows
from wardlight.pages.triage.state import TriagePageState

ROWS_IN_VIEW = 50
# Up to here an export is explained while it downloads; a longer one asks first.
MOST_EXPLAINED_UNASKED = 200


def show_list(page_state: TriagePageState, triage: TriageList) -> None:
    saved = triage.ward.saved
    st.html(STYLE)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.container(key="triage_headline").markdown(f"**{escape_markdown(triage.headline())}**")
        show_band_controls(saved, triage.bands, has_ward=True)
        exports = st.container(horizontal=True, gap="xsmall", width="content")
    show_band_tiles(page_state, triage)
    with st.container(gap="xsmall"):
        if failed := failed_checks(saved):
            st.markdown(f":small[{failed}]")
        show_lines(triage.notes(), "note")
        source = f"From {triage.ward.patients.table.name}."
        show_lines([f"{descriptions.question(saved)} {source}", descriptions.interval_note(saved)])
    controls = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with st.container():
        if since := since_or_refusal(page_state, triage):
            show_changes(page_state, since)
    with exports:
        is_explained = _offer_exports(triage, since)
    with controls:
        show_controls(page_state, triage)
        if since:
            help = "Only those who have changed or gone, with the findings that moved each."
            download(
                "Download the changes",
                lambda: to_csv(since.table()),
                "changes.csv",
                key="changes_csv",
                help=help,
            )
        entries = _entries_in_view(page_state, triage, is_explained)
    scored = triage.scored
    if scored.unexplained(entries):
        job = visitor().jobs.start("triage/explain", _explaining(scored, entries))
        wait_for(job, "Finding what weighs most", patience=1.0)
    show_rows(page_state, triage, entries, since)


def _explaining(scored: ScoredWard, entries: Ints | None) -> Derived[None]:
    """The findings are kept by `scored` itself, a page at a time."""
    return current().cache.derive(_explain, scored, entries, Watcher.PROGRESS, keep=0)


def _explain(scored: ScoredWard, entries: Ints | None, progress: Progress) -> None:
    scored.explain(np.arange(len(scored.ward.X)) if entries is None else entries, progress)


def _offer_exports(triage: TriageList, since: Since | None) -> bool:
    """Returns whether the exports will hold the findings."""
    count = len(triage.order)
    explained = count <= MOST_EXPLAINED_UNASKED or not triage.scored.unexplained(triage.order)
    download(
        "CSV",
        lambda: to_csv(export.list_table(triage, explained, since=since)),
        "triage.csv",
        key="list_csv",
        help="Every row of the file, with its patient's answer, most urgent first.",
    )
    if count <= EXCEL_ROWS:
        download(
            "Excel",
            lambda: to_xlsx(export.list_table(triage, explained, since=since)),
            "triage.xlsx",
            key="list_xlsx",
            help="The same as a workbook, in which Excel keeps identifiers such as 007.",
        )
    download(
        "Handover sheet",
        lambda: handover_sheet(triage, since).encode(),
        "handover.html",
        key="handover",
        help="A page to open and print, with room to write on.",
        primary=True,
    )
    return explained


def _offer_full_explanation(triage: TriageList) -> None:
    jobs, scored, slot = visitor().jobs, triage.scored, "triage/explain all"
    everyone = _explaining(scored, None)
    job = jobs.find(slot, everyone)
    if job is None:
        jobs.drop(slot)
        if st.button(
            f"Add the three findings of all {len(triage.order):,} to the downloads",
            key="explain_all",
            help="So far they are worked out only for the rows in view.",
        ):
            jobs.start(slot, everyone)
            st.rerun()
        return
    with st.container(width=320):
        wait_for(job, "Explaining everyone")
    if not scored.unexplained(triage.order):
        # The downloads above were drawn before the work was done.
        st.rerun()
    st.button("Stop", key="stop_explaining", on_click=jobs.drop, args=(slot,))


def _entries_in_view(page_state: TriagePageState, triage: TriageList, is_explained: bool) -> Ints:
    def search(text: str) -> None:
        page_state.search, page_state.page = text, 1

    def turn(key: str) -> None:
        page_state.page = st.session_state[key]

    is_long = len(triage.order) > ROWS_IN_VIEW
    if page_state.only_band == BY_HAND and not triage.counts[BY_HAND]:
        page_state.only_band = None
    entries = triage.matching(page_state.only_band, page_state.search if is_long else "")
    pages = max(-(-len(entries) // ROWS_IN_VIEW), 1)
    page_state.page = min(page_state.page, pages)
    if is_long:
        st.text_input(
            "Find a patient",
            placeholder="Find a patient by identifier",
            label_visibility="collapsed",
            width=240,
            **bind("triage_search", page_state.search, search),
        )
    if pages > 1:
        key = f"triage_page_{page_state.page}_of_{pages}"
        st.pagination(pages, default=page_state.page, key=key, on_change=turn, args=(key,))
    if page_state.only_band is not None:
        st.button(
            f"Showing only “{triage.band_names[page_state.only_band]}”. Show everyone",
            on_click=lambda: setattr(page_state, "only_band", None),
        )
    if not is_explained:
        _offer_full_explanation(triage)
    return entries[(page_state.page - 1) * ROWS_IN_VIEW :][:ROWS_IN_VIEW]
