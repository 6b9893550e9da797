"""An evaluation in words, the same on the pages, in the report and on the command line."""

from core.models.entry import SETS_OUTLIERS_ASIDE
from core.relief import sampling_note
from core.validation.evaluation import Evaluation, Threshold
from core.validation.formats import SHARE
from core.validation.metrics import METRICS
from core.validation.study import Study
from core.validation.wild_values import wild_error_note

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
    among = next((10**n for n in range(2, 8) if 10**n * events / confusion.total >= 10), 10**8)
    of, alarms = (round(among * count / confusion.total) for count in (events, confusion.fp))
    # A share of the rounded number, so that it reads as the sensitivity beside it.
    found = round(of * confusion.tp / events) if events else 0
    # Rounding must not turn a few mistakes into none.
    found, alarms = min(found, of - (confusion.fn > 0)), max(alarms, int(confusion.fp > 0))
    return (
        f"Of {among:,} {held_out.unit} like these, it finds {found:,} of the {of:,} with "
        f"“{held_out.outcome.event_label}”, with {alarms:,} false alarm{'s' * (alarms != 1)}."
    )


def threshold_note(evaluation: Evaluation, threshold: Threshold) -> str:
    """Where the threshold came from; for a sensitivity, how far new patients may fall short."""
    if threshold.sensitivity is None:
        why = "is the cohort's event rate" if threshold.risk is None else "was chosen by the author"
        return f"The threshold {why}."
    reached = evaluation.metrics(threshold)["sensitivity"]
    return (
        "The threshold was set on these patients to reach a sensitivity of "
        f"{100 * threshold.sensitivity:g}%. In new patients it may be as low as "
        f"{SHARE.format(reached.low)}."
    )


def method_notes(study: Study, evaluation: Evaluation) -> list[str]:
    """Where the work departed from what was asked, or was approximated; and what skews it."""
    notes = [study.splits.note]
    if evaluation.recipe.selection != "all":
        notes.append(sampling_note(len(study.training_set(0).rows), len(study.sample.features)))
    notes += [note for inside in evaluation.first_fold.insides for note in inside.notes]
    notes += [_scaling_note(evaluation), wild_error_note(evaluation)]
    return [note for note in dict.fromkeys(notes) if note]


def _scaling_note(evaluation: Evaluation) -> str:
    recipe = evaluation.recipe
    if recipe.scaling in SETS_OUTLIERS_ASIDE:
        return ""
    if recipe.takes_scaling(evaluation.held_out.outcome.kind):
        return "This model's scaling uses outliers as they are, so one can sway every result."
    return "This model chooses its own scaling, and always sets outliers aside."
