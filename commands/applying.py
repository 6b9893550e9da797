"""What the commands that apply a saved model share."""

from argparse import ArgumentParser

from wardlight.api.matching import FixOptions
from wardlight.api.reading import ReadingOptions
from wardlight.commands.flags import add_options


def add_model_and_file(parser: ArgumentParser, patients: str) -> None:
    parser.add_argument("model", metavar="MODEL", help="from train --save or the Triage page")
    parser.add_argument("file", metavar="FILE", help=patients)
    add_options(parser, "columns that differ from the cohort's", FixOptions)
    add_options(parser, "reading the file", ReadingOptions)
