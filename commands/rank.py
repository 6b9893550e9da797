"""`wardlight rank`: the predictors' Relief weights."""

import sys
from argparse import ArgumentParser, Namespace

from wardlight.api.cohort import analysis_of
from wardlight.api.method import ReliefOptions, with_method
from wardlight.commands.flags import add_options, given
from wardlight.commands.learning import add_cohort
from wardlight.commands.output import add_json, print_json
from wardlight.core.analysis.dictionaries import of_ranking
from wardlight.core.process import numerical_settings
from wardlight.core.relief import sampling_note


def add_arguments(parser: ArgumentParser) -> None:
    add_json(parser)
    add_cohort(parser)
    add_options(parser, "method", ReliefOptions)


@numerical_settings
def run(arguments: Namespace) -> None:
    options = given(arguments)
    analysis = with_method(analysis_of(arguments.file, options), options)
    result = of_ranking(analysis)
    if note := sampling_note(*analysis.cohort.sample.X.shape):
        print(note, file=sys.stderr)
    if arguments.json:
        print_json(result)
        return
    for name, weight in result["weights"].items():
        print(f"{weight:9.4f}  {name}")
    print("", *(note.text for note in result["notes"]), sep="\n")
