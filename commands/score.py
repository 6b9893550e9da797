"""`wardlight score`: rank patients by a bedside score, with no model."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from wardlight.api.reading import ReadingOptions, files_of, refuse_to_overwrite
from wardlight.api.scores import ScoreOptions, scored
from wardlight.commands.flags import add_options, given
from wardlight.core.clinical.scores import SCORES
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.storage.spreadsheet import to_file
from wardlight.core.triage.export import score_table
from wardlight.core.triage.handover import score_sheet


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help=", ".join(SCORES))
    add("file", metavar="FILE", help="the patients to rank")
    add("--out", type=Path, required=True, metavar="OUT.csv", help="the list; .xlsx for Excel")
    add("--handover", type=Path, metavar="OUT.html", help="also write a sheet to print")
    add_options(parser, "what the file does not say", ScoreOptions)
    add_options(parser, "reading the file", ReadingOptions)


def run(arguments: Namespace) -> None:
    outputs = [arguments.out, arguments.handover]
    refuse_to_overwrite(files_of(arguments.file, vars(arguments)), outputs)
    listed = scored(arguments.name, arguments.file, given(arguments))
    write_atomically(arguments.out, to_file(score_table(listed), arguments.out))
    if arguments.handover:
        write_atomically(arguments.handover, score_sheet(listed).encode())
    print(listed.headline(), *listed.notes(), sep="\n", file=sys.stderr)
