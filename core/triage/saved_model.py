"""A model made ready for the ward: fitted on the whole cohort, with all that triage needs."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from core.fitted import FittedModel
from core.intake.cohort import Cohort
from core.intake.new_patients import CohortMemory, remember_cohort
from core.intake.table import ReadOptions
from core.recipe import Recipe, fit
from core.sample import Outcome
from core.training_set import TrainingSet
from core.triage.bands import BandRule, Bands, Rankable, first_bands
from core.triage.card import ModelCard, Trial
from core.triage.conformal import Conformal, conformal
from core.triage.record import TrackRecord
from core.triage.summary import CohortSummary, summarise
from core.validation.evaluation import Evaluation, Threshold
from core.validation.finding import Finding
from core.validation.sample_size import NOTHING_PUBLISHED, Published
from core.validation.splits import Validation
from core.validation.study import Study
from core.validation.verdict import verdict


@dataclass(frozen=True)
class Origin:
    """The cohort's file, by which a model knows it again."""

    name: str
    digest: str
    options: ReadOptions
    # Whether a predictor's categories are names or other identifiers.
    names_patients: bool = False


@dataclass(frozen=True, eq=False)
class SavedModel:
    model: FittedModel
    recipe: Recipe
    validation: Validation
    threshold: Threshold
    origin: Origin
    memory: CohortMemory
    summary: CohortSummary
    bands: Bands
    record: TrackRecord
    interval: Conformal | None  # for a continuous outcome
    card: ModelCard

    @property
    def outcome(self) -> Outcome:
        return self.model.outcome

    @cached_property
    def by_reliance(self) -> list[int]:
        """The features in use, starting with the one that the model most relies on."""
        used = self.model.used_features
        order: list[int] = used[np.argsort(-self.summary.reliance[used], kind="stable")].tolist()
        return order

    @property
    def holds_patient_rows(self) -> bool:
        return self.model.holds_patient_rows or self.origin.names_patients

    def bands_by(self, rule: BandRule, ward: Rankable | None = None) -> Bands:
        return rule.apply(self.bands, self.record, self.outcome.is_binary, ward)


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
