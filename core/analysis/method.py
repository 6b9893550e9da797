"""Which recipe, threshold and bands are in force for a cohort, and how to change them."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from wardlight.core.analysis.choices import KindChoices, ModelChoices, OutcomeChoices
from wardlight.core.analysis.later import LaterChoices
from wardlight.core.analysis.restoring import has_its_predictors, questions_behind, reading_behind
from wardlight.core.analysis.setup import Setup
from wardlight.core.analysis.source import OpenedModel
from wardlight.core.dataset import Dataset
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.fitting.training_set import Selection
from wardlight.core.intake.cohort import Cohort
from wardlight.core.models.catalogue import BASELINE, CATALOGUE, changed, controls, models_for
from wardlight.core.models.entry import Preset, Scaling, Value
from wardlight.core.recipe import Recipe
from wardlight.core.relief import Relief
from wardlight.core.triage.bands import BandRule
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.sample_size import NOTHING_PUBLISHED, Published, sample_size


class Method(Setup):
    # The recipe

    @cached_property
    def recipe(self) -> Recipe:
        offered = [entry.name for entry in models_for(self.kind)]
        model = self.choices.model
        return self.recipe_for(model if model in offered else BASELINE[self.kind])

    def recipe_for(self, model: str) -> Recipe:
        choices, own = self.choices, self._of_kind.models.get(model, ModelChoices())
        active = controls(model, dict(own.settings), self.kind)
        selection = own.selection or choices.selection
        if isinstance(selection, int):  # it may have been chosen for a wider file
            selection = min(selection, len(self.cohort.sample.features))
        return Recipe(
            model,
            tuple((parameter.key, value) for parameter, value in active),
            own.scaling or choices.scaling or CATALOGUE[model].scaling,
            selection,
            own.relief or choices.relief,
            choices.validation.seed,
        )

    def with_recipe(self, recipe: Recipe) -> Self:
        """The other models, and so the line-up, keep their selection and their Relief."""
        own = ModelChoices(recipe.settings, recipe.scaling, recipe.selection, recipe.relief)
        validation = replace(self.choices.validation, seed=recipe.seed)
        chosen = self.with_(model=recipe.model, validation=validation)
        return chosen._for_model(recipe.model, **vars(own))

    def with_preset(self, preset: Preset) -> Self:
        now = self.recipe
        method = {"selection": now.selection, "relief": now.relief, "seed": now.seed}
        return self.with_recipe(Recipe.as_published(now.model, self.kind, preset, **method))

    def with_setting(self, model: str, key: str, value: Value) -> Self:
        settings = changed(model, dict(self.recipe_for(model).settings), self.kind, key, value)
        return self._for_model(model, settings=tuple(settings.items()))

    def with_scaling(self, scaling: Scaling) -> Self:
        return self._for_model(self.recipe.model, scaling=scaling)

    def with_scaling_for_all(self, scaling: Scaling) -> Self:
        return self._for_every_model(scaling=None).with_(scaling=scaling)

    def with_selection(self, selection: Selection) -> Self:
        return self._for_every_model(selection=None).with_(selection=selection)

    def with_relief(self, relief: Relief) -> Self:
        return self._for_every_model(relief=None).with_(relief=relief)

    @property
    def pinned(self) -> tuple[Recipe, ...]:
        # With another seed, opening a pin's row would deal the folds anew and show other figures.
        seed = self.choices.validation.seed
        return tuple(dict.fromkeys(replace(each, seed=seed) for each in self._of_kind.pinned))

    def with_pinned(self, *recipes: Recipe) -> Self:
        return self._for_kind(pinned=recipes)

    @property
    def _of_kind(self) -> KindChoices:
        return self.choices.by_kind.get(self.kind, KindChoices())

    def _for_kind(self, **changes: Any) -> Self:
        own = replace(self._of_kind, **changes)
        return self.with_(by_kind={**self.choices.by_kind, self.kind: own})

    def _for_model(self, model: str, **changes: Any) -> Self:
        models = self._of_kind.models
        own = replace(models.get(model, ModelChoices()), **changes)
        return self._for_kind(models={**models, model: own})

    def _for_every_model(self, **changes: Any) -> Self:
        by_kind = {
            kind: replace(own, models={k: replace(v, **changes) for k, v in own.models.items()})
            for kind, own in self.choices.by_kind.items()
        }
        return self.with_(by_kind=by_kind)

    # What belongs to the outcome

    @property
    def threshold(self) -> Threshold:
        return self._of_outcome.threshold

    def with_threshold(self, threshold: Threshold) -> Self:
        """The high band goes back to following it."""
        self.cohort.sample.outcome.type.check_threshold(threshold)
        bands = replace(self._of_outcome.bands, high=None)
        return self._for_outcome(threshold=threshold, bands=bands)

    @cached_property
    def published(self) -> Published:
        """Not in force while it is more than any model could reach in these patients."""
        published = self._of_outcome.published
        size = self.cache.derive(_needed, self.derived_cohort(), published).or_none()
        return published if size.get() else NOTHING_PUBLISHED

    def with_published(self, published: Published) -> Self:
        _needed(self.cohort, published)
        return self._for_outcome(published=published)

    @property
    def bands(self) -> BandRule:
        return self.choices.opened_bands if self.files.model else self._of_outcome.bands

    def with_bands(self, rule: BandRule) -> Self:
        return self.with_(opened_bands=rule) if self.files.model else self._for_outcome(bands=rule)

    @property
    def _of_outcome(self) -> OutcomeChoices:
        return self.choices.by_outcome.get(self.outcome_id, OutcomeChoices())

    def _for_outcome(self, **changes: Any) -> Self:
        own = replace(self._of_outcome, **changes)
        return self.with_(by_outcome={**self.choices.by_outcome, self.outcome_id: own})

    # Saved models

    def with_opened(self, model: OpenedModel | None) -> Self:
        """Triage by `model`; or with None, by this analysis's own."""
        new = replace(self, files=replace(self.files, model=model))
        before, after = self._triaged_by(), new._triaged_by()
        if before is None or after is None or before.features != after.features:
            new = new.with_(triage=LaterChoices())
        # A capacity or a sensitivity means the same for any model of the outcome; a risk may not.
        is_alike = before and after and before.outcome == after.outcome
        return new.with_(
            opened_bands=replace(self.bands, high=None, low=None) if is_alike else BandRule()
        )

    def _triaged_by(self) -> Dataset | FittedModel | None:
        if self.files.model:
            return self.files.model.saved.model
        return None if self.problem else self.cohort.sample

    def is_cohort_of(self, saved: SavedModel) -> bool:
        return saved.source.matches(self.files.cohort.content)

    def restoring(self, saved: SavedModel) -> Self:
        """With the choices that made `saved`, whose cohort's file this must be."""
        recipe = saved.recipe
        # Refuses a model or a setting that this release does not have.
        Recipe.of(recipe.model, saved.outcome.kind, dict(recipe.settings))
        read = self.with_reading(reading_behind(saved, self.files.cohort.content))
        read = read.with_(validation=saved.validation)
        ways = [read.with_cohort(question) for question in questions_behind(saved)]
        fitting = (way for way in ways if not way.problem and has_its_predictors(saved, way.cohort))
        new = next(fitting, ways[0])
        if new.problem:
            return new
        new = new.confirming() if saved.schema.choices.confirmed else new
        return new.with_recipe(recipe)._for_outcome(threshold=saved.threshold)


def _needed(cohort: Cohort, published: Published) -> int:
    return sample_size(cohort.sample, published).needed
