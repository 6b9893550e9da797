"""`wardlight audit`: check past lists against what happened."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from wardlight.api.audits import JoiningOptions, audit_of
from wardlight.api.reading import ReadingOptions, file_content, files_of, refuse_to_overwrite
from wardlight.commands.flags import add_options, given
from wardlight.commands.output import print_findings, print_json, print_section
from wardlight.commands.validate import add_results, print_recalibration
from wardlight.core.analysis.audits import checked_patients, of_audit
from wardlight.core.audit import findings
from wardlight.core.audit.audit import Audit
from wardlight.core.process import numerical_settings
from wardlight.core.report import audit_sections
from wardlight.core.report.short_report import audit_report
from wardlight.core.storage import model_file
from wardlight.core.storage.atomic import write_atomically

_MOST_PRINTED = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "outcomes", metavar="OUTCOMES", help="each patient's identifier and outcome"
    )
    parser.add_argument("lists", metavar="LIST", nargs="+", help="exported by triage")
    text = "the saved model, which a plain event's lists can do without"
    parser.add_argument("--model", type=Path, metavar="MODEL", help=text)
    add_results(parser)
    add_options(parser, "which column is which", JoiningOptions)
    add_options(parser, "reading the outcomes", ReadingOptions)


@numerical_settings
def run(arguments: Namespace) -> None:
    inputs = [*files_of(arguments.outcomes, vars(arguments)), *arguments.lists, arguments.model]
    refuse_to_overwrite(filter(None, inputs), [arguments.report, arguments.recalibrate])
    saved = model_file.from_bytes(file_content(arguments.model)) if arguments.model else None
    audit = audit_of(arguments.outcomes, arguments.lists, saved, given(arguments))
    if later := checked_patients(audit) if arguments.recalibrate else None:
        corrected = later.recalibration().get().saved
        model_file.write(arguments.recalibrate, corrected, arguments.include_patient_rows)
    if arguments.report:
        write_atomically(arguments.report, audit_report(audit))
    if arguments.json:
        print_json(of_audit(audit))
        return
    _print_audit(audit)
    if later:
        print_recalibration(later.validation().get(), later.recalibration().get())
    elif audit.alarm:
        print("To recalibrate the model, add --model MODEL --recalibrate OUT.")


def _print_audit(audit: Audit) -> None:
    print(audit_sections.span_of(audit), *findings.cautions(audit), sep="\n")
    print_findings(findings.findings(audit))
    print()
    print_section(audit_sections.audit_section(audit))
    tables = {"Inputs": audit_sections.drift_table(audit), **audit_sections.named_patients(audit)}
    for title, table in tables.items():
        if len(table):
            shown = table.to_string(index=False, max_rows=_MOST_PRINTED)
            print(f"\n{title} ({len(table):,})\n{shown}")
    print(f"\n{findings.ACTING}\n")
