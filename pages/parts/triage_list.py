"""The list itself, and the ways to take it away."""

from html import escape

import numpy as np
import streamlit as st

from core.arrays import Ints
from core.figures.theme import EVENT, FAINT, MUTED, OTHER, SERIES
from core.spreadsheet import EXCEL_ROWS, to_csv, to_xlsx
from core.triage import descriptions, export, wording
from core.triage.bands import BY_HAND, NAMES
from core.triage.handover import handover_sheet
from core.triage.triage_list import Line, TriageList
from pages.parts.binding import bind
from pages.parts.downloads import download
from pages.parts.jobs import Job, wait_for
from pages.parts.state import visitor
from pages.parts.text import plain
from pages.parts.triage_bands import show_band_controls, show_band_tiles
from pages.parts.triage_desk import PATIENT, TriageDesk

ROWS_IN_VIEW = 50
# Up to here an export is explained while it downloads; a longer one asks first.
MOST_EXPLAINED_UNASKED = 200

_COLOURS = (SERIES[3], EVENT, SERIES[4], OTHER)
_BAND_STYLES = "".join(
    f".st-key-band_{band}, .triage-line.band-{band} {{ --band: {colour}; }}"
    for band, colour in enumerate(_COLOURS)
)
STYLE = f"""<style>{_BAND_STYLES}
.st-key-band_tiles [class*=st-key-band_] {{
    border-left: 4px solid var(--band); padding-left: .6rem;
}}
.st-key-band_tiles button, .st-key-triage_rows button {{ min-height: 0; text-align: left; }}
.st-key-triage_rows button > div {{ justify-content: start; }}
.st-key-triage_rows button p {{ text-decoration: underline {MUTED}; font-weight: 600; }}
.st-key-triage_rows > div {{ border-bottom: 1px solid {FAINT}; padding: .25rem 0; }}
.triage-line {{
    display: grid; grid-template-columns: 8rem 8.2rem 5fr 2fr; gap: .8rem; align-items: center;
    line-height: 1.25; overflow-wrap: anywhere;
}}
.triage-line.heading {{ font-size: .8rem; opacity: .75; }}
.triage-line .band {{ border-left: 4px solid var(--band); padding-left: .4rem; }}
.triage-line.band-0 .band, .triage-line.band-1 .band, .triage-line .answer {{ font-weight: 600; }}
.triage-line .bar {{ height: 4px; background: {FAINT}; margin-top: 2px; }}
.triage-line .bar div {{ height: 4px; background: var(--band); }}
.triage-line .reasons {{ display: flex; flex-wrap: wrap; column-gap: 1rem; font-size: .9rem; }}
.triage-line .flags {{
    font-size: .8rem; opacity: .8; overflow: hidden;
    display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2;
}}
@media (max-width: 1000px) {{ .triage-line {{ grid-template-columns: 6rem 5.5rem 3fr 2fr; }} }}
</style>"""


def show_list(desk: TriageDesk, triage: TriageList) -> None:
    saved = triage.ward.saved
    st.html(STYLE)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.container(key="triage_headline").markdown(f"**{plain(triage.headline())}**")
        show_band_controls(desk, saved, triage.bands, has_ward=True)
        is_explained = _offer_exports(triage)
    show_band_tiles(desk, triage)
    notes = [f"From {triage.ward.patients.table.name}.", *triage.notes()]
    notes.append(descriptions.interval_note(saved))
    failed = plain(" ".join(descriptions.warnings(saved)))
    warning = f":red[**✗ {failed}**] See the model card. " if failed else ""
    st.markdown(f":small[{warning}{plain(' '.join(notes))}]")
    if len(triage.order) > MOST_EXPLAINED_UNASKED:
        _offer_full_explanation(triage, is_explained)
    entries = _entries_in_view(desk, triage)
    scored = triage.scored
    if scored.unexplained(entries):
        job: Job[None] = visitor().jobs.start(
            "triage/explain",
            (scored, entries.tobytes()),
            lambda job: scored.explain(entries, job.progress),
        )
        wait_for(job, "Finding what weighs most", patience=1.0)
    _show_rows(desk, triage, entries)


def _offer_exports(triage: TriageList) -> bool:
    """Returns whether the exports will hold the findings."""
    count = len(triage.order)
    explained = count <= MOST_EXPLAINED_UNASKED or not triage.scored.unexplained(triage.order)
    download(
        "CSV",
        lambda: to_csv(export.list_table(triage, explained)),
        "triage.csv",
        key="list_csv",
        help="Everyone, most urgent first, with the file's own columns.",
    )
    if count <= EXCEL_ROWS:
        download(
            "Excel",
            lambda: to_xlsx(export.list_table(triage, explained)),
            "triage.xlsx",
            key="list_xlsx",
            help="The same as a workbook, in which Excel keeps identifiers such as 007.",
        )
    download(
        "Handover sheet",
        lambda: handover_sheet(triage).encode(),
        "handover.html",
        key="handover",
        help="A page to open and print, with room to write on.",
    )
    return explained


def _offer_full_explanation(triage: TriageList, is_done: bool) -> None:
    jobs, scored, slot = visitor().jobs, triage.scored, "triage/explain all"
    job = jobs.find(slot, scored)
    if is_done:
        return
    if job is None:
        jobs.drop(slot)
        if st.button(
            f"Add the three findings of all {len(triage.order):,} to the downloads",
            key="explain_all",
            type="tertiary",
            help="So far they are worked out only for the rows in view.",
        ):
            jobs.start(slot, scored, lambda job: scored.explain(triage.order, job.progress))
            st.rerun()
        return
    wait_for(job, "Explaining everyone")
    st.button("Stop", key="stop_explaining", on_click=jobs.drop, args=(slot,))


def _entries_in_view(desk: TriageDesk, triage: TriageList) -> Ints:
    def search(text: str) -> None:
        desk.search, desk.page = text, 1

    is_long = len(triage.order) > ROWS_IN_VIEW
    if desk.only_band == BY_HAND and not triage.counts[BY_HAND]:
        desk.only_band = None
    entries = triage.matching(desk.only_band, desk.search if is_long else "")
    pages = max(-(-len(entries) // ROWS_IN_VIEW), 1)
    desk.page = min(desk.page, pages)
    if is_long or desk.only_band is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            if is_long:
                st.text_input(
                    "Find a patient",
                    placeholder="Find a patient by identifier",
                    label_visibility="collapsed",
                    width=240,
                    **bind("triage_search", desk.search, search),
                )
            if pages > 1:
                turn = bind("triage_page", desk.page, lambda page: setattr(desk, "page", page))
                st.pagination(pages, **turn)
            if desk.only_band is not None:
                st.button(
                    f"Showing only “{NAMES[desk.only_band]}”. Show everyone",
                    on_click=lambda: setattr(desk, "only_band", None),
                )
    return entries[(desk.page - 1) * ROWS_IN_VIEW :][:ROWS_IN_VIEW]


def _show_rows(desk: TriageDesk, triage: TriageList, entries: Ints) -> None:
    def open_patient(entry: int) -> None:
        desk.look_at(entry)
        desk.tab = PATIENT

    if not len(entries):
        st.info("Nobody in the list fits that.")
        return
    outcome, predicted = triage.ward.saved.outcome, triage.scored.assessment.predicted
    shares = predicted[entries] if outcome.is_binary else np.full(len(entries), np.nan)
    headings = (wording.answer_title(outcome), "Band", wording.reasons_title(outcome))
    cells = "".join(f"<div>{escape(heading)}</div>" for heading in (*headings, "Flags"))
    with st.container(key="triage_rows", gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html('<div class="triage-line heading">Patient</div>', width=120)
            st.html(f'<div class="triage-line heading">{cells}</div>')
        for entry, line, share in zip(entries.tolist(), triage.lines(entries), shares, strict=True):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(
                    plain(line.identifier),
                    key=f"entry_{entry}",
                    type="tertiary",
                    width=120,
                    wrap=True,
                    on_click=open_patient,
                    args=(entry,),
                )
                st.html(_as_html(line, share))


def _as_html(line: Line, risk: float) -> str:
    has_bar = line.answer and not np.isnan(risk)
    bar = f'<div class="bar"><div style="width:{risk:.1%}"></div></div>' if has_bar else ""
    reasons = "".join(f"<span>{escape(reason)}</span>" for reason in line.reasons)
    flags = escape(line.flags)
    # With no findings to show, the reason for assessing by hand takes their room.
    wide = ' style="grid-column: 3 / 5"' if line.band == BY_HAND else ""
    return (
        f'<div class="triage-line band-{line.band}">'
        f'<div class="answer">{escape(line.answer) or "No answer"}{bar}</div>'
        f'<div class="band">{line.band_label}</div>'
        + ("" if wide else f'<div class="reasons">{reasons}</div>')
        + f'<div class="flags" title="{flags}"{wide}>{flags}</div></div>'
    )
