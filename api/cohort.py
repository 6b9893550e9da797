"""The options that make a cohort of a table."""

from typing import Annotated, Any, get_args

from wardlight.api.options import Given, Many, Option
from wardlight.api.scores import ScoreOptions, score_choices
from wardlight.core.dataset import End, OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import (
    DEFAULT_WINDOW,
    CohortChoices,
    Reduction,
    find_column,
    parse_filter,
)
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.formulas.columns import resolved, with_derived
from wardlight.core.intake.formulas.ready import parse_derived
from wardlight.core.intake.levels import parse_merge
from wardlight.core.intake.rare import RARE
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import number_in
from wardlight.core.phrases import spelled

NO_LIMIT = "none"
WITHHELD = "WITHHELD"
# The options that each state a kind of outcome.
_KINDS: dict[str, OutcomeKind] = {
    "continuous": "continuous",
    "level": "ordered",
    "urgent": "classes",
    "classes": "classes",
}


class CohortOptions(ScoreOptions, total=False):
    event: Annotated[
        Many, Option("a value of the outcome that is the event, or a rule such as '>0'", "VALUE")
    ]
    continuous: Annotated[bool, Option("the outcome is a measurement, not an event")]
    classes: Annotated[bool, Option("the outcome has several classes, with no order")]
    urgent: Annotated[Many, Option("a class that puts a patient first in the list", "VALUE")]
    merge: Annotated[Many, Option("count these classes or levels as one", "A+B")]
    level: Annotated[Many, Option("one of an ordered outcome's levels, mildest first", "VALUE")]
    label: Annotated[str, Option("what to call the outcome, as in 'death within 6 months'", "TEXT")]
    worse: Annotated[End, Option("the urgent end of a continuous outcome", choices=get_args(End))]
    follow_up: Annotated[
        Many, Option("how long each patient was followed; or twice, for two dates", "COLUMN")
    ]
    horizon: Annotated[float, Option("predict the event by then, in the follow-up's unit", "T")]
    competing: Annotated[
        Many, Option("a value of the outcome that rules the event out, such as discharge", "VALUE")
    ]
    censored: Annotated[Many, Option("a value of the outcome that only ends follow-up", "VALUE")]
    derive: Annotated[
        Many, Option("add a column: a formula, or a ready one such as bmi or news2", "NAME=FORMULA")
    ]
    exclude: Annotated[Many, Option("leave a column out of the predictors", "COLUMN")]
    include: Annotated[Many, Option("put back a column that was set aside", "COLUMN")]
    only: Annotated[Many, Option("predict from just these columns", "COLUMN")]
    filter: Annotated[Many, Option("keep rows where COLUMN=VALUE; also != < <= > >=", "RULE")]
    patient: Annotated[str, Option("identifies the patient; '' if each row is one", "COLUMN")]
    trust_patient: Annotated[bool, Option("join its rows even if sex or age differs")]
    stay: Annotated[str, Option("tells a patient's stays apart; '' if each has one", "COLUMN")]
    time: Annotated[str, Option("says when a row was taken; '' for the file's order", "COLUMN")]
    clock: Annotated[str, Option("the time of day, if it is a column of its own", "COLUMN")]
    period: Annotated[Many, Option("one of the time column's values, earliest first", "VALUE")]
    admission: Annotated[str, Option("start the window here, not at the first row", "COLUMN")]
    admission_clock: Annotated[str, Option("the admission's time of day", "COLUMN")]
    reduce: Annotated[
        Reduction, Option("a patient's value to use; rows keeps all", choices=get_args(Reduction))
    ]
    window: Annotated[
        float | str,
        Option(
            f"use rows this long after a patient's first ({spelled(DEFAULT_WINDOW)}), "
            f"or {NO_LIMIT} for all",
            "HOURS",
        ),
    ]
    confirm_predictors: Annotated[
        bool, Option("every predictor is known when the prediction is made")
    ]


def choices_from(table: Table, given: Given) -> CohortChoices:
    if given.get("only") == []:
        raise WardlightError("only names no column, which leaves nothing to predict from.")
    hours = given.get("window", spelled(DEFAULT_WINDOW))
    if (window := number_in(hours)) is None and hours != NO_LIMIT:
        raise WardlightError(f"The window is a number of hours or {NO_LIMIT}, not {hours!r}.")
    said = score_choices(given)
    derived = resolved(
        table, [parse_derived(table, text, said) for text in given.get("derive", ())]
    )
    table = with_derived(table, derived)
    return CohortChoices(
        derived=derived,
        outcome=given["outcome"],
        events=tuple(given.get("event", ())),
        kind=_kind(given),
        urgent=tuple(given.get("urgent", ())),
        merged=tuple(
            parse_merge(table.values[find_column(table, given["outcome"])], text)
            for text in given.get("merge", ())
        ),
        levels=tuple(given.get("level", ())),
        label=given.get("label", ""),
        worse=given.get("worse"),
        follow_up=tuple(given.get("follow_up", ())),
        horizon=given.get("horizon"),
        competing=tuple(given.get("competing", ())),
        censored=tuple(given.get("censored", ())),
        patient=given.get("patient"),
        stay=given.get("stay"),
        time=given.get("time"),
        clock=given.get("clock"),
        periods=tuple(given.get("period", ())),
        admission=given.get("admission", ""),
        admission_clock=given.get("admission_clock"),
        include=tuple(given.get("include", ())),
        exclude=tuple(given.get("exclude", ())),
        only=tuple(given.get("only", ())),
        filters=tuple(parse_filter(table, text) for text in given.get("filter", ())),
        reduction=given.get("reduce"),
        window=window,
        trust_patient=given.get("trust_patient", False),
        confirmed=given.get("confirm_predictors", False),
    )


def _kind(given: Given) -> OutcomeKind | None:
    stated = [*{kind: name for name, kind in _KINDS.items() if given.get(name)}.values()]
    if len(stated) > 1:
        raise WardlightError(f"Give either {stated[0]} or {stated[1]}, not both.")
    return _KINDS[stated[0]] if stated else None


def cohort_options(cohort: Cohort) -> dict[str, Any]:
    """Those that make it again. Reports print them, so no value points to a patient."""
    choices = cohort.choices
    options: dict[str, Any] = {
        "outcome": choices.outcome,
        "derive": [str(each) for each in choices.derived],
        "event": [WITHHELD if event == RARE else event for event in cohort.coding.events],
        "continuous": choices.kind == "continuous",
        "level": [WITHHELD if each == RARE else each for each in cohort.public_choices.levels],
        "classes": choices.kind == "classes",
        "urgent": cohort.public_choices.urgent,
        "merge": [
            "+".join(group).replace(RARE, WITHHELD) for group in cohort.public_choices.merged
        ],
        "label": choices.label or None,
        "worse": choices.worse,
        "patient": choices.patient or "",
        "trust_patient": choices.trust_patient,
    }
    if horizon := cohort.sample.outcome.horizon:
        coding = cohort.coding
        options |= {
            "follow_up": horizon.columns,
            "horizon": spelled(horizon.time),
            "competing": [WITHHELD if each == RARE else each for each in coding.competing],
            "censored": [WITHHELD if each == RARE else each for each in coding.censored],
        }
    if cohort.flow.patients < cohort.flow.rows_kept or choices.time:
        options |= {"stay": choices.stay or "", "time": choices.time or ""}
        options |= {"clock": choices.clock or "", "period": choices.periods}
        options["reduce"] = choices.reduction
    if choices.admission:
        options["admission"] = choices.admission
        options["admission_clock"] = choices.admission_clock or ""
    if choices.window != DEFAULT_WINDOW:
        options["window"] = NO_LIMIT if choices.window is None else spelled(choices.window)
    options |= {"only": choices.only, "include": choices.include, "exclude": choices.exclude}
    options["filter"] = []
    for rule in choices.filters:
        value = WITHHELD if rule in cohort.private_filters else rule.value
        # The space keeps "age = >80" and "grade < =2" from reading as another sign.
        gap = " " if value.startswith(("=", "<", ">")) else ""
        options["filter"].append(f"{rule.column}{rule.operator}{gap}{value}")
    return options | {"confirm_predictors": choices.confirmed}
