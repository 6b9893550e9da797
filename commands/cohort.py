"""The options, shared by the commands that learn from a file, that make a cohort of it."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from wardlight.commands import reading
from wardlight.core.errors import WardlightError
from wardlight.core.intake.arguments import NO_LIMIT
from wardlight.core.intake.choices import DEFAULT_WINDOW, Reduction, parse_filter
from wardlight.core.intake.cohort import Cohort, CohortChoices, build_cohort
from wardlight.core.intake.values import number_in
from wardlight.core.phrases import spelled


def add_arguments(parser: ArgumentParser) -> None:
    """Add FILE, the cohort's options and the reading options."""
    parser.add_argument("file", metavar="FILE", help="the patient table")
    add = parser.add_argument_group("the cohort").add_argument
    add("--outcome", required=True, metavar="COLUMN", help="what to predict")
    for flag, metavar, text in (
        ("--event", "VALUE", "a value of the outcome that is the event, or a rule such as '>0'"),
        ("--exclude", "COLUMN", "leave a column out of the predictors"),
        ("--include", "COLUMN", "put back a column that was set aside"),
        ("--only", "COLUMN", "predict from just these columns"),
        ("--filter", "RULE", "keep rows where COLUMN=VALUE; also != < <= > >="),
    ):
        add(flag, action="append", default=[], metavar=metavar, help=f"{text} (repeatable)")
    add("--continuous", action="store_true", help="the outcome is an amount, not an event")
    add("--patient", metavar="COLUMN", help="identifies the patient; '' if each row is one")
    add("--trust-patient", action="store_true", help="join its rows even if sex or age differs")
    add("--time", metavar="COLUMN", help="says when a row was taken; '' for the file's order")
    add("--reduce", choices=get_args(Reduction), help="a patient's value to use; rows keeps all")
    add(
        "--window",
        default=spelled(DEFAULT_WINDOW),
        metavar="HOURS",
        help=f"use rows this long after a patient's first (%(default)s), or {NO_LIMIT} for all",
    )
    add("--confirm-predictors", action="store_true", help="every predictor is known at triage")
    reading.add_arguments(parser)


def cohort_from(arguments: Namespace) -> Cohort:
    window = number_in(arguments.window)
    if window is None and arguments.window != NO_LIMIT:
        raise WardlightError(f"--window takes hours or {NO_LIMIT}, not {arguments.window!r}.")
    table = reading.table_from(arguments)
    choices = CohortChoices(
        outcome=arguments.outcome,
        events=tuple(arguments.event),
        kind="continuous" if arguments.continuous else None,
        patient=arguments.patient,
        time=arguments.time,
        include=tuple(arguments.include),
        exclude=tuple(arguments.exclude),
        only=tuple(arguments.only),
        filters=tuple(parse_filter(table, text) for text in arguments.filter),
        reduction=arguments.reduce,
        window=window,
        confirmed=arguments.confirm_predictors,
        trust_patient=arguments.trust_patient,
    )
    return build_cohort(table, choices)
