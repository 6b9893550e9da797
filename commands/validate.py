"""`wardlight validate`: evaluate a saved model on another cohort, and recalibrate it if asked."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from wardlight.commands import matching
from wardlight.commands.output import print_json, refuse_to_overwrite
from wardlight.core.external.recalibration import Recalibration, recalibrate
from wardlight.core.external.validation import External, validate_externally
from wardlight.core.report import external_sections as external_exhibits
from wardlight.core.report.section import ReportSection
from wardlight.core.storage import model_file
from wardlight.core.validation.calibration_finding import calibration_of
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.verdict_item import WORDS, VerdictItem


def add_arguments(parser: ArgumentParser) -> None:
    matching.add_files(parser, "other patients, with their outcomes")
    parser.add_argument(
        "--recalibrate", type=Path, metavar="OUT", help="save a copy recalibrated to these patients"
    )
    parser.add_argument(
        "--include-patient-rows",
        action="store_true",
        help="allow saving a model that holds patients' values",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    matching.add_arguments(parser)


def run(arguments: Namespace) -> None:
    refuse_to_overwrite([arguments.model, arguments.file], [arguments.recalibrate])
    saved = matching.model_from(arguments)
    external, done = validate_externally(matching.ward_from(saved, arguments)), None
    if arguments.recalibrate:
        done = recalibrate(external)
        model_file.write(arguments.recalibrate, done.saved, arguments.include_patient_rows)
    (_print_json if arguments.json else _print_text)(external, done)


def _print_json(external: External, done: Recalibration | None) -> None:
    sample, card = external.sample, external.saved.card
    print_json(
        {
            "patients": sample.patient_count,
            "events": sample.event_count if sample.outcome.is_binary else None,
            "threshold": card.threshold,
            "confusion": external.confusion,
            "metrics": external.metrics,
            "calibration": calibration_of(external.predictions),
            "development": card.development.metrics,
            "verdict": external.findings,
            "notes": [{"column": None, "text": text} for text in external.notes],
            "recalibration": done
            and {
                "intercept": done.line.intercept,
                "slope": done.line.slope,
                "cross_validated": overall_metrics(done.cross_validated),
                "threshold": done.saved.card.threshold,
                "confusion": done.after.confusion,
                "verdict": done.saved.card.verdict,
            },
        }
    )


def _print_text(external: External, done: Recalibration | None) -> None:
    if external.cautions:
        print("Before you read the figures:", *external.cautions, sep="\n  ")
        if external.doubtful_codes:
            print("To treat the likely codes as missing, add --missing-likely.")
        print()
    _print_section(external_exhibits.external_section(external))
    _print_findings(external.findings)
    print(f"\n{external_exhibits.typical_patients(external).to_string(index=False)}\n")
    if done:
        _print_section(external_exhibits.recalibration_section(external, done))
        _print_findings(done.saved.card.verdict)
    else:
        print("To recalibrate the model to these patients, add --recalibrate OUT.")


def _print_findings(findings: Iterable[VerdictItem]) -> None:
    for finding in findings:
        print(f"{WORDS[finding.status]}: {finding.headline}. {finding.sentence}")
        print("".join(f"  {line}\n" for line in finding.evidence), end="")


def _print_section(section: ReportSection) -> None:
    assert section.table is not None
    print(
        section.sentence,
        section.table.to_string(index=False),
        section.method,
        "",
        sep="\n\n",
        end="",
    )
