"""An evaluation in words, the same on the pages, in the report and on the command line."""

from core.relief import sampling_note
from core.validation.evaluation import Evaluation, Threshold
from core.validation.metrics import METRICS
from core.validation.study import Study

UNCONFIRMED = "Predictors not confirmed: nobody has said that they are all known at triage."


def headline(evaluation: Evaluation, threshold: Threshold) -> str:
    held_out = evaluation.held_out
    if not held_out.outcome.is_binary:
        error, explained = (evaluation.overall[name].value for name in ("mae", "r2"))
        opening = (
            f"For patients it has not seen, its {held_out.outcome.column} is off by "
            f"{METRICS['mae'].format(error)} on average"
        )
        if explained > 0:
            return f"{opening}, and it explains {explained:.0%} of the variation."
        return f"{opening}, and it does no better than guessing the mean."
    confusion = evaluation.confusion(threshold)
    events = confusion.tp + confusion.fn
    # Among 100, a rare event would round to almost nobody.
    among = next((n for n in (100, 1000) if n * events / confusion.total >= 10), 10_000)
    found, of, alarms = (
        round(among * count / confusion.total) for count in (confusion.tp, events, confusion.fp)
    )
    unit = "records" if held_out.has_repeated_patients else "patients"
    return (
        f"Of {among:,} {unit} like these, it finds {found:,} of the {of:,} with "
        f"“{held_out.outcome.event_label}”, with {alarms:,} false alarm{'s' * (alarms != 1)}."
    )


def method_notes(study: Study, evaluation: Evaluation) -> list[str]:
    """Where the work departed from what was asked, or was approximated."""
    notes = [study.splits.note]
    if evaluation.recipe.selection != "all":
        notes.append(sampling_note(len(study.training_set(0).rows), len(study.sample.features)))
    notes += [note for inside in evaluation.first_fold.insides for note in inside.notes]
    return [note for note in dict.fromkeys(notes) if note]
