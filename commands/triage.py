"""`wardlight triage`: rank new patients with a saved model."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from commands import matching, reading
from commands.output import progress_bar, refuse_to_overwrite
from core.spreadsheet import to_csv, to_xlsx
from core.triage import descriptions, export, model_file
from core.triage.atomic import write_atomically
from core.triage.bands import NAMES, RANKED, BandRule
from core.triage.handover import handover_sheet
from core.triage.triage_list import TriageList, rank, score


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from train --save or the Triage page")
    add("file", type=Path, metavar="FILE", help="the patients to rank")
    add("--out", type=Path, required=True, metavar="OUT.csv", help="the list; .xlsx for Excel")
    add("--explain", action="store_true", help="add each patient's three weightiest findings")
    add("--handover", type=Path, metavar="OUT.html", help="also write a sheet to print")
    add("--template", type=Path, metavar="OUT.csv", help="also write the columns that it needs")

    add = parser.add_argument_group("bands").add_argument
    add("--threshold", type=float, metavar="RISK", help="where the high band starts")
    add("--sensitivity", type=float, metavar="SHARE", help="the share of events to put in it")
    add("--capacity", type=int, metavar="N", help="or how many patients to put in it")
    add("--low-threshold", type=float, metavar="RISK", help="where the low band ends")
    add("--lowest-first", action=BooleanOptionalAction, help="a low prediction is the urgent one")
    matching.add_arguments(parser)


def run(arguments: Namespace) -> None:
    outputs = [arguments.out, arguments.handover, arguments.template]
    refuse_to_overwrite([arguments.model, arguments.file], outputs)
    saved = model_file.from_bytes(reading.file_content(arguments.model))
    if arguments.template:
        write_atomically(arguments.template, to_csv(export.template(saved)))
    ward = matching.ward_from(saved, arguments)
    rule = BandRule(
        arguments.threshold,
        arguments.low_threshold,
        arguments.sensitivity,
        arguments.capacity,
        arguments.lowest_first,
    )
    triage = rank(score(ward), rule)
    if arguments.explain:
        with progress_bar("Explaining") as progress:
            triage.scored.explain(triage.order, progress)
    as_file = to_xlsx if arguments.out.suffix.lower() == ".xlsx" else to_csv
    write_atomically(arguments.out, as_file(export.list_table(triage, arguments.explain)))
    if arguments.handover:
        write_atomically(arguments.handover, handover_sheet(triage).encode())
    _report(triage)


def _report(triage: TriageList) -> None:
    """On standard error, since the list itself may be going to standard output."""
    saved = triage.ward.saved
    lines = [triage.headline(), *triage.notes(), descriptions.interval_note(saved)]
    lines += [
        f"{NAMES[band]}, {descriptions.band_range(saved.outcome, triage.bands, band)}: "
        f"{triage.counts[band]:,}. {descriptions.band_record(saved, triage.bands, band)}"
        for band in RANKED
    ]
    lines.append(descriptions.caught(saved, triage.bands))
    lines += [*descriptions.provenance(saved), *descriptions.warnings(saved)]
    print(*filter(None, lines), sep="\n", file=sys.stderr)
