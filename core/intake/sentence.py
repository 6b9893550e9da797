"""The question as one sentence, which stands on every result."""

from wardlight.core.dataset import Outcome
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.table import Note
from wardlight.core.phrases import counted, listed

UNCONFIRMED = Note(
    None,
    "Predictors not confirmed: the figures may rest on hindsight, so no finding is passed. If "
    "every predictor is known when the prediction is made, confirm that when training.",
    "unconfirmed",
    {"confirm_predictors": True},
)


def first_notes(choices: CohortChoices) -> tuple[Note, ...]:
    """What must be said before anything else."""
    return () if choices.confirmed else (UNCONFIRMED,)


def question_of(choices: CohortChoices, outcome: Outcome, predictors: int) -> str:
    """From resolved choices, which a saved model holds too. It quotes no filter's value."""
    filtered = listed(dict.fromkeys(rule.column for rule in choices.filters))
    who = _who(choices) + (f" (filtered by {filtered})" if filtered else "")
    known = "known by then" if choices.confirmed else "not yet confirmed as known by then"
    return (
        f"For {who}, {_when(choices)}, what is {outcome.type.question}, "
        f"given {counted(predictors, 'column')} {known}?"
    )


def _who(choices: CohortChoices) -> str:
    return f"each patient (by {choices.patient})" if choices.patient else "each patient"


def _when(choices: CohortChoices) -> str:
    if choices.reduction == "rows":
        return "at the time of their row"
    if choices.time and choices.window is not None:
        return f"{choices.window:g} hours after their first row"
    return "once all their rows are in"
