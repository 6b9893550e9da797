"""The question as one sentence, which stands on every result."""

from wardlight.core.dataset import Outcome
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.moment import when_predicted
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
        f"For {who}, {when_predicted(choices)}, what is {outcome.type.question}, "
        f"given {counted(predictors, 'column')} {known}?"
    )


def _who(choices: CohortChoices) -> str:
    if choices.patient and choices.stay and choices.stay != choices.time:
        return f"each patient's stay (by {choices.patient} and {choices.stay})"
    return f"each patient (by {choices.patient})" if choices.patient else "each patient"
