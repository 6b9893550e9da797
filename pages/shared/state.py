"""Everything that one visitor has chosen. It lives in their session and is shared with nobody."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar

import streamlit as st

from wardlight.core.dataset import OutcomeKind
from wardlight.core.fitting.training_set import Selection, TrainingSet
from wardlight.core.intake.cohort import Cohort
from wardlight.core.models.catalogue import BASELINE, CATALOGUE, changed, controls, models_for
from wardlight.core.models.entry import Scaling, Settings, Value
from wardlight.core.recent import cached
from wardlight.core.recipe import Recipe
from wardlight.core.relief import DEFAULT_RELIEF, Relief
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.data.examples import EXAMPLES
from wardlight.pages.shared.jobs import Job, Jobs

Own = TypeVar("Own")

MOST_STUDIES = 3


@dataclass
class Visitor:
    cohort: Cohort | None = None
    model: str = BASELINE["binary"]
    # What was set for each model, so that coming back to one finds it as it was left.
    settings: dict[str, Settings] = field(default_factory=dict)
    scalings: dict[str, Scaling] = field(default_factory=dict)
    selection: Selection = "all"
    chosen_relief: Relief = DEFAULT_RELIEF
    # A paper's settings bring the published Relief with them, for that model alone.
    reliefs: dict[str, Relief] = field(default_factory=dict)
    validation: Validation = field(default_factory=Validation)
    threshold: Threshold = field(default_factory=Threshold)
    pinned: list[Recipe] = field(default_factory=list)
    jobs: Jobs = field(default_factory=Jobs)
    # The latest reading or rebuilding of the cohort. Its key says what it is doing.
    cohort_change: Job[None] | None = None
    _studies: dict[Validation, Study] = field(default_factory=dict)
    _everyone: TrainingSet | None = None
    _own: dict[type, Any] = field(default_factory=dict)

    def own(self, kind: type[Own]) -> Own:
        """A page's own typed state, made on first use."""
        if kind not in self._own:
            self._own[kind] = kind()
        state: Own = self._own[kind]
        return state

    def use_cohort(self, cohort: Cohort | None) -> None:
        """Work on `cohort` from now on. If its patients differ, earlier results are forgotten."""
        before, self.cohort = self.cohort, cohort
        if before and cohort and before.digest == cohort.digest:
            return
        self.jobs.drop_all("cohort/")
        self._studies, self._everyone = {}, None
        if cohort is None:
            return
        outcome = cohort.sample.outcome
        if before is None or before.sample.outcome != outcome:
            self.threshold = Threshold()
        if before is None or before.sample.outcome.kind != outcome.kind:
            self.pinned, self.settings, self.scalings, self.reliefs = [], {}, {}, {}
        if CATALOGUE[self.model] not in models_for(outcome.kind):
            self.model = BASELINE[outcome.kind]

    @property
    def kind(self) -> OutcomeKind:
        return self.cohort.sample.outcome.kind if self.cohort else "binary"

    @property
    def scaling(self) -> Scaling:
        return self.scalings.get(self.model, CATALOGUE[self.model].scaling)

    @scaling.setter
    def scaling(self, scaling: Scaling) -> None:
        self.scalings[self.model] = scaling

    @property
    def relief(self) -> Relief:
        return self.reliefs.get(self.model, self.chosen_relief)

    @relief.setter
    def relief(self, relief: Relief) -> None:
        self.chosen_relief, self.reliefs = relief, {}

    @property
    def recipe(self) -> Recipe:
        active = controls(self.model, self.settings.get(self.model, {}), self.kind)
        settings = tuple((parameter.key, value) for parameter, value in active)
        seed = self.validation.seed
        return Recipe(self.model, settings, self.scaling, self.selection, self.relief, seed)

    def change_setting(self, model: str, key: str, value: Value) -> None:
        self.settings[model] = changed(model, self.settings.get(model, {}), self.kind, key, value)

    def use_recipe(self, recipe: Recipe) -> None:
        self.model, self.settings[recipe.model] = recipe.model, dict(recipe.settings)
        self.scaling, self.selection = recipe.scaling, recipe.selection
        self.reliefs[recipe.model] = recipe.relief
        self.validation = replace(self.validation, seed=recipe.seed)

    def study(self) -> Study:
        """The cohort under the chosen validation, with every recipe tried on it."""
        assert self.cohort is not None
        sample, validation = self.cohort.sample, self.validation
        return cached(self._studies, validation, lambda: Study(sample, validation), MOST_STUDIES)

    def everyone(self) -> TrainingSet:
        """The whole cohort, for the final fit and the Relief ranking."""
        assert self.cohort is not None
        self._everyone = self._everyone or TrainingSet(self.cohort.sample)
        return self._everyone

    def describe(self) -> str:
        if self.cohort_change and not self.cohort_change.finished.is_set():
            return f"{self.cohort_change.key}…"
        if self.cohort is None:
            return "No cohort is ready yet."
        sample, outcome = self.cohort.sample, self.cohort.sample.outcome
        parts = [self.cohort.name, f"{sample.patient_count:,} patients"]
        if outcome.is_binary:
            parts.append(f"{outcome.event_label}: {sample.event_count:,}")
        else:
            parts.append(f"predicting {outcome.column}")
        return " · ".join([*parts, self.recipe.describe(self.kind)])


@cache
def opening_cohort() -> Cohort:
    """Simulated and never changed, so every visitor can start from the one copy."""
    return EXAMPLES["simulated"].load()


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = Visitor(opening_cohort())
    state: Visitor = st.session_state["visitor"]
    return state
