"""Report: what do I hand to a colleague, a reviewer or an ethics board?"""

import streamlit as st

from wardlight.api.bundle import bundle_of, predictions_table
from wardlight.api.report import train_command
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.figures.rendering import has_browser
from wardlight.core.intake.cohort import Cohort
from wardlight.core.report.content import Report
from wardlight.core.report.render import render
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.cohort_notes import show_cautions, show_question
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.results import (
    cohort_or_prompt,
    evaluation_or_progress,
    result_or_progress,
)
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.verdict import list_findings, show_overall


def show() -> None:
    cohort = cohort_or_prompt()
    evaluation = evaluation_or_progress() if cohort else None
    if cohort is None or evaluation is None:
        return
    report = result_or_progress("cohort/report", current().report(), "Writing the report")
    if report is None:
        return
    show_question(cohort.question)
    command = train_command(current())
    st.markdown(f"#### {escape_markdown(report.performance.sentence)}", anchors=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Download the report",
            lambda: render(report, command),
            "report.html",
            key="report",
            help="One file that opens offline in any browser. Print it from there for a PDF.",
            primary=True,
        )
        st.caption("One file, with summaries only: it holds no patient's row or identifier.")
    _offer_submission(current())
    left, right = st.columns(2, gap="large")
    with left:
        _show_contents(cohort, report, command)
    with right:
        st.markdown("##### Methods", anchors=False)
        for heading, paragraph in report.methods.items():
            st.markdown(f"**{heading}.** {escape_markdown(paragraph)}")


def _offer_submission(analysis: Analysis) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Download the bundle",
            lambda: bundle_of(analysis).content,
            "bundle.zip",
            key="bundle",
            help="Drawing its figures takes a few seconds.",
        )
        st.caption(
            "To submit: the report, a Word file, the figures with their data, any equation or "
            "card, and the analysis file. No patient's row."
        )
    if not has_browser():
        st.warning(
            "The machine that runs Wardlight has no Chrome, Chromium or Edge, so the bundle will "
            "have the figures' data but not their pictures. Point at any chart to save it."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Download held-out predictions",
            lambda: to_csv(predictions_table(analysis), for_excel=False),
            "predictions.csv",
            key="predictions",
        )
        st.caption("For R or Stata. **It has a line for each patient**: guard it like your data.")


def _show_contents(cohort: Cohort, report: Report, command: str) -> None:
    st.markdown("##### Verdict", anchors=False)
    show_overall(report.findings)
    list_findings(report.findings)
    show_cautions(cohort)
    st.markdown("##### Also in the report", anchors=False)
    blanks = sum(item.needs_author for item in report.tripod)
    contents = [
        "Performance, with its figures; the flow of patients; Table 1",
        *(part.title for part in (*report.details, *report.comparison)),
        *(check.title for check in report.checks),
        *([report.external.section.title] if report.external else []),
        *(["Recalibration"] if report.external and report.external.recalibration else []),
        f"The TRIPOD+AI items, with the {blanks} that need your answer marked",
    ]
    st.markdown("\n".join(f"- {escape_markdown(line)}" for line in contents))
    if (source := current().files.external) and not report.external:
        st.warning(
            escape_markdown(
                f"{source.name} is left out. The Model page says why, under “Another cohort”."
            )
        )
    link_to("model", "To add further checks or another cohort, run them on the Model page")
    st.markdown("##### The command that reproduces it", anchors=False)
    st.code(command, language=None, wrap_lines=True)
