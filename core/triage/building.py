"""From an evaluation to a model that can be saved."""

from datetime import date

from core.fitted import FittedModel
from core.fitting import fit
from core.intake.cohort import Cohort
from core.intake.new_patients import remember_cohort
from core.training_set import TrainingSet
from core.triage.bands import first_bands
from core.triage.card import ModelCard, Trial
from core.triage.conformal import conformal
from core.triage.saved_model import Origin, SavedModel
from core.triage.summary import summarise
from core.validation.evaluation import Evaluation, Threshold
from core.validation.finding import Finding
from core.validation.sample_size import NOTHING_PUBLISHED, Published
from core.validation.study import Study
from core.validation.verdict import verdict


def build_saved_model(
    cohort: Cohort,
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    training: TrainingSet | None = None,
    published: Published = NOTHING_PUBLISHED,
) -> SavedModel:
    """Fit the evaluated recipe on the whole cohort, which `training` may hold already prepared."""
    sample, recipe, table = cohort.sample, evaluation.recipe, cohort.table
    training = training or TrainingSet(sample)
    model = fit(recipe, training).model
    cut = evaluation.cut(threshold) if sample.outcome.is_binary else None
    bands, record = first_bands(evaluation.held_out, cut)
    development = Trial.of(
        cohort.name, sample, study.splits.description, evaluation.metrics(threshold)
    )
    categories = {feature.name for feature in sample.features if feature.is_categorical}
    return SavedModel(
        model,
        recipe,
        study.validation,
        threshold,
        Origin(table.name, table.digest, table.options, bool(categories & cohort.identifying)),
        remember_cohort(cohort),
        summarise(sample, model, training.typical()),
        bands,
        record,
        None if sample.outcome.is_binary else conformal(evaluation.held_out),
        ModelCard(
            recipe.describe(sample.outcome.kind),
            date.today().isoformat(),
            development,
            cut,
            verdict(study, evaluation, threshold, published) + _flat_finding(model),
        ),
    )


def _flat_finding(model: FittedModel) -> tuple[Finding, ...]:
    """The folds may have found a signal that the fit to the whole cohort did not."""
    if any(member.calibrator.slope for member in model.members):
        return ()
    sentence = (
        "Fitted to the whole cohort, its scores did not rank patients held out in turn. So it "
        "ranks nobody, whatever the figures from validation say."
    )
    return (Finding("flat", "poor", "Gives everyone the same risk", sentence),)
