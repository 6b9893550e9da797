"""`wardlight rerun`: as `train`, from a saved analysis."""

from argparse import ArgumentParser, Namespace

from wardlight.api.reading import refuse_to_overwrite
from wardlight.api.reopening import reopen
from wardlight.commands import train
from wardlight.commands.compare import print_comparison
from wardlight.commands.output import print_json
from wardlight.core.analysis.dictionaries import of_comparison, of_external
from wardlight.core.intake.table import Note
from wardlight.core.process import numerical_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("analysis", metavar="ANALYSIS", help="from --save-analysis, or Save")
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="its cohort or a newer extract, and any cohort that it was validated on",
    )
    train.add_outputs(parser)


@numerical_settings
def run(arguments: Namespace) -> None:
    opened, files = reopen(arguments.analysis, arguments.files)
    refuse_to_overwrite([arguments.analysis, *files], train.outputs(arguments))
    analysis, checks = train.evaluate_and_write(opened.analysis, arguments)
    has_compared = bool(analysis.finished(analysis.lineup))
    later = analysis.later("external")
    external = later.validation().get() if later else None
    done = later.recalibration().get() if later and analysis.choices.recalibrate else None
    if arguments.json:
        result = train.as_json(analysis, checks)
        result["notes"] = [*(Note(None, text) for text in opened.notes), *result["notes"]]
        result["comparison"] = of_comparison(analysis) if has_compared else None
        print_json(result | {"external": of_external(external, done) if external else None})
        return
    print("".join(f"{note}\n\n" for note in opened.notes), end="")
    train.print_evaluation(analysis, checks)
    if has_compared:
        print("\nComparison")
        print_comparison(analysis)
    if external:
        from wardlight.commands.validate import print_validation  # Plotly is slow to load

        print(f"\nExternal validation: {external.name}")
        print_validation(external, done)
