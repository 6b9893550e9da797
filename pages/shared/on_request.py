"""Work that starts on a click and can be cancelled, and the exhibit that it ends in."""

from collections.abc import Callable, Hashable

import streamlit as st

from wardlight.core.report.section import ReportSection
from wardlight.core.work import Progress
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.jobs import Job, Result, wait_for
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown


def on_request(
    slot: str, key: Hashable, work: Callable[[Progress], Result], label: str, button: str
) -> Result | None:
    """The result, once it has been asked for and is done. `button` is the button's key."""
    jobs = visitor().jobs
    job: Job[Result] | None = jobs.find(slot, key)
    if job is None:
        jobs.drop(slot)
        st.button(
            label,
            key=button,
            type="primary",
            help="It runs in the background, and you can cancel it.",
            on_click=lambda: _start(slot, key, work),
        )
        return None
    result = wait_for(job, "Working")
    if result is None and not job.failure:
        st.button("Cancel", key=f"{button}_cancel", on_click=jobs.drop, args=(slot,))
    return result


def show_section(section: ReportSection, key: str) -> None:
    st.markdown(f"**{escape_markdown(section.sentence)}**")
    columns = st.columns(len(section.panels))
    for place, (column, panel) in enumerate(zip(columns, section.panels, strict=True)):
        with column:
            st.caption(escape_markdown(panel.caption))
            chart(panel.figure, f"{key}_{place}")
    if section.table is not None:
        st.dataframe(section.table, hide_index=True, height="content")
    st.caption(escape_markdown(section.method))


def _start(slot: str, key: Hashable, work: Callable[[Progress], Result]) -> None:
    visitor().jobs.start(slot, key, lambda job: work(job.progress))
