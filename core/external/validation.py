"""A frozen model on another cohort, whose outcomes are known."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wardlight.core.dataset import Dataset
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.external.derived_outcome import refuse_unlike_inputs
from wardlight.core.external.file_notes import doubtful_codes, file_notes
from wardlight.core.external.overlap import overlap
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.intake.follow_up import refuse_other_unit, refuse_unlike
from wardlight.core.intake.horizons import few_reach, longest_horizon
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.bands import NAMES
from wardlight.core.triage.matching.matched_file import MatchedFile
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.checks.refit import finite_predictions
from wardlight.core.validation.evaluation import Cut, Threshold
from wardlight.core.validation.formats import SHARE, with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.splits import FEWEST_PATIENTS
from wardlight.core.validation.verdict_item import Status, VerdictItem, passed_only_if

# The usual least for an external validation: of each outcome, or of patients if it is continuous.
ENOUGH_TO_JUDGE = 100
_QUESTIONS = {"calibration": "if it is calibrated", "benefit": "if it helps"}


@dataclass(frozen=True, eq=False)
class External(Discreet):
    ward: MatchedFile
    sample: Dataset
    predictions: Predictions
    metrics: dict[str, Estimate]
    confusion: Any  # as `Evaluation.confusion`
    findings: tuple[VerdictItem, ...]
    doubtful_codes: tuple[str, ...]
    notes: tuple[str, ...]  # those, and all else about the file

    @property
    def saved(self) -> SavedModel:
        return self.ward.saved

    @property
    def name(self) -> str:
        return self.ward.patients.table.name

    @property
    def band_counts(self) -> list[int]:
        saved, predicted = self.saved, self.predictions.predicted
        bands = saved.outcome.type.band_of(predicted, saved.card.threshold, saved.bands)
        counts: list[int] = np.bincount(bands, minlength=len(NAMES)).tolist()
        return counts

    @property
    def cautions(self) -> tuple[str, ...]:
        """What qualifies every figure, and so stands above them."""
        about_file = (each for each in self.findings if each.topic in ("overlap", "inputs"))
        lines = (line for each in about_file for line in each.evidence or (each.sentence,))
        return (*lines, *self.notes)


def validate_externally(ward: MatchedFile, development: Dataset | None = None) -> External:
    """Nothing is learnt from these patients. Given `development`, copies of its rows are found."""
    ward.refuse_unless_ready()
    saved, patients = ward.saved, ward.patients
    sample = _usable_sample(ward)
    predictions = Predictions.of(sample, finite_predictions(saved.model, sample.X))
    cut = saved.card.threshold
    metrics = measure(predictions, cut)
    confusion = sample.outcome.type.confusion(predictions, cut)
    findings = (
        *overlap(
            saved, patients, sample, metrics[sample.outcome.type.loss_metric].value, development
        ),
        *_unlike_inputs(ward, sample),
        *judge(sample, predictions, metrics, saved.threshold, cut),
    )
    findings = passed_only_if(saved.schema.choices.confirmed, findings)
    codes = doubtful_codes(ward)
    notes = (*codes, *file_notes(ward, sample))
    return External(ward, sample, predictions, metrics, confusion, findings, codes, notes)


def measure(predictions: Predictions, cut: Cut) -> dict[str, Estimate]:
    at_cut = predictions.outcome.type.threshold_metrics(predictions, cut)
    return at_cut | overall_metrics(predictions)


def judge(
    sample: Dataset,
    predictions: Predictions,
    metrics: dict[str, Estimate],
    threshold: Threshold,
    cut: Cut,
) -> list[VerdictItem]:
    """The findings on a frozen model. `cut` is the risk that `threshold` came to in its cohort."""
    kind, size = sample.outcome.type, _size_finding(sample)
    findings = [kind.calibration_item(predictions), kind.benefit_item(predictions, metrics, cut)]
    if size.status != "good":
        findings = [_with_few_patients(finding) for finding in findings]
    return [size, *findings, *_missed_target(threshold, metrics, sample.event_count)]


def _with_few_patients(finding: VerdictItem) -> VerdictItem:
    if finding.status == "caution":
        return replace(finding, headline=f"Too early to tell {_QUESTIONS[finding.topic]}")
    if finding.status == "poor":
        return replace(finding, sentence=f"{finding.sentence} Even so few patients show that.")
    return finding


def _usable_sample(ward: MatchedFile) -> Dataset:
    saved, patients = ward.saved, ward.patients
    outcome = saved.outcome
    if patients.y is None:
        raise WardlightError(
            f"The file has no column {patients.lacks[0]}, and validation needs to know what "
            "happened."
        )
    refuse_unlike_inputs(patients, ward.fixes.converted)
    table = patients.screened if saved.schema.outcome_sources else patients.table
    refuse_unlike(saved.schema.coding, table)
    sample = patients.sample()
    if sample.patient_count < FEWEST_PATIENTS:
        raise WardlightError(
            f"Validation needs at least {FEWEST_PATIENTS} patients whose {outcome.column} is "
            f"written as it was in the cohort, and the file has {sample.patient_count}."
        )
    if sample.follow_up and outcome.horizon and not sample.follow_up.is_sound:
        raise WardlightError(
            f"{few_reach(sample.follow_up, outcome.horizon)} These patients could test a model "
            f"whose horizon is at most {outcome.horizon.span(longest_horizon(sample.follow_up))}."
        )
    if sample.follow_up:
        refuse_other_unit(sample, finite_predictions(saved.model, sample.X), table)
    if np.ptp(sample.y) == 0:
        raise WardlightError(
            f"Every patient whose {outcome.column} could be read has the same one. "
            "Check that its values are written as they were in the cohort."
        )
    used = saved.model.used_features
    if np.isnan(sample.X)[:, used].all():
        names = listed(sample.features[index].name for index in used)
        raise WardlightError(f"The file has no value for any of the model's predictors: {names}.")
    return sample


def _size_finding(sample: Dataset) -> VerdictItem:
    count = PatientStrata.of(sample).smallest_stratum
    what = sample.outcome.type.smallest_stratum_name
    sentence = f"It has {count:,} {what}. The usual least for a validation is {ENOUGH_TO_JUDGE}."
    if count >= ENOUGH_TO_JUDGE:
        return VerdictItem("external_size", "good", "Enough patients to judge", sentence)
    return VerdictItem("external_size", "caution", "Few patients to judge by", sentence)


def _missed_target(
    threshold: Threshold, metrics: dict[str, Estimate], events: int | None
) -> list[VerdictItem]:
    wanted, reached = threshold.sensitivity, metrics.get("sensitivity")
    if not (wanted and reached and events) or not threshold.is_missed_by(reached.value):
        return []
    # Near 100%, Wilson's interval runs short by about half an event.
    is_clear = reached.high + 0.5 / events < wanted
    sentence = (
        f"Its threshold was set to find {100 * wanted:g}% of events. Here it finds "
        f"{with_interval(SHARE, reached)}{'' if is_clear else ', which chance could explain'}."
    )
    status: Status = "poor" if is_clear else "caution"
    return [VerdictItem("sensitivity", status, "Below the wanted sensitivity", sentence)]


def _unlike_inputs(ward: MatchedFile, sample: Dataset) -> list[VerdictItem]:
    used = ward.saved.model.used_features
    empty = [sample.features[i].name for i in used[np.isnan(sample.X).mean(axis=0)[used] > 0.5]]
    shifted = sorted(ward.fixes.accepted)
    faults = {
        "Missing for most patients, and filled with the cohort's typical value": empty,
        "Accepted, though so unlike the cohort's that the unit or coding may differ": shifted,
    }
    evidence = tuple(f"{fault}: {listed(names)}." for fault, names in faults.items() if names)
    if not evidence:
        return []
    sentence = (
        f"The file lacks, or records differently, {len({*empty, *shifted}):,} of the model's "
        f"{counted(len(used), 'predictor')}. The figures show how it does with inputs like these."
    )
    return [VerdictItem("inputs", "caution", "Inputs missing or different", sentence, evidence)]
