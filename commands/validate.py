"""`wardlight validate`: evaluate a saved model on another cohort, and recalibrate it if asked."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from wardlight.api.matching import later_file
from wardlight.api.reading import file_content, files_of, refuse_to_overwrite
from wardlight.commands.applying import add_model_and_file
from wardlight.commands.flags import given
from wardlight.commands.output import (
    add_json,
    add_patient_rows,
    print_findings,
    print_json,
    print_question,
    print_section,
)
from wardlight.core.analysis.dictionaries import of_external
from wardlight.core.external.recalibration import Recalibration
from wardlight.core.external.validation import External
from wardlight.core.process import numerical_settings
from wardlight.core.report import external_sections
from wardlight.core.report.short_report import validation_report
from wardlight.core.storage import model_file
from wardlight.core.storage.atomic import write_atomically


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_file(parser, "other patients, with their outcomes")
    add_results(parser)


def add_results(parser: ArgumentParser) -> None:
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="write a report to print")
    parser.add_argument(
        "--recalibrate", type=Path, metavar="OUT", help="save a copy recalibrated to these patients"
    )
    add_patient_rows(parser)
    add_json(parser)


@numerical_settings
def run(arguments: Namespace) -> None:
    refuse_to_overwrite(
        [arguments.model, *files_of(arguments.file, vars(arguments))],
        [arguments.recalibrate, arguments.report],
    )
    saved = model_file.from_bytes(file_content(arguments.model))
    later = later_file(saved, arguments.file, given(arguments))
    external, done = later.validation().get(), None
    if arguments.recalibrate:
        done = later.recalibration().get()
        model_file.write(arguments.recalibrate, done.saved, arguments.include_patient_rows)
    if arguments.report:
        write_atomically(arguments.report, validation_report(external, done))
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
    print_findings(external.findings)
    print(f"\n{external_sections.typical_patients(external).to_string(index=False)}\n")
    if done:
        print_recalibration(external, done)


def print_recalibration(external: External, done: Recalibration) -> None:
    print_section(external_sections.recalibration_section(external, done))
    print_findings(done.saved.card.verdict)
