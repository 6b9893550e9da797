"""A model made ready for the ward: fitted on the whole cohort, with all that triage needs."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wardlight.core.dataset import Outcome
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.intake.new_patients import CohortSchema
from wardlight.core.intake.table import Hash, ReadOptions
from wardlight.core.recipe import Recipe
from wardlight.core.triage.bands import BandRule, Bands, Rankable
from wardlight.core.triage.saved.binned_outcomes import BinnedOutcomes
from wardlight.core.triage.saved.card import ModelCard
from wardlight.core.triage.saved.conformal import Conformal
from wardlight.core.triage.saved.summary import CohortSummary
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation

_PROBES = 24


@dataclass(frozen=True)
class SourceFile:
    """The cohort's file, by which a model knows it again."""

    name: str
    digest: str  # SHA-256 of its bytes
    options: ReadOptions
    # Whether a predictor's categories are names or other identifiers.
    names_patients: bool = False
    digest_suffix: str = ""  # what format 1 hashed after the bytes

    def matches(self, content: bytes) -> bool:
        return self.matches_hash(hashlib.sha256(content))

    def matches_hash(self, file_hash: Hash) -> bool:
        digest = file_hash.copy()
        digest.update(self.digest_suffix.encode())
        return bool(digest.hexdigest() == self.digest)


@dataclass(frozen=True, eq=False)
class SavedModel:
    model: FittedModel
    recipe: Recipe
    validation: Validation
    threshold: Threshold
    source: SourceFile
    schema: CohortSchema
    summary: CohortSummary
    bands: Bands
    binned_outcomes: BinnedOutcomes
    interval: Conformal | None  # for a continuous outcome
    card: ModelCard
    sources_summary: CohortSummary | None = None  # of the inputs, if they are not the features

    @property
    def input_summary(self) -> CohortSummary:
        return self.sources_summary or self.summary

    @cached_property
    def inputs_by_importance(self) -> list[int]:
        return self.schema.input_places(self.by_importance)

    @property
    def outcome(self) -> Outcome:
        return self.model.outcome

    @cached_property
    def by_importance(self) -> list[int]:
        """The features in use, starting with the one that the model most relies on."""
        used = self.model.used_features
        order: list[int] = used[np.argsort(-self.summary.importance[used], kind="stable")].tolist()
        return order

    @cached_property
    def fingerprint(self) -> str:
        """A name from its answers to made-up patients, so it outlasts saving and new bands."""
        inner = self.summary.quantiles[:, 1:-1]
        rows, places = np.ogrid[:_PROBES, : len(inner)]
        picks = (rows * (places + 1) + rows // 3 * places**2 + rows // 7) % inner.shape[1]
        levels = np.array([len(each.levels) for each in self.model.features])
        X = np.where(levels > 0, (picks + rows) % np.maximum(levels, 1), inner[places, picks])
        answers = " ".join(f"{each:.6g}" for each in self.model.predict(X).ravel().tolist())
        digest = hashlib.sha256(answers.encode()).hexdigest()[:8]
        return f"{self.recipe.model}-{self.outcome.kind}-{digest}"

    @property
    def holds_patient_rows(self) -> bool:
        return self.model.holds_patient_rows or self.source.names_patients

    def bands_by(self, rule: BandRule, ward: Rankable | None = None) -> Bands:
        return rule.apply(self.bands, self.binned_outcomes, self.outcome, ward)
