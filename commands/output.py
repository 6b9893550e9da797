"""What the commands put out: results to standard output, progress to standard error."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec

from wardlight.api.options import as_flags
from wardlight.core.intake.sentence import UNCONFIRMED
from wardlight.core.validation.verdict_item import WORDS, VerdictItem
from wardlight.core.work import Progress

if TYPE_CHECKING:
    from wardlight.core.report.section import ReportSection
    from wardlight.core.validation.intervals import Estimate


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_patient_rows(parser: ArgumentParser) -> None:
    text = "allow a saved model or analysis to hold patients' values"
    parser.add_argument("--include-patient-rows", action="store_true", help=text)


def print_json(result: object) -> None:
    """Print one object, in UTF-8 whatever the locale. NaN, for undefined, becomes null."""
    encoded = msgspec.json.encode(result, enc_hook=lambda array: array.tolist())
    sys.stdout.buffer.write(msgspec.json.format(encoded, indent=2) + b"\n")


def print_question(result: Mapping[str, Any]) -> None:
    """What every result opens with."""
    caution = [UNCONFIRMED.worded(as_flags)] * (UNCONFIRMED in result["notes"])
    print(*caution, result["question"], sep="\n", end="\n\n")


def print_notes(result: Mapping[str, Any], *before: str) -> None:
    notes = (note.worded(as_flags) for note in result["notes"] if note != UNCONFIRMED)
    print("", *before, *notes, sep="\n")


def print_metrics(metrics: Mapping[str, "Estimate"]) -> None:
    from wardlight.core.validation.metrics import METRICS

    width = max(12, *(len(METRICS[name].label) + 1 for name in metrics))
    for name, estimate in metrics.items():
        metric = METRICS[name]
        value = metric.format(estimate.value)
        print(f"{metric.label:<{width}}{value:>10}   {metric.interval(estimate)}")


def print_section(section: "ReportSection") -> None:
    print(
        section.sentence,
        *(each.to_string(index=False) for each in section.tables),
        section.method,
        sep="\n\n",
    )


def print_findings(findings: Iterable[VerdictItem]) -> None:
    print()
    for finding in findings:
        print(f"{WORDS[finding.status]}: {finding.headline}. {finding.sentence}")
        print("".join(f"  {line}\n" for line in finding.evidence), end="")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    from tqdm import tqdm

    with tqdm(desc=label, delay=1, leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
