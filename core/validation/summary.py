"""An evaluation in words, the same on the pages, in the report and on the command line."""

from wardlight.core.models.entry import SETS_OUTLIERS_ASIDE
from wardlight.core.relief import sampling_note
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.formats import SHARE
from wardlight.core.validation.study import Study

_OWN_SCALING = "This model chooses its own scaling, and always sets outliers aside."


def headline(evaluation: Evaluation, threshold: Threshold) -> str:
    return evaluation.held_out.outcome.type.headline(evaluation, evaluation.cut(threshold))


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
    notes += [note for inside in evaluation.first_fold.diagnostics for note in inside.notes]
    notes += [_scaling_note(evaluation), *study.sample.outcome.type.notes(evaluation)]
    return [note for note in dict.fromkeys(notes) if note]


def method_cautions(study: Study, evaluation: Evaluation) -> list[str]:
    """Those of its notes that cast doubt on the figures."""
    from wardlight.core.models.trees.grower import binning_notes  # Numba is slow to load

    details = (_OWN_SCALING, *binning_notes(len(study.sample)))
    return [note for note in method_notes(study, evaluation) if note not in details]


def _scaling_note(evaluation: Evaluation) -> str:
    recipe = evaluation.recipe
    if recipe.scaling in SETS_OUTLIERS_ASIDE:
        return ""
    if recipe.takes_scaling(evaluation.held_out.outcome.kind):
        return "This model's scaling uses outliers as they are, so one can sway every result."
    return _OWN_SCALING
