"""The reports that need only a saved model: a check of its lists, and an external validation."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from wardlight.core.audit import findings
from wardlight.core.audit.audit import Audit
from wardlight.core.discreet import Discreet
from wardlight.core.external.recalibration import Recalibration
from wardlight.core.external.validation import External
from wardlight.core.intake.sentence import UNCONFIRMED
from wardlight.core.report import audit_sections, external_sections
from wardlight.core.report.render import filled
from wardlight.core.report.section import ReportSection
from wardlight.core.triage.saved import descriptions
from wardlight.core.validation.verdict_item import VerdictItem

_MOST_DRIFTS = 5  # on one page
_NO_DEVICE = "It is research evidence, and does not certify a medical device."


@dataclass(frozen=True, eq=False)
class ShortReport(Discreet):
    title: str
    subtitle: str
    warning: str
    question: str
    cautions: tuple[str, ...]
    parts: list[tuple[ReportSection, tuple[VerdictItem, ...]]]
    table: pd.DataFrame
    closing: str
    is_one_page: bool = False


def audit_report(audit: Audit) -> bytes:
    drift = audit_sections.drift_table(audit)
    more = f"{len(drift) - _MOST_DRIFTS:,} more changes of input are not shown. "
    report = ShortReport(
        audit_sections.TITLE,
        f"{audit_sections.span_of(audit)} · checked on {date.today()}",
        "",  # lists come before their outcomes, so they cannot rest on hindsight
        descriptions.question(audit.saved) if audit.saved else "",
        findings.cautions(audit),
        [(audit_sections.audit_section(audit), findings.findings(audit))],
        drift[:_MOST_DRIFTS],
        more * (len(drift) > _MOST_DRIFTS) + findings.ACTING,
        is_one_page=True,
    )
    return filled("short_report.html", report=report)


def validation_report(external: External, done: Recalibration | None) -> bytes:
    section = external_sections.external_section(external)
    parts = [(section, external.findings)]
    if done:
        corrected = external_sections.recalibration_section(external, done)
        parts.append((corrected, done.saved.card.verdict))
    report = ShortReport(
        section.title,
        f"{external.saved.fingerprint} · {date.today()}",
        "" if external.saved.schema.choices.confirmed else UNCONFIRMED.text,
        descriptions.question(external.saved),
        external.cautions,
        parts,
        external_sections.typical_patients(external),
        _NO_DEVICE,
    )
    return filled("short_report.html", report=report)
