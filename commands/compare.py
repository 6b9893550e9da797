"""`wardlight compare`: run several models on the same folds."""

from argparse import ArgumentParser, Namespace

from wardlight.api.method import LineupOptions, MethodOptions, analysis_of, with_lineup
from wardlight.api.reading import files_of, refuse_to_overwrite
from wardlight.commands.flags import add_options, given
from wardlight.commands.learning import add_cohort, add_save_analysis, save_analysis
from wardlight.commands.output import (
    add_json,
    print_json,
    print_notes,
    print_question,
    print_section,
    progress_bar,
)
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.dictionaries import finished_comparison, of_comparison
from wardlight.core.process import numerical_settings
from wardlight.core.validation.leaderboard import Row, failure_notes, leaderboard


def add_arguments(parser: ArgumentParser) -> None:
    add_save_analysis(parser)
    add_json(parser)
    add_cohort(parser)
    add_options(parser, "the line-up", LineupOptions)
    add_options(parser, "method", MethodOptions)


@numerical_settings
def run(arguments: Namespace) -> None:
    refuse_to_overwrite(files_of(arguments.file, vars(arguments)), [arguments.save_analysis])
    options = given(arguments)
    analysis = analysis_of(arguments.file, options)
    analysis = with_lineup(analysis, options)
    with progress_bar("Running models") as progress:
        analysis = analysis.comparing(progress)
    best = finished_comparison(analysis).best.evaluation.recipe
    save_analysis(analysis.with_recipe(best), arguments)
    if arguments.json:
        print_json(of_comparison(analysis))
    else:
        print_comparison(analysis)


def print_comparison(analysis: Analysis) -> None:
    result = of_comparison(analysis)
    print_question(result)
    print(f"{result['patients']:,} patients, tested by {result['validation']}.\n")
    print(*result["summary"], "", sep="\n")
    comparison = finished_comparison(analysis)
    _print_table(leaderboard(comparison, analysis.threshold))
    if comparison.rivals:
        from wardlight.core.report.practice_sections import practice_sections  # Plotly is slow

        tests = analysis.practice(comparison.best.evaluation.recipe).get()
        for section in practice_sections(tests):
            print(f"\n{section.title}")
            print_section(section)
    failures = failure_notes(analysis.results(analysis.finished(analysis.lineup)).get())
    print_notes(result, *failures)


def _print_table(rows: list[Row]) -> None:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for cells in lines:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())
