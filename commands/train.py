"""`wardlight train`: validate a model, and save it or report on it."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wardlight.api.bundle import bundle_of, predictions_table
from wardlight.api.method import (
    DEFAULT_MODEL,
    MethodOptions,
    ModelOptions,
    analysis_of,
    with_model,
)
from wardlight.api.reading import files_of, refuse_to_overwrite
from wardlight.api.report import report_file
from wardlight.api.rivals import RivalOptions, with_rivals
from wardlight.commands.flags import add_options, given
from wardlight.commands.learning import add_cohort, add_save_analysis, save_analysis
from wardlight.commands.output import (
    add_json,
    print_json,
    print_metrics,
    print_notes,
    print_question,
    print_section,
    progress_bar,
)
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.checks import CHECKS
from wardlight.core.analysis.choices import Work
from wardlight.core.analysis.dictionaries import check_section, of_evaluation, of_section
from wardlight.core.intake.direction import require_worse
from wardlight.core.process import numerical_settings
from wardlight.core.report.class_table import CAPTION, class_table
from wardlight.core.storage import model_file, spreadsheet
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.validation.summary import headline

if TYPE_CHECKING:
    from wardlight.core.report.section import ReportSection


def add_arguments(parser: ArgumentParser) -> None:
    add_outputs(parser)
    add_cohort(parser)
    add_options(parser, "the model", ModelOptions)
    add_options(parser, "current practice", RivalOptions)
    add_options(parser, "method", MethodOptions)


def add_outputs(parser: ArgumentParser) -> None:
    names = (f"{name}=COLUMN" if check.needs_column else name for name, check in CHECKS.items())
    add = parser.add_argument
    add("--check", action="append", metavar="NAME", help=f"{', '.join(names)} (repeatable)")
    add("--save", type=Path, metavar="MODEL", help="fit on everyone, and save")
    add("--report", type=Path, metavar="OUT.html", help="write the report")
    add("--bundle", type=Path, metavar="OUT.zip", help="write the report, figures and Word file")
    add("--predictions", type=Path, metavar="OUT.csv", help="write each row's held-out answer")
    add("--equation", type=Path, metavar="OUT.csv", help="write its equation or points card")
    add("--card", type=Path, metavar="OUT.html", help="write a points card to print")
    add("--describe", action="store_true", help="print its ratios, or what it relies on")
    add("--details", action="store_true", help="print what a reviewer asks for")
    add_save_analysis(parser)
    add_json(parser)


def outputs(arguments: Namespace) -> list[Path | None]:
    return [
        arguments.save,
        arguments.report,
        arguments.bundle,
        arguments.predictions,
        arguments.equation,
        arguments.card,
        arguments.save_analysis,
    ]


@numerical_settings
def run(arguments: Namespace) -> None:
    refuse_to_overwrite(files_of(arguments.file, vars(arguments)), outputs(arguments))
    options = {"model": DEFAULT_MODEL} | given(arguments)
    analysis = with_model(analysis_of(arguments.file, options), options)
    analysis, checks = evaluate_and_write(with_rivals(analysis, options), arguments)
    if arguments.json:
        print_json(as_json(analysis, checks))
    else:
        print_evaluation(analysis, checks)


def evaluate_and_write(
    analysis: Analysis, arguments: Namespace
) -> "tuple[Analysis, list[ReportSection]]":
    """Run its model and its checks, and write the files that were asked for."""
    if arguments.save:
        require_worse(analysis.cohort.sample.outcome)
    equation = analysis.description().get().table() if arguments.equation else None
    for text in arguments.check or ():
        analysis = analysis.checking(*text.partition("=")[::2])
    with progress_bar("Fitting folds") as progress:
        analysis.evaluation().get(progress)
    analysis = analysis.recording(Work(tried=(analysis.recipe,)))
    checks = []
    for check in analysis.checks():
        with progress_bar("Checking") as progress:
            checks.append(check_section(analysis, check, progress))
    if arguments.details:
        checks += analysis.details().get()
    if analysis.rival_names:
        from wardlight.core.report.practice_sections import practice_sections  # Plotly is slow

        checks += practice_sections(analysis.practice().get())
    if arguments.describe:
        from wardlight.core.report.model_sections import model_sections  # Plotly is slow to load

        checks += model_sections(analysis.description().get())
    if arguments.card:
        from wardlight.core.report.printed_card import printed_card

        write_atomically(arguments.card, printed_card(analysis.saved_model().get()))
    if equation is not None:
        write_atomically(arguments.equation, spreadsheet.to_file(equation, arguments.equation))
    if arguments.save:
        saved = analysis.saved_model().get()
        model_file.write(arguments.save, saved, arguments.include_patient_rows)
    if arguments.report:
        write_atomically(arguments.report, report_file(analysis))
    if path := arguments.predictions:
        write_atomically(path, spreadsheet.to_file(predictions_table(analysis), path, False))
    if arguments.bundle:
        made = bundle_of(analysis)
        write_atomically(arguments.bundle, made.content)
        if made.caution:
            print(made.caution, file=sys.stderr)
    save_analysis(analysis, arguments)
    return analysis, checks


def as_json(analysis: Analysis, checks: "list[ReportSection]") -> dict[str, Any]:
    return of_evaluation(analysis) | {"checks": list(map(of_section, checks))}


def print_evaluation(analysis: Analysis, checks: "list[ReportSection]") -> None:
    result = of_evaluation(analysis)
    print_question(result)
    print(f"{analysis.recipe.describe(analysis.kind)}, by {result['validation']}.")
    print(f"{result['patients']:,} patients, {len(result['predictors']):,} predictors.")
    print(f"\n{headline(analysis.evaluation().get(), analysis.threshold)}\n")
    print_metrics(result["metrics"])
    outcome = analysis.cohort.sample.outcome
    if counts := outcome.type.confusion_text(result["confusion"], result["threshold"]):
        print(f"\n{counts}")
    by_class = class_table(analysis.evaluation().get().held_out, result["threshold"])
    if by_class is not None:
        print(f"\n{CAPTION}\n{by_class.to_string(index=False)}")
    print(f"\n{result['overall']}")
    print(*(f"{item.headline}. {item.sentence}" for item in result["verdict"]), sep="\n")
    print_notes(result)
    for section in checks:
        print(f"\n{section.title}")
        print_section(section)
