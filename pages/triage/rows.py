"""The lines of the list, as text that wraps and that a screen reader can follow."""

from dataclasses import replace
from html import escape

import numpy as np
import streamlit as st

from wardlight.core.arrays import Ints
from wardlight.core.figures.theme import EVENT, FAINT, MUTED, OTHER, SERIES
from wardlight.core.triage import wording
from wardlight.core.triage.bands import BY_HAND
from wardlight.core.triage.routine.since import Since
from wardlight.core.triage.score_list import ScoreLine, ScoreList
from wardlight.core.triage.triage_list import Line, TriageList
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.state import PATIENT, TriagePageState

_COLOURS = (SERIES[3], EVENT, SERIES[4], OTHER)
_BAND_STYLES = "".join(
    f".st-key-band_{band}, .triage-line.band-{band} {{ --band: {colour}; }}"
    for band, colour in enumerate(_COLOURS)
)
_ROWS = ":is(.st-key-triage_rows, .st-key-worse_rows)"
STYLE = f"""<style>{_BAND_STYLES}
.st-key-band_tiles [class*=st-key-band_] {{
    border-left: 4px solid var(--band); padding-left: .6rem;
}}
.st-key-band_tiles button, {_ROWS} button {{ min-height: 0; text-align: left; }}
{_ROWS} button > div {{ justify-content: start; }}
{_ROWS} button p {{ text-decoration: underline {MUTED}; font-weight: 600; }}
.st-key-triage_rows > div {{ border-bottom: 1px solid {FAINT}; padding: .25rem 0; }}
.triage-line {{
    display: grid; grid-template-columns: 8rem 8.2rem 5fr 2fr; gap: .8rem; align-items: center;
    line-height: 1.25; overflow-wrap: anywhere;
}}
.triage-line > :nth-child(3):last-child {{ grid-column: 3 / 5; }}
.triage-line.heading {{ font-size: .8rem; opacity: .75; }}
.triage-line.heading:not(:has(div)) {{ display: block; }}
.triage-line .band {{ border-left: 4px solid var(--band); padding-left: .4rem; }}
.triage-line.band-0 .band, .triage-line.band-1 .band, .triage-line .answer {{ font-weight: 600; }}
{_ROWS}:has(.chances) .triage-line {{ grid-template-columns: 5fr 8.2rem 6fr 2fr; }}
.triage-line .interval, .triage-line .chances {{ font-size: .8rem; font-weight: 400; }}
.triage-line .bar {{ height: 4px; background: {FAINT}; margin-top: 2px; }}
.triage-line .bar div {{ height: 4px; background: var(--band); }}
.triage-line .reasons {{ display: flex; flex-wrap: wrap; column-gap: 1rem; font-size: .9rem; }}
.triage-line .flags {{
    font-size: .8rem; opacity: .8; overflow: hidden;
    display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2;
}}
.triage-line :is(.since, .remark) {{ flex-basis: 100%; font-size: .85rem; }}
.triage-line .remark {{ font-weight: 600; font-style: italic; }}
.st-key-worse_rows > div {{ padding: .25rem 0; }}
.triage-group {{ margin: .6rem 0 0; font-size: 1.1rem; }}
.triage-score {{ font-size: .85rem; font-weight: 600; }}
.score-line {{
    display: grid; grid-template-columns: 120px 1fr; gap: 1rem; align-items: center;
    border-bottom: 1px solid {FAINT}; padding: .25rem 0; overflow-wrap: anywhere;
}}
.score-line .triage-line {{ grid-template-columns: 5rem 10rem 5fr 4fr; }}
@media (max-width: 1000px) {{ .triage-line {{ grid-template-columns: 6rem 5.5rem 3fr 2fr; }} }}
@media (max-width: 700px) {{
    .score-line {{ display: block; }}
    .score-line .triage-line {{ display: flex; flex-wrap: wrap; gap: .2rem .8rem; }}
}}
@media (max-width: 640px) {{
    {_ROWS} .stHorizontalBlock {{ flex-direction: column; align-items: stretch; gap: .2rem; }}
    {_ROWS} .stHorizontalBlock > div {{ flex: none; width: 100%; }}
    {_ROWS} .stButton, {_ROWS} button {{ width: 100%; }}
    .st-key-triage_rows > div:has(.heading), .score-line:has(.heading) {{ display: none; }}
    .score-line {{ grid-template-columns: 1fr; gap: .2rem; }}
    .triage-line {{ grid-template-columns: 1fr 1fr !important; gap: .3rem .8rem; }}
    .triage-line > :nth-child(n + 3) {{ grid-column: 1 / 3 !important; }}
    .triage-line .flags {{ display: block; }}
}}
</style>"""


def show_rows(
    page_state: TriagePageState,
    triage: TriageList,
    entries: Ints,
    since: Since | None,
    in_front: bool = False,
) -> None:
    """Those `in_front` of the list are there again below, so they tell only what has changed."""

    def open_patient(entry: int) -> None:
        page_state.look_at(entry)
        page_state.tab = PATIENT

    if not len(entries):
        st.info("Nobody in the list fits that. Clear the search, or show everyone.")
        return
    outcome, predicted = triage.ward.saved.outcome, triage.scored.assessment.predicted
    shares = predicted[entries] if outcome.type.scale.is_risk else np.full(len(entries), np.nan)
    headings = (outcome.type.answer_heading, "Band", wording.reasons_title(outcome))
    lines, key = (since or triage).lines(entries), "worse" if in_front else "entry"
    if in_front:
        lines = [replace(line, reasons=[], flags="", group="", score="") for line in lines]
    flags = ["Flags"] * any(line.flags for line in lines)
    cells = "".join(f"<div>{escape(heading)}</div>" for heading in (*headings, *flags))
    with st.container(key="worse_rows" if in_front else "triage_rows", gap=None):
        if not in_front:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html('<div class="triage-line heading">Patient</div>', width=120)
                st.html(f'<div class="triage-line heading">{cells}</div>')
        group = ""
        for entry, line, share in zip(entries.tolist(), lines, shares, strict=True):
            if line.group != group:
                group = line.group
                st.html(f'<h5 class="triage-group">{escape(group)}</h5>')
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(
                    escape_markdown(line.identifier),
                    key=f"{key}_{entry}",
                    type="tertiary",
                    width=120,
                    wrap=True,
                    on_click=open_patient,
                    args=(entry,),
                )
                st.html(_as_html(line, share))


def show_score_rows(listed: ScoreList, rows: Ints) -> None:
    if not len(rows):
        st.info("Nobody in the list fits that. Clear the search.")
        return
    headings = (listed.score.title, "Band", listed.reasons_title, "Flags")
    cells = "".join(f"<div>{escape(heading)}</div>" for heading in headings)
    lines = [
        (
            '<div class="triage-line heading">Patient</div>',
            f'<div class="triage-line heading">{cells}</div>',
        ),
        *(
            (f"<b>{escape(line.identifier)}</b>", _as_html(line, np.nan))
            for line in listed.lines(rows)
        ),
    ]
    html = "".join(f'<div class="score-line">{name}{rest}</div>' for name, rest in lines)
    st.container(key="score_rows").html(html)


def _what_is_new(line: Line) -> str:
    remarks = "".join(f'<div class="remark">{escape(each)}</div>' for each in line.remarks)
    if not line.change:
        return remarks
    change = f"<b>{escape(line.change)}</b>" if line.change[0] in "↑?+" else escape(line.change)
    parts = [change, *map(escape, filter(None, [line.trend, *line.moved_by]))]
    return f'<div class="since">{" · ".join(parts)}</div>{remarks}'


def _as_html(line: Line | ScoreLine, risk: float) -> str:
    has_bar = line.answer and not np.isnan(risk)
    bar = f'<div class="bar"><div style="width:{risk:.1%}"></div></div>' if has_bar else ""
    reasons = "".join(f"<span>{escape(reason)}</span>" for reason in line.reasons)
    flags, more = escape(line.flags), _what_is_new(line) if isinstance(line, Line) else ""
    reasons += more
    answer, bracket, interval = escape(line.answer or "No answer").partition("(")
    beneath = f'<div class="interval">{bracket}{interval}</div>' if bracket else bar
    if line.chances:
        answer, beneath = escape(line.answer), f'<div class="chances">{escape(line.chances)}</div>'
    cells = [
        f'<div class="answer">{answer}{beneath}</div>',
        f'<div class="band">{line.band_label}</div>',
        f'<div class="reasons">{reasons}</div>'
        * bool(reasons or line.band != BY_HAND or isinstance(line, ScoreLine)),
        f'<div class="flags" title="{flags}">{flags}</div>' * bool(flags),
    ]
    score = f'<div class="triage-score">{escape(line.score)}</div>' * bool(line.score)
    return f'<div class="triage-line band-{line.band}">{"".join(cells)}</div>{score}'
