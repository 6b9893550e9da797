"""Fit a recipe to the whole cohort, and find how sure its equation is."""

from dataclasses import replace

from wardlight.core.dataset import Dataset
from wardlight.core.equation.description import Description
from wardlight.core.equation.refitting import REGRESSIONS, refit
from wardlight.core.fitting.fit import fit, training_data
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.new_patients import too_rare_in
from wardlight.core.models.cox import Cox
from wardlight.core.models.shrinkage import NO_PENALTY
from wardlight.core.process import numerical_settings
from wardlight.core.recipe import Recipe
from wardlight.core.triage.saved.summary import summarise
from wardlight.core.validation.hazards import hazards

# With fewer, Wald's intervals miss the truth well over one time in twenty.
FEWEST_EVENTS_FOR_A_WEIGHT = 5
MOST_WEIGHTS = 500


@numerical_settings
def describe(recipe: Recipe, sample: Dataset, training: TrainingSet) -> Description:
    fitted = fit(recipe, training)
    summary = summarise(sample, fitted.model, training.typical())
    found = Description(fitted.model, recipe, summary, too_rare_in(sample))
    member, equation = recipe.members(sample.outcome.kind)[0], found.equation
    if equation is None or type(member.estimator) not in REGRESSIONS:
        return replace(found, why_no_intervals="This way of fitting gives no intervals.")
    penalty = fitted.diagnostics[0].facts.get("Penalty", 0.0)
    found = replace(found, penalty=penalty, cautions=fitted.diagnostics[0].notes)
    [(_, data)] = training_data(recipe, (member,), training)
    if data.X.shape[1] * equation.sums > MOST_WEIGHTS or len(fitted.diagnostics) > 1:
        why = "There are too many weights for these patients to give intervals."
        return replace(found, why_no_intervals=why)
    if member.bends:
        bands, _ = refit(member.estimator, data, max(penalty, NO_PENALTY))
        found = replace(found, bands=bands)
    elif isinstance(member.estimator, Cox):
        tested = hazards(recipe, training)
        found = replace(found, drift=tested.drift, notes=(tested.sentence,))
    ordinary, events = refit(member.estimator, data, NO_PENALTY)
    if len(equation.effects) < len(sample.features) and recipe.selection != "all":
        why = (
            "There are no intervals, since Relief picked these findings on the same patients, "
            "which would make them too narrow."
        )
    elif events < FEWEST_EVENTS_FOR_A_WEIGHT:
        why = (
            f"There are no intervals, since they need {FEWEST_EVENTS_FOR_A_WEIGHT} outcomes for "
            f"each weight to be trusted and there are {events // 0.1 / 10:g}. Use fewer predictors."
        )
    else:
        why = ""
    return replace(found, ordinary=ordinary, why_no_intervals=why)
