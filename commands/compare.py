"""`wardlight compare`: run several models on the same folds."""

from argparse import ArgumentParser, Namespace
from typing import Any

from wardlight.commands import cohort as cohort_options
from wardlight.commands import method
from wardlight.commands.output import print_json, progress_bar
from wardlight.commands.repeats import one_each
from wardlight.core.dataset import OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.intake.table import Note
from wardlight.core.recipe import Recipe
from wardlight.core.validation import lineup
from wardlight.core.validation.comparison import Comparison, RankedResult, compare
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.leaderboard import Row, failure_notes, leaderboard
from wardlight.core.validation.rival import Rival, evaluate_rivals
from wardlight.core.validation.study import Study
from wardlight.core.validation.summary import UNCONFIRMED, method_notes


def add_arguments(parser: ArgumentParser) -> None:
    cohort_options.add_arguments(parser)
    candidates = parser.add_mutually_exclusive_group()
    candidates.add_argument(
        "--settings",
        choices=list(lineup.SOURCES),
        help="run the whole line-up at Wardlight's defaults, as is usual, or as the papers set it",
    )
    candidates.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="NAME[:KEY=VALUE,...]",
        help="a model to run, such as svm:kernel=linear; by default, the whole line-up",
    )
    parser.add_argument(
        "--rival",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column that holds current practice, such as a score (repeatable)",
    )
    method.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    cohort = cohort_options.cohort_from(arguments)
    kind, shared = cohort.sample.outcome.kind, method.method_from(arguments)
    named = [_candidate(text, kind, shared) for text in arguments.model]
    candidates = lineup.distinct(named) or lineup.standard_lineup(
        kind, arguments.settings or "defaults", **shared
    )
    threshold = method.threshold_from(arguments)
    study = Study(cohort.sample, method.validation_from(arguments))
    rivals = evaluate_rivals(study, cohort, arguments.rival)
    with progress_bar("Running models") as progress:
        results = list(lineup.run(study, candidates, progress))
    comparison = compare(results, rivals=rivals)
    if comparison is None:
        raise WardlightError(f"No model could be fitted. {failure_notes(results)[0]}")
    texts = [note for rival in rivals for note in rival.notes]
    texts += method_notes(study, comparison.best.evaluation)
    texts += [] if cohort.confirmed else [UNCONFIRMED]
    notes = [*cohort.notes, *(Note(None, text) for text in texts)]
    if arguments.json:
        print_json(_as_json(study, comparison, results, rivals, threshold) | {"notes": notes})
        return
    print(f"{study.sample.patient_count:,} patients, tested by {study.splits.description}.\n")
    print(*_summary(comparison), "", sep="\n")
    _print_table(leaderboard(comparison, threshold))
    print("", *failure_notes(results), *(note.text for note in notes), sep="\n")


def _summary(comparison: Comparison) -> list[str]:
    sentences = [comparison.headline(), comparison.caution(), *comparison.findings()]
    return [sentence for sentence in sentences if sentence]


def _candidate(text: str, kind: OutcomeKind, shared: dict[str, Any]) -> lineup.Candidate:
    name, _, pairs = text.partition(":")
    given = []
    for pair in filter(None, pairs.split(",")):
        key, equals, value = pair.partition("=")
        if not equals:
            raise WardlightError(f"In --model {text}, '{pair}' is not KEY=VALUE.")
        given.append((key.strip(), value.strip()))
    settings = one_each(f"--model {name}", given)
    return lineup.candidate_for(Recipe.of(name.strip(), kind, settings, **shared), kind)


def _as_json(
    study: Study,
    comparison: Comparison,
    results: list[lineup.Result],
    rivals: list[Rival],
    threshold: Threshold,
) -> dict[str, Any]:
    def identify(label: str, recipe: Recipe) -> dict[str, Any]:
        return {"name": recipe.model, "label": label, "settings": dict(recipe.settings)}

    def describe(ranked_result: RankedResult) -> dict[str, Any]:
        evaluation = ranked_result.evaluation
        is_binary = evaluation.held_out.outcome.is_binary
        return identify(ranked_result.label, evaluation.recipe) | {
            "scaling": None if ranked_result.is_rival else evaluation.recipe.scaling,
            "metrics": evaluation.metrics(threshold),
            "confusion": evaluation.confusion(threshold) if is_binary else None,
            "minus_best": ranked_result.behind,
            "clearly_behind": ranked_result.is_clearly_behind,
            "seconds": evaluation.seconds,
        }

    ranking = {each.evaluation.recipe: each for each in comparison.ranking}
    as_given = [describe(ranking[rival.recipe]) for rival in rivals]
    return {
        "patients": study.sample.patient_count,
        "patients_compared": comparison.best.evaluation.held_out.patient_count,
        "validation": study.splits.description,
        "ranked_by": comparison.metric,
        "best": comparison.best.label,
        "clear_winner": comparison.has_clear_winner,
        "corrected": comparison.corrected,
        "summary": _summary(comparison),
        "models": [describe(ranked_result) for ranked_result in comparison.models],
        "rival": next(iter(as_given), None),
        "rivals": as_given,
        "failed": [
            identify(each.candidate.label, each.candidate.recipe) | {"reason": each.failure}
            for each in results
            if each.failure
        ],
    }


def _print_table(rows: list[Row]) -> None:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for cells in lines:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())
