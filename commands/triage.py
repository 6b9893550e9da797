"""`wardlight triage`: rank new patients with a saved model."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from wardlight.api.matching import BandOptions
from wardlight.api.reading import file_content, files_of, refuse_to_overwrite
from wardlight.api.routine import RoutineOptions, daily_list
from wardlight.api.scores import BesideOptions
from wardlight.commands.applying import add_model_and_file
from wardlight.commands.flags import add_options, given
from wardlight.commands.output import progress_bar
from wardlight.core.analysis.dictionaries import triage_notes
from wardlight.core.errors import WardlightError
from wardlight.core.process import numerical_settings
from wardlight.core.storage import model_file
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.storage.spreadsheet import to_file
from wardlight.core.triage import export
from wardlight.core.triage.handover import handover_sheet


def add_arguments(parser: ArgumentParser) -> None:
    add_model_and_file(parser, "the patients to rank")
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="OUT.csv", help="the list; .xlsx for Excel")
    add("--explain", action="store_true", help="add each patient's three weightiest findings")
    add("--per-patient", action="store_true", help="one line where a patient's rows are reduced")
    add("--handover", type=Path, metavar="OUT.html", help="also write a sheet to print")
    add("--changes", type=Path, metavar="OUT.csv", help="also write who has changed or gone")
    add("--template", type=Path, metavar="OUT.csv", help="also write the columns that it needs")
    add_options(parser, "bands", BandOptions)
    add_options(parser, "the ward's routine", RoutineOptions)
    add_options(parser, "a bedside score", BesideOptions)


@numerical_settings
def run(arguments: Namespace) -> None:
    outputs = [arguments.out, arguments.handover, arguments.template, arguments.changes]
    inputs = [arguments.model, *files_of(arguments.file, vars(arguments)), *(arguments.since or ())]
    refuse_to_overwrite(inputs, outputs)
    if arguments.changes and not arguments.since:
        raise WardlightError("--changes needs an earlier list. Give one with --since.")
    saved = model_file.from_bytes(file_content(arguments.model))
    if arguments.template:
        write_atomically(arguments.template, to_file(export.template(saved), arguments.template))
    triage, since = daily_list(saved, arguments.file, given(arguments))
    if arguments.explain:
        with progress_bar("Explaining") as progress:
            triage.scored.explain(triage.order, progress)
    table = export.list_table(triage, arguments.explain, arguments.per_patient, since)
    write_atomically(arguments.out, to_file(table, arguments.out))
    if arguments.handover:
        write_atomically(arguments.handover, handover_sheet(triage, since).encode())
    if since and arguments.changes:
        write_atomically(arguments.changes, to_file(since.table(), arguments.changes))
    notes = triage_notes(triage) + (since.notes() if since else [])
    if len(table) > len(triage.order):
        notes.append("Each row bears its patient's answer. --per-patient writes one line each.")
    # On standard error, since the list itself may be going to standard output.
    print(*notes, sep="\n", file=sys.stderr)
