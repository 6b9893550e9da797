"""The verdict as a strip of headlines, each with its evidence a click away."""

from collections.abc import Sequence

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.glossary import explained
from wardlight.core.report.views import view_of
from wardlight.core.validation.sample_size import Published
from wardlight.core.validation.verdict_item import VerdictItem, overall
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.jobs import rerun_when_done
from wardlight.pages.shared.layout import sign
from wardlight.pages.shared.state import change, current, visitor
from wardlight.pages.shared.text import escape_markdown

_SLOT = "cohort/baseline"
_REFUSAL = "published_refusal"
_MOMENT_SECONDS = 0.2


def show_verdict() -> None:
    """Of a finished evaluation. It waits only a moment for the baseline."""
    jobs, analysis = visitor().jobs, current()
    # One job serves every recipe, so that moving a slider does not start it again.
    is_new = jobs.find(_SLOT, analysis.baseline()) is None
    job = None if analysis.baseline().is_ready else jobs.start(_SLOT, analysis.baseline())
    # A quick one is cheaper to wait for than to draw the whole page again.
    is_pending = job is not None and not job.finished.wait(_MOMENT_SECONDS * is_new)
    findings = analysis.verdict(with_baseline=not is_pending).get()
    with st.container(gap="xsmall"):
        show_overall(findings)
        show_findings(findings, "verdict")
    if job and is_pending:
        rerun_when_done(job)


def show_overall(findings: Sequence[VerdictItem]) -> None:
    status, sentence = overall(findings)
    st.container(key="overall").markdown(
        f"{sign(status)} **{sentence}**", help=explained("Verdict"), width="content"
    )


def show_findings(findings: Sequence[VerdictItem], key: str) -> None:
    with st.container(key=key, horizontal=True, gap="xsmall"):
        for finding in findings:
            with st.popover(
                f"{sign(finding.status)} {escape_markdown(finding.headline)}", size="small"
            ):
                _show_evidence(finding)


def list_findings(findings: Sequence[VerdictItem]) -> None:
    """In full, where there is room."""
    lines = (
        f"{sign(f.status)} **{escape_markdown(f.headline)}.** {escape_markdown(f.sentence)}"
        for f in findings
    )
    st.markdown("  \n".join(lines))


def _show_evidence(finding: VerdictItem) -> None:
    st.markdown(f"**{escape_markdown(finding.sentence)}**")
    st.markdown("\n".join(f"- {escape_markdown(line)}" for line in finding.evidence))
    if finding.topic == "sample_size":
        _ask_for_published()


def _ask_for_published() -> None:
    view, analysis = visitor().view, current()
    sample = analysis.cohort.sample

    def ask(field: str, label: str, help: str) -> None:
        def store(value: float | None) -> None:
            try:
                change(lambda now: now.with_published(Published(**{field: value})))
            except WardlightError as error:
                view[_REFUSAL] = (analysis.outcome_id, str(error))
            else:
                view.pop(_REFUSAL, None)

        bound = bind(f"published_{field}", getattr(analysis.published, field), store)
        st.number_input(label, value=None, step=0.01, format="%.3f", help=help, **bound)

    earlier = "of an earlier model for this outcome, from the literature. Never this model's own."
    with st.container(horizontal=True):
        for field, (label, name) in view_of(sample.outcome).published.items():
            ask(field, label, f"The {name} {earlier}")
    outcome_id, refusal = view.get(_REFUSAL, ("", ""))
    if outcome_id == analysis.outcome_id:
        st.error(escape_markdown(refusal))
