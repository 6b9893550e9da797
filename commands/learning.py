"""What the commands that learn from a cohort share."""

from argparse import ArgumentParser

from wardlight.api.cohort import CohortOptions
from wardlight.api.reading import ReadingOptions
from wardlight.commands.flags import add_options


def add_cohort(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the patient table")
    parser.add_argument("--outcome", required=True, metavar="COLUMN", help="what to predict")
    add_options(parser, "the cohort", CohortOptions)
    add_options(parser, "reading the file", ReadingOptions)
