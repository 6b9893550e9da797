"""A model made ready for the ward: fitted on the whole cohort, with all that triage needs."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from core.arrays import Floats
from core.fitted import FittedModel
from core.intake.cohort import Cohort
from core.intake.new_patients import CohortMemory, remember_cohort
from core.intake.table import ReadOptions
from core.recipe import Recipe, fit
from core.sample import Outcome, Sample
from core.training_set import TrainingSet
from core.triage.bands import BandRule, Bands, first_bands
from core.triage.card import ModelCard, Trial, stored
from core.triage.conformal import Conformal, conformal
from core.triage.record import TrackRecord
from core.triage.summary import CohortSummary, summarise
from core.validation.confusion import threshold_metrics
from core.validation.evaluation import Evaluation, Threshold
from core.validation.finding import Finding
from core.validation.intervals import Estimate
from core.validation.metrics import overall_metrics
from core.validation.predictions import Predictions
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

    @property
    def by_reliance(self) -> list[int]:
        """The features in use, starting with the one that the model most relies on."""
        used = self.model.used_features
        order: list[int] = used[np.argsort(-self.summary.reliance[used], kind="stable")].tolist()
        return order

    @property
    def holds_patient_rows(self) -> bool:
        return self.model.holds_patient_rows or self.origin.names_patients

    def bands_by(self, rule: BandRule, ward: Floats | None = None) -> Bands:
        """With no `ward` of predictions, a capacity leaves the high band as it was saved."""
        ward = np.empty(0) if ward is None else ward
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
    development = _trial(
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


def recalibrated(saved: SavedModel, model: FittedModel, sample: Sample, name: str) -> SavedModel:
    """`saved` with `model` in its place, whose recalibration was learnt on the cohort `name`.

    Held-out results describe the old predictions, so the bands' rates and the interval now come
    from that cohort, and the card says so.
    """
    predictions = Predictions.of(sample, model.predict(sample.X))
    metrics, cut = overall_metrics(predictions), saved.card.threshold
    if cut is not None:
        if saved.threshold.sensitivity is not None:
            cut = first_bands(predictions, cut)[1].cut_for(saved.threshold.sensitivity)
        metrics = threshold_metrics(predictions, predictions.predicted >= cut) | metrics
    bands, record = first_bands(predictions, cut)
    # What the user set on the Triage page outlives the recalibration.
    own_high = None if saved.card.threshold in (None, saved.bands.high) else saved.bands.high
    kept = BandRule(own_high, lowest_first=saved.bands.lowest_first)
    bands = kept.apply(bands, record, sample.outcome.is_binary, np.empty(0))
    trial = _trial(name, sample, "the patients that it was recalibrated on", metrics)
    return replace(
        saved,
        model=model,
        bands=bands,
        record=record,
        interval=None if sample.outcome.is_binary else conformal(predictions),
        card=replace(saved.card, threshold=cut, recalibration=trial),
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


def _trial(name: str, sample: Sample, how: str, metrics: dict[str, Estimate]) -> Trial:
    events = sample.event_count if sample.outcome.is_binary else None
    return Trial(name, sample.patient_count, events, how, stored(metrics))
