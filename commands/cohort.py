"""The options, shared by the commands that learn from a file, that make a cohort of it."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from commands import reading
from core.errors import WardlightError
from core.intake.choices import DEFAULT_WINDOW, Reduction, number_in, parse_filter, spelled
from core.intake.cohort import Cohort, CohortChoices, build_cohort
from core.intake.table import ColumnOptions, ReadOptions

NO_LIMIT = "none"
WITHHELD = "WITHHELD"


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
    )
    return build_cohort(table, choices)


def arguments_for(cohort: Cohort) -> list[str]:
    """The file's name and the options that make this cohort again.

    They are printed in reports, so a filter's value is withheld where it names a patient.
    """
    choices = cohort.choices
    repeats = cohort.flow.patients < cohort.flow.rows_kept
    options: list[tuple[str, str | None]] = [("outcome", choices.outcome)]
    options += [("event", event) for event in choices.events]
    if choices.kind == "continuous":
        options.append(("continuous", None))
    options.append(("patient", choices.patient or ""))
    if repeats or choices.time:
        options += [("time", choices.time or ""), ("reduce", choices.reduction)]
    if choices.window != DEFAULT_WINDOW:
        options.append(("window", NO_LIMIT if choices.window is None else spelled(choices.window)))
    for flag in ("only", "include", "exclude"):
        options += [(flag, name) for name in getattr(choices, flag)]
    for rule in choices.filters:
        value = WITHHELD if cohort.names_patient(rule) else rule.value
        # The space keeps "age = >80" and "grade < =2" from reading as another sign.
        gap = " " if value.startswith(("=", "<", ">")) else ""
        options.append(("filter", f"{rule.column}{rule.operator}{gap}{value}"))
    if choices.confirmed:
        options.append(("confirm-predictors", None))
    options += _reading_options(cohort.table.options)
    return [cohort.table.name, *(word for option in options for word in _words(*option))]


def _words(flag: str, value: str | None) -> list[str]:
    if value is None:
        return [f"--{flag}"]
    return [f"--{flag}={value}"] if value.startswith("-") else [f"--{flag}", value]


def _reading_options(read: ReadOptions) -> list[tuple[str, str | None]]:
    separators = {mark: name for name, mark in reversed(reading.SEPARATORS.items())}
    orders = {day_first: name for name, day_first in reading.DATE_ORDERS.items()}
    found: list[tuple[str, object]] = [
        ("sheet", read.sheet),
        ("encoding", read.encoding),
        ("separator", read.separator and separators.get(read.separator, read.separator)),
        ("header-row", read.header_row),
    ]
    scopes: dict[str, ReadOptions | ColumnOptions] = {"": read}
    scopes |= {f"{name}=": column for name, column in read.columns.items()}
    for prefix, scope in scopes.items():
        settings = [("decimal", scope.decimal), *(("missing", c) for c in scope.missing_codes)]
        if scope.day_first is not None:
            settings.append(("dates", orders[scope.day_first]))
        if isinstance(scope, ColumnOptions):
            settings += [("kind", scope.kind), ("rename", scope.name)]
        found += [(flag, prefix + value) for flag, value in settings if value is not None]
    options: list[tuple[str, str | None]] = [(f, str(v)) for f, v in found if v is not None]
    return [*options, ("keep-all-rows", None)] if read.keep_all_rows else options
