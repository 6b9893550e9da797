"""Whether a Cox regression's hazard ratios hold steady over time."""

from dataclasses import dataclass
from math import nan

import numpy as np
from scipy.special import chdtrc

from wardlight.core.arrays import Ints
from wardlight.core.dataset import Dataset
from wardlight.core.discreet import Discreet
from wardlight.core.fitting.training_set import DesignPlan, TrainingSet
from wardlight.core.follow_up import FollowUp
from wardlight.core.models.cox import Cox
from wardlight.core.models.partial_likelihood import PartialLikelihood
from wardlight.core.phrases import listed
from wardlight.core.recipe import Recipe
from wardlight.core.validation.formats import p_value
from wardlight.core.validation.verdict_item import VerdictItem

# The test's matrices grow as the square of this.
MOST_INPUTS = 500
SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False)
class Hazards(Discreet):
    # The p-values for a ratio that drifts with time: by feature, and for all of them together.
    drift: dict[str, float]  # empty if there are too many to test
    overall_drift: float

    @property
    def drifting(self) -> list[str]:
        """Holm's correction allows for having tested every feature."""
        found: list[str] = []
        for name in sorted(self.drift, key=self.drift.__getitem__):
            if self.drift[name] * (len(self.drift) - len(found)) < SIGNIFICANT:
                found.append(name)
            else:
                break
        return found

    @property
    def are_proportional(self) -> bool:
        return not self.drifting and self.overall_drift >= SIGNIFICANT

    @property
    def sentence(self) -> str:
        if not self.drift:
            return (
                f"With over {MOST_INPUTS} inputs, hazard ratios are not tested for proportionality."
            )
        overall = f"p for all findings together: {p_value(self.overall_drift)}"
        if self.are_proportional:
            return f"No hazard ratio clearly changes with time ({overall})."
        which = f"The hazard ratio of {listed(self.drifting)}" if self.drifting else "Some ratio"
        return (
            f"{which} changes with time ({overall}), so it is an average over the follow-up. "
            "Compare a model that is fitted at the horizon, such as logistic regression."
        )


def hazards(recipe: Recipe, training: TrainingSet) -> Hazards:
    """Of a recipe whose model is Cox regression."""
    (member,), follow_up = recipe.members(training.outcome.kind), training.follow_up
    assert isinstance(member.estimator, Cox)
    assert follow_up is not None
    plan = DesignPlan(recipe.selection, recipe.relief, recipe.scaling, False, recipe.seed)
    preparation, inputs = training.design(plan)
    if inputs.shape[1] > MOST_INPUTS:
        return Hazards({}, nan)
    likelihood = PartialLikelihood(inputs, follow_up)
    penalty, _ = member.estimator.solve(likelihood, inputs)
    used = np.unique(preparation.source).tolist()
    groups = [np.flatnonzero(preparation.source == feature) for feature in used]
    *each, overall = drift_tests(likelihood, penalty, follow_up, groups)
    drift = {training.features[feature].name: p for feature, p in zip(used, each, strict=True)}
    return Hazards(drift, overall)


def proportional_hazards_item(sample: Dataset) -> VerdictItem:
    """It is about the cohort, so no setting changes it."""
    found = hazards(Recipe.of("cox", sample.outcome.kind), TrainingSet(sample))
    if not found.drift:
        return VerdictItem("assumption", "note", "Proportional hazards not tested", found.sentence)
    evidence = (
        "Cox regression supposes that each finding multiplies the hazard by the same ratio at "
        "every time. This is Grambsch and Therneau's test of that, with every predictor and the "
        "automatic penalty. A large cohort shows even a drift that is too slight to matter.",
    )
    if found.are_proportional:
        return VerdictItem(
            "assumption", "note", "Hazards look proportional", found.sentence, evidence
        )
    return VerdictItem(
        "assumption", "caution", "Hazards not proportional", found.sentence, evidence
    )


def drift_tests(
    likelihood: PartialLikelihood, penalty: float, follow_up: FollowUp, groups: list[Ints]
) -> list[float]:
    """Grambsch and Therneau's score test, for each group of inputs and then for all.

    Time is on the Kaplan-Meier scale, as in R's `cox.zph`.
    """
    trend = follow_up.incidence(np.nextafter(likelihood.times, -np.inf))
    gradient, shared, own = likelihood.with_time(trend - trend.mean())
    variance = own - shared @ likelihood.covariance(penalty) @ shared

    def test(inputs: Ints) -> float:
        spreads, axes = np.linalg.eigh(variance[np.ix_(inputs, inputs)])
        # A category's indicators add up to one, so they have a degree of freedom fewer.
        free = spreads > max(1e-7 * spreads[-1], 1e-12)
        statistic = (np.square(gradient[inputs] @ axes[:, free]) / spreads[free]).sum()
        return float(chdtrc(free.sum(), statistic)) if free.any() else 1.0

    return [test(inputs) for inputs in (*groups, np.arange(len(gradient)))]
