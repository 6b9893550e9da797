"""`wardlight train`: validate a model, and save it or report on it."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from wardlight.commands import cohort as cohort_options
from wardlight.commands import method
from wardlight.commands.output import print_json, print_metrics, progress_bar, refuse_to_overwrite
from wardlight.commands.repeats import one_each
from wardlight.core.errors import WardlightError
from wardlight.core.intake.table import Note
from wardlight.core.models.catalogue import CATALOGUE
from wardlight.core.recipe import Recipe
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.validation import cuts
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.sample_size import Published
from wardlight.core.validation.study import Study
from wardlight.core.validation.summary import UNCONFIRMED, headline, method_notes, threshold_note
from wardlight.core.validation.verdict import verdict
from wardlight.core.validation.verdict_item import VerdictItem


def add_arguments(parser: ArgumentParser) -> None:
    cohort_options.add_arguments(parser)
    parser.add_argument("--model", choices=list(CATALOGUE), default=next(iter(CATALOGUE)))
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="one of the model's hyperparameters",
    )
    method.add_arguments(parser)
    parser.add_argument("--save", type=Path, metavar="MODEL", help="fit on everyone, and save")
    parser.add_argument(
        "--include-patient-rows",
        action="store_true",
        help="allow saving a model that holds patients' values",
    )
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="write the report")
    published = parser.add_mutually_exclusive_group()
    for name, label in (("r2", "R²"), ("auroc", "AUROC")):
        published.add_argument(
            f"--published-{name}",
            type=float,
            metavar="VALUE",
            help=f"the {label} of a similar published model, for the sample size",
        )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    cohort = cohort_options.cohort_from(arguments)
    kind = cohort.sample.outcome.kind
    settings = one_each("--set", arguments.set)
    recipe = Recipe.of(arguments.model, kind, settings, **method.method_from(arguments))
    threshold = method.threshold_from(arguments)
    if kind != "binary" and threshold != Threshold():
        raise WardlightError(
            f"{cohort.sample.outcome.column} is an amount, so nobody is flagged at a risk. Leave "
            "out --threshold and --sensitivity, or say with --event which values are the event."
        )
    published = Published(arguments.published_r2, arguments.published_auroc)
    refuse_to_overwrite([arguments.file], [arguments.save, arguments.report])
    study = Study(cohort.sample, method.validation_from(arguments))
    with progress_bar("Fitting folds") as progress:
        evaluation = study.evaluate(recipe, progress)
    if arguments.save:
        from wardlight.core.storage import model_file
        from wardlight.core.triage.saved.building import build_saved_model

        saved = build_saved_model(cohort, study, evaluation, threshold, published=published)
        model_file.write(arguments.save, saved, arguments.include_patient_rows)
    if arguments.report:
        from wardlight.core.report.content import build_report
        from wardlight.core.report.render import render

        report = build_report(cohort, study, evaluation, threshold, published)
        write_atomically(arguments.report, render(report))
    findings = verdict(study, evaluation, threshold, published)
    notes = [*cohort.notes, *(Note(None, text) for text in method_notes(study, evaluation))]
    if threshold.sensitivity is not None:
        notes.append(Note(None, threshold_note(evaluation, threshold)))
    if not cohort.confirmed:
        notes.append(Note(None, UNCONFIRMED))
    show = _print_json if arguments.json else _print_text
    show(study, evaluation, threshold, findings, notes)


def _print_json(
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    findings: Sequence[VerdictItem],
    notes: list[Note],
) -> None:
    sample = study.sample
    is_binary = sample.outcome.is_binary
    print_json(
        {
            "patients": sample.patient_count,
            "rows": len(sample),
            "events": sample.event_count if is_binary else None,
            "predictors": [feature.name for feature in sample.features],
            "model": evaluation.recipe.model,
            "settings": dict(evaluation.recipe.settings),
            "validation": study.splits.description,
            "threshold": evaluation.cut(threshold) if is_binary else None,
            "confusion": evaluation.confusion(threshold) if is_binary else None,
            "metrics": evaluation.metrics(threshold),
            "verdict": findings,
            "notes": notes,
        }
    )


def _print_text(
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    findings: Sequence[VerdictItem],
    notes: list[Note],
) -> None:
    sample = study.sample
    print(f"{evaluation.recipe.describe(sample.outcome.kind)}, by {study.splits.description}.")
    print(f"{sample.patient_count:,} patients, {len(sample.features):,} predictors.")
    print(f"\n{headline(evaluation, threshold)}\n")
    print_metrics(evaluation.metrics(threshold))
    if sample.outcome.is_binary:
        counts = evaluation.confusion(threshold)
        tp, fp, fn, tn = (f"{round(count, 1):,.12g}" for count in astuple(counts))
        print(
            f"\nAt a risk of {cuts.printed(evaluation.cut(threshold))} or more: {tp} found, "
            f"{fn} missed, {fp} false alarms, {tn} rightly cleared."
        )
    print("", *(f"{finding.headline}. {finding.sentence}" for finding in findings), sep="\n")
    print("", *(note.text for note in notes), sep="\n")


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"'{text}' is not KEY=VALUE")
    return key.strip(), value.strip()
