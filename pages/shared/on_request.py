"""Work that starts on a click and can be cancelled, and the section that it ends in."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from wardlight.core.analysis.choices import CheckRequest, Work
from wardlight.core.analysis.derived import Derived
from wardlight.core.report.check_sections import Check
from wardlight.core.report.section import ReportSection
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.jobs import Job, Result, wait_for
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown


def on_request(
    slot: str,
    wanted: Derived[Result],
    is_asked: bool,
    record: Callable[[], None],
    label: str,
    key: str,
) -> Result | None:
    """The result, once it has been asked for and is done. `record` makes `is_asked` true."""
    if is_asked:
        return result_or_progress(slot, wanted, "Working")

    def work(job: Job[Result]) -> Result:
        result = wanted.get(job.progress)
        # Recorded here, so that it reaches the report even if this page has been left.
        record()
        return result

    def start() -> None:
        jobs.start(slot, wanted, work)

    jobs = visitor().jobs
    job: Job[Result] | None = jobs.find(slot, wanted)
    if job is None:
        jobs.drop(slot)
        help = "It runs in the background, and you can cancel it."
        st.button(label, key=key, type="primary", help=help, on_click=start)
        return None
    result = wait_for(job, "Working")
    if result is None and not job.failure:
        st.button("Cancel", key=f"{key}_cancel", on_click=jobs.drop, args=(slot,))
    return result


def check_on_request(request: CheckRequest, label: str, key: str) -> Check | None:
    state = visitor()
    analysis = state.analysis
    check = analysis.check(request)
    is_asked = any(each.key == check.key for each in analysis.checks())
    record = partial(state.record, Work(checks=(request,)), analysis)
    return on_request(f"cohort/check/{request.name}", check, is_asked, record, label, key)


def show_section(section: ReportSection, key: str) -> None:
    st.markdown(f"**{escape_markdown(section.sentence)}**")
    columns = st.columns(len(section.panels)) if section.panels else []
    for place, (column, panel) in enumerate(zip(columns, section.panels, strict=True)):
        with column:
            st.caption(escape_markdown(panel.caption))
            chart(panel.figure, f"{key}_{place}")
    for table in section.tables:
        st.dataframe(table, hide_index=True, height="content")
    st.caption(escape_markdown(section.method))
