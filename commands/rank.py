"""`wardlight rank`: the predictors' Relief weights."""

import sys
from argparse import ArgumentParser, Namespace

from wardlight.api.cohort import choices_from
from wardlight.api.reading import table_of
from wardlight.api.relief import ReliefOptions, relief_from
from wardlight.commands.flags import add_options, given
from wardlight.commands.learning import add_cohort
from wardlight.commands.output import add_json, print_json, print_notes, print_question
from wardlight.core.analysis.dictionaries import of_ranking
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.cohort import build_cohort
from wardlight.core.process import numerical_settings
from wardlight.core.relief import sampling_note


def add_arguments(parser: ArgumentParser) -> None:
    add_json(parser)
    add_cohort(parser)
    add_options(parser, "method", ReliefOptions)


@numerical_settings
def run(arguments: Namespace) -> None:
    options = given(arguments)
    # With no Analysis, whose models would double the time that this takes to start.
    table = table_of(arguments.file, options)
    cohort = build_cohort(table, choices_from(table, options))
    weights = TrainingSet(cohort.sample).relief(relief_from(options), options.get("seed", 0))
    result = of_ranking(cohort, weights)
    if note := sampling_note(*cohort.sample.X.shape):
        print(note, file=sys.stderr)
    if arguments.json:
        print_json(result)
        return
    print_question(result)
    for name, weight in result["weights"].items():
        print(f"{weight:9.4f}  {name}")
    print_notes(result)
