"""What the commands that learn from a cohort share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from wardlight.api.cohort import CohortOptions
from wardlight.api.reading import ReadingOptions
from wardlight.commands.flags import add_options
from wardlight.commands.output import add_patient_rows

if TYPE_CHECKING:
    from wardlight.core.analysis.analysis import Analysis


def add_cohort(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the patient table")
    parser.add_argument("--outcome", required=True, metavar="COLUMN", help="what to predict")
    add_options(parser, "the cohort", CohortOptions)
    add_options(parser, "reading the file", ReadingOptions)


def add_save_analysis(parser: ArgumentParser) -> None:
    text = "save every choice, for rerun or the pages' Open"
    parser.add_argument("--save-analysis", type=Path, metavar="FILE", help=text)
    add_patient_rows(parser)


def save_analysis(analysis: "Analysis", arguments: Namespace) -> None:
    if arguments.save_analysis:
        from wardlight.core.storage import analysis_file

        analysis_file.write(arguments.save_analysis, analysis, arguments.include_patient_rows)
