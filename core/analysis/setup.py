"""Choices beside their data: the cohort, which choices are in force, and how to change them."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from wardlight.core.analysis.choices import Choices, KindChoices, ModelChoices, OutcomeChoices
from wardlight.core.analysis.derived import Cache, Derived
from wardlight.core.analysis.later import LaterChoices
from wardlight.core.analysis.restoring import has_its_predictors, questions_behind, reading_behind
from wardlight.core.analysis.source import Files, OpenedModel, Source
from wardlight.core.dataset import Dataset, OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.fitting.training_set import Selection
from wardlight.core.intake.choices import CohortChoices, renamed
from wardlight.core.intake.cohort import Cohort, NoPredictorsError, build_cohort
from wardlight.core.intake.corrections import carry_corrections, new_keys
from wardlight.core.intake.roles import with_predictors
from wardlight.core.intake.table import NO_OVERRIDES, ReadOptions, Table
from wardlight.core.models.catalogue import BASELINE, CATALOGUE, changed, controls, models_for
from wardlight.core.models.entry import Preset, Scaling, Value
from wardlight.core.recipe import Recipe
from wardlight.core.relief import Relief
from wardlight.core.triage.bands import BandRule
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.sample_size import NOTHING_PUBLISHED, Published, sample_size

LaterRole = Literal["external", "triage"]


@dataclass(frozen=True, eq=False, repr=False)
class Setup:
    """It never changes: each `with_` gives another, which shares its cache.

    Reading `table` or `cohort` works them out if need be, and so does whatever depends on the
    outcome. Each raises a `WardlightError` while the choices give none.
    """

    files: Files
    choices: Choices = field(default_factory=Choices)
    cache: Cache = field(default_factory=Cache)

    def with_(self, **changes: Any) -> Self:
        """With these fields of `Choices` changed."""
        return replace(self, choices=replace(self.choices, **changes))

    # The files

    def derived_table(self) -> Derived[Table]:
        return self.cache.derive(_read, self.files.cohort, self.choices.reading, keep=1)

    @cached_property
    def table(self) -> Table:
        return self.derived_table().get()

    def with_source(
        self, source: Source, cohort: CohortChoices, reading: ReadOptions = NO_OVERRIDES
    ) -> Self:
        """Another cohort's file. The method stays, and what was about the last file goes."""
        new = replace(self, files=replace(self.files, cohort=source))
        new = new.with_(reading=reading, cohort=cohort, asked_before={}, confirmed=())
        new.table  # noqa: B018  (nothing is forgotten for a file that cannot be read)
        if source == self.files.cohort:
            return new
        self.cache.forget(self.files.cohort)
        triage = self.choices.triage if self.files.model else LaterChoices()
        outcomes = self.choices.by_outcome.items()
        by_outcome = {name: OutcomeChoices(each.threshold) for name, each in outcomes}
        return new.with_later("external", None).with_(work={}, triage=triage, by_outcome=by_outcome)

    def with_reading(self, reading: ReadOptions) -> Self:
        """The same file read another way. Choices follow their columns to any new names."""
        named = self._confirmed_by_name()
        before, choices = named.table, named.choices
        reading = carry_corrections(self.files.cohort.content, before, reading)
        after = named.with_(reading=reading).table
        keys, names = new_keys(before, after), {each.key: each.name for each in after.columns}
        name_of = {c.name: names[keys[c.key]] for c in before.columns if c.key in keys}.get
        asked = (renamed(each, name_of) for each in choices.asked_before.values())
        return named.with_(
            reading=reading,
            cohort=renamed(choices.cohort, name_of),
            asked_before={each.outcome: each for each in asked},
            confirmed=tuple(filter(None, map(name_of, choices.confirmed))),
            rivals=tuple(filter(None, map(name_of, choices.rivals))),
        )

    def with_later(self, role: LaterRole, source: Source | None) -> Self:
        """Nothing decided about one later file carries over to the next."""
        before: Source | None = getattr(self.files, role)
        files = replace(self.files, **{role: source})  # type: ignore[arg-type]
        if before and before not in (files.cohort, files.external, files.triage):
            self.cache.forget(before)
        recalibrate = self.choices.recalibrate and role != "external"
        return replace(self, files=files).with_(**{role: LaterChoices()}, recalibrate=recalibrate)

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

    # The cohort

    def derived_cohort(self) -> Derived[Cohort]:
        choices, title = self.choices, self.files.cohort.title
        built = self.cache.derive(_build, self.derived_table(), choices.cohort)
        return self.cache.derive(_titled_and_confirmed, built, title, choices.confirmed)

    @cached_property
    def cohort(self) -> Cohort:
        return self.derived_cohort().get()

    @cached_property
    def problem(self) -> WardlightError | None:
        """Why there is no cohort, if there is none."""
        try:
            self.cohort  # noqa: B018
        except WardlightError as error:
            return error
        return None

    def with_cohort(self, cohort: CohortChoices) -> Self:
        """Other rows, outcome or predictors. Only `confirming` can confirm a column."""
        return self._confirmed_by_name().with_(cohort=replace(cohort, confirmed=False))

    def with_outcome(self, column: str) -> Self:
        """An outcome that was predicted before returns as it was left."""
        left, asked = self.choices.cohort, self.choices.asked_before
        cohort = left.predicting(column, asked.get(column))
        return self.with_cohort(cohort).with_(asked_before={**asked, left.outcome: left})

    def with_predictors(self, wanted: Collection[str]) -> Self:
        if self.judged is None:
            return self
        return self.with_cohort(with_predictors(self.choices.cohort, self.judged.roles, wanted))

    @property
    def judged(self) -> Cohort | NoPredictorsError | None:
        """What holds each column's role, even while no predictor is left."""
        if isinstance(self.problem, NoPredictorsError):
            return self.problem
        return None if self.problem else self.cohort

    @property
    def resolved(self) -> CohortChoices:
        """As asked for, with what was left open settled if there is a cohort."""
        return self.choices.cohort if self.problem else self.cohort.choices

    def confirming(self) -> Self:
        """The present predictors are known at triage. One that joins them later is not."""
        names = (*self.choices.confirmed, *(each.name for each in self.cohort.sample.features))
        cohort = replace(self.choices.cohort, confirmed=False)
        return self.with_(cohort=cohort, confirmed=tuple(dict.fromkeys(names)))

    def _confirmed_by_name(self) -> Self:
        return self.confirming() if self.choices.cohort.confirmed and not self.problem else self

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

    @property
    def kind(self) -> OutcomeKind:
        return self.cohort.sample.outcome.kind

    @cached_property
    def file_names(self) -> dict[str, str]:
        """Each column's name in the file, which no renaming changes."""
        return {column.name: column.key for column in self.cohort.table.columns}

    @cached_property
    def outcome_id(self) -> str:
        """Tells one outcome from another, whatever the file's rows."""
        chosen, events = self.cohort.choices, self.cohort.coding.events
        return _digest(self.file_names[chosen.outcome], chosen.kind, sorted(events))

    @cached_property
    def folds_id(self) -> str:
        """Tells one question and validation from another, so a newer extract has the same one."""
        chosen, names = self.cohort.choices, self.file_names
        # An analysis file holds this digest, from which a patient's number could be guessed.
        private = self.cohort.private_filters
        filters = [replace(rule, value="?") if rule in private else rule for rule in chosen.filters]
        rows = (chosen.patient and names[chosen.patient], chosen.time and names[chosen.time])
        return _digest(
            self.outcome_id,
            [names[feature.name] for feature in self.cohort.sample.features],
            sorted((names[rule.column], rule.operator, rule.value) for rule in filters),
            (*rows, chosen.reduction, chosen.window, chosen.trust_patient),
            vars(self.choices.validation),
        )

    # The method

    @cached_property
    def recipe(self) -> Recipe:
        offered = [entry.name for entry in models_for(self.kind)]
        model = self.choices.model
        return self.recipe_for(model if model in offered else BASELINE[self.kind])

    def recipe_for(self, model: str) -> Recipe:
        choices, own = self.choices, self._of_kind.models.get(model, ModelChoices())
        active = controls(model, dict(own.settings), self.kind)
        return Recipe(
            model,
            tuple((parameter.key, value) for parameter, value in active),
            own.scaling or choices.scaling or CATALOGUE[model].scaling,
            own.selection or choices.selection,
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
        outcome = self.cohort.sample.outcome
        if not outcome.type.has_threshold and threshold != Threshold():
            raise WardlightError(
                f"{outcome.column} is continuous, so nobody is flagged at a risk. Leave out the "
                "threshold and the sensitivity, or say which values are the event."
            )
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


def _read(source: Source, options: ReadOptions) -> Table:
    return source.read(options)


def _build(table: Table, choices: CohortChoices) -> Cohort:
    if not choices.outcome:
        raise WardlightError("No outcome has been chosen.")
    return build_cohort(table, choices)


def _titled_and_confirmed(cohort: Cohort, title: str, confirmed: tuple[str, ...]) -> Cohort:
    is_confirmed = cohort.confirmed or {f.name for f in cohort.sample.features} <= set(confirmed)
    choices = replace(cohort.choices, confirmed=is_confirmed)
    return replace(cohort, name=title or cohort.name, choices=choices)


def _needed(cohort: Cohort, published: Published) -> int:
    return sample_size(cohort.sample, published).needed


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
