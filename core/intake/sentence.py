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
    known = "known by then" if choices.confirmed else "not yet confirmed as known by then"
    return (
        f"For {_who(choices)}, {when_predicted(choices)}, what is {outcome.type.question}, "
        f"given {counted(predictors, 'column')} {known}?"
    )


def _who(choices: CohortChoices) -> str:
    who, keys = "each patient", choices.patient
    if keys and choices.stay and choices.stay != choices.time:
        keys += f", and anew for each {choices.stay}"
    filtered = listed(dict.fromkeys(rule.column for rule in choices.filters))
    how = "; ".join(filter(None, (keys and f"by {keys}", filtered and f"filtered by {filtered}")))
    return f"{who} ({how})" if how else who
