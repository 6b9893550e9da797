"""The verdict as a strip of headlines, each with its evidence a click away."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.validation.baseline_finding import baseline_for
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.sample_size import NOTHING_PUBLISHED, Published, sample_size
from wardlight.core.validation.verdict import verdict
from wardlight.core.validation.verdict_item import VerdictItem
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.jobs import Job, rerun_when_done
from wardlight.pages.shared.layout import sign
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

_SLOT = "cohort/baseline"


@dataclass
class PublishedInput:
    """A published figure, which belongs to the cohort that it was entered for."""

    digest: str = ""
    published: Published = NOTHING_PUBLISHED
    refusal: str = ""


def published_in_use() -> Published:
    return _entered().published


def show_verdict(evaluation: Evaluation) -> None:
    """Takes a finished evaluation, and never waits for the baseline."""
    state = visitor()
    study, threshold, published = state.study(), state.threshold, published_in_use()
    findings = verdict(study, evaluation, threshold, published, fit_baseline=False)
    if findings[-1].status == "pending":
        baseline = baseline_for(evaluation.recipe, state.kind)
        # One job serves every recipe, so that moving a slider does not start it again.
        job: Job[Evaluation] = state.jobs.start(
            _SLOT, (study, baseline), lambda _: study.evaluate(baseline)
        )
        if not job.finished.is_set():
            show_findings(findings, "verdict")
            rerun_when_done(job)
            return
        findings = verdict(study, evaluation, threshold, published)
    state.jobs.drop(_SLOT)
    show_findings(findings, "verdict")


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


def _entered() -> PublishedInput:
    state = visitor()
    entered, digest = state.own(PublishedInput), state.cohort.digest if state.cohort else ""
    if entered.digest != digest:
        entered.digest, entered.published, entered.refusal = digest, NOTHING_PUBLISHED, ""
    return entered


def _ask_for_published() -> None:
    entered, sample = _entered(), visitor().study().sample

    def ask(field: str, label: str, help: str) -> None:
        def store(value: float | None) -> None:
            try:
                published = Published(**{field: value})
                sample_size(sample, published)
            except WardlightError as error:
                entered.refusal = str(error)
            else:
                entered.published, entered.refusal = published, ""

        bound = bind(f"published_{field}", getattr(entered.published, field), store)
        st.number_input(label, value=None, step=0.01, format="%.3f", help=help, **bound)

    earlier = "of an earlier model for this outcome, from the literature. Never this model's own."
    with st.container(horizontal=True):
        if sample.outcome.is_binary:
            ask("auroc", "Published AUROC", f"The AUROC {earlier}")
            ask("r2", "or published R²", f"The Cox-Snell R² {earlier}")
        else:
            ask("r2", "Published R²", f"The adjusted R² {earlier}")
    if entered.refusal:
        st.error(escape_markdown(entered.refusal))
