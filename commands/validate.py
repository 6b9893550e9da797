"""`wardlight validate`: evaluate a saved model on another cohort, and recalibrate it if asked."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from wardlight.api.matching import later_file
from wardlight.api.reading import file_content, files_of, refuse_to_overwrite
from wardlight.commands.applying import add_model_and_file
from wardlight.commands.flags import given
from wardlight.commands.output import (
    add_json,
    add_patient_rows,
    print_json,
    print_question,
    print_section,
)
from wardlight.core.analysis.dictionaries import of_external
from wardlight.core.external.recalibration import Recalibration
from wardlight.core.external.validation import External
from wardlight.core.process import numerical_settings
from wardlight.core.report import external_sections
from wardlight.core.storage import model_file
from wardlight.core.validation.verdict_item import WORDS, VerdictItem


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_file(parser, "other patients, with their outcomes")
    parser.add_argument(
        "--recalibrate", type=Path, metavar="OUT", help="save a copy recalibrated to these patients"
    )
    add_patient_rows(parser)
    add_json(parser)


@numerical_settings
def run(arguments: Namespace) -> None:
    refuse_to_overwrite(
        [arguments.model, *files_of(arguments.file, vars(arguments))], [arguments.recalibrate]
    )
    saved = model_file.from_bytes(file_content(arguments.model))
    later = later_file(saved, arguments.file, given(arguments))
    external, done = later.validation().get(), None
    if arguments.recalibrate:
        done = later.recalibration().get()
        model_file.write(arguments.recalibrate, done.saved, arguments.include_patient_rows)
    if arguments.json:
        print_json(of_external(external, done))
        return
    print_question(of_external(external))
    print_validation(external, done)
    if not done:
        print("To recalibrate the model to these patients, add --recalibrate OUT.")


def print_validation(external: External, done: Recalibration | None) -> None:
    if external.cautions:
        print("Before you read the figures:", *external.cautions, sep="\n  ")
        if external.doubtful_codes:
            print("To treat the likely codes as missing, add --missing-likely.")
        print()
    print_section(external_sections.external_section(external))
    _print_findings(external.findings)
    print(f"\n{external_sections.typical_patients(external).to_string(index=False)}\n")
    if done:
        print_section(external_sections.recalibration_section(external, done))
        _print_findings(done.saved.card.verdict)


def _print_findings(findings: Iterable[VerdictItem]) -> None:
    print()
    for finding in findings:
        print(f"{WORDS[finding.status]}: {finding.headline}. {finding.sentence}")
        print("".join(f"  {line}\n" for line in finding.evidence), end="")
