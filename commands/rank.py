"""`wardlight rank`: the predictors' Relief weights."""

import sys
from argparse import ArgumentParser, Namespace

from wardlight.commands import cohort as cohort_options
from wardlight.commands import relief
from wardlight.commands.output import print_json
from wardlight.core.fitting.training_set import TrainingSet, ranked
from wardlight.core.relief import sampling_note


def add_arguments(parser: ArgumentParser) -> None:
    cohort_options.add_arguments(parser)
    relief.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    cohort = cohort_options.cohort_from(arguments)
    sample = cohort.sample
    weights = TrainingSet(sample).relief(relief.relief_from(arguments), arguments.seed)
    by_name = {sample.features[index].name: float(weights[index]) for index in ranked(weights)}
    if note := sampling_note(*sample.X.shape):
        print(note, file=sys.stderr)
    if arguments.json:
        print_json({"weights": by_name, "notes": cohort.notes})
        return
    for name, weight in by_name.items():
        print(f"{weight:9.4f}  {name}")
    print("", *(note.text for note in cohort.notes), sep="\n")
