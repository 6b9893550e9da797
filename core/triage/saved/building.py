"""From an evaluation to a model that can be saved."""

from datetime import date

from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.new_patients import cohort_schema
from wardlight.core.triage.bands import first_bands
from wardlight.core.triage.saved.card import ModelCard, PerformanceSummary
from wardlight.core.triage.saved.inputs import summarise_inputs
from wardlight.core.triage.saved.saved_model import SavedModel, SourceFile
from wardlight.core.triage.saved.summary import summarise
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.study import Study
from wardlight.core.validation.verdict import verdict
from wardlight.core.validation.verdict_item import VerdictItem


def build_saved_model(
    cohort: Cohort,
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    training: TrainingSet | None = None,
    findings: tuple[VerdictItem, ...] = (),
) -> SavedModel:
    """Fit the evaluated recipe on the whole cohort, which `training` may hold already prepared."""
    sample, recipe, table = cohort.sample, evaluation.recipe, cohort.table
    training = training or TrainingSet(sample)
    model = fit(recipe, training).model
    cut = evaluation.cut(threshold)
    bands, binned_outcomes = first_bands(evaluation.held_out, cut)
    development = PerformanceSummary.of(
        cohort.name, sample, study.splits.description, evaluation.metrics(threshold)
    )
    categories = {feature.name for feature in sample.features if feature.is_categorical}
    schema, summary = cohort_schema(cohort), summarise(sample, model, training.typical())
    return SavedModel(
        model,
        recipe,
        study.validation,
        threshold,
        SourceFile(
            table.name,
            table.file_hash.hexdigest(),
            table.options,
            bool(categories & cohort.identifying),
        ),
        schema,
        summary,
        bands,
        binned_outcomes,
        sample.outcome.type.interval(evaluation.held_out),
        ModelCard(
            recipe.describe(sample.outcome.kind),
            date.today().isoformat(),
            development,
            cut,
            (findings or verdict(study, evaluation, threshold)) + _flat_finding(model),
        ),
        summarise_inputs(cohort, schema, summary),
    )


def _flat_finding(model: FittedModel) -> tuple[VerdictItem, ...]:
    """The folds may have found a signal that the fit to the whole cohort did not."""
    if any(member.calibrator.slope for member in model.members):
        return ()
    sentence = (
        "Fitted to the whole cohort, its scores did not rank patients held out in turn. So it "
        "ranks nobody, whatever the figures from validation say."
    )
    return (VerdictItem("flat", "poor", "Gives everyone the same risk", sentence),)
