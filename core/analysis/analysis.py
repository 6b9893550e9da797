"""Every result that follows from a set of choices. Pages, commands and Python only show them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from wardlight.core.analysis.checks import CHECKS
from wardlight.core.analysis.choices import CheckRequest, Work
from wardlight.core.analysis.derived import Derived, Unresolved, Watcher
from wardlight.core.analysis.later import LaterFile
from wardlight.core.analysis.method import Method
from wardlight.core.analysis.setup import LaterRole
from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.equation.describing import describe
from wardlight.core.equation.description import Description
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.choices import ChoiceNeededError, find_column
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.new_patients import cohort_schema
from wardlight.core.intake.sentence import first_notes
from wardlight.core.intake.table import Note
from wardlight.core.models.catalogue import BASELINE, models_for
from wardlight.core.phrases import listed
from wardlight.core.recipe import Recipe
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation import lineup
from wardlight.core.validation.baseline_finding import (
    baseline_finding,
    baseline_for,
    pending_baseline,
)
from wardlight.core.validation.checks.groups import Groups, grouping_columns, groups_by
from wardlight.core.validation.comparison import Comparison, compare
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.lineup import Candidate, Result, Turnout
from wardlight.core.validation.optimism import Tries
from wardlight.core.validation.practice import PracticeTest, against_practice, refit
from wardlight.core.validation.rival import Rival, evaluate_rivals, rival_columns
from wardlight.core.validation.rival_use import RivalUse, settled
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.validation.summary import method_notes, threshold_note
from wardlight.core.validation.sweep import sweep_lineup, sweepable
from wardlight.core.validation.verdict import benefit_item, calibration_item, size_finding
from wardlight.core.validation.verdict_item import VerdictItem, passed_only_if
from wardlight.core.work import Progress, checkpoint, no_progress

if TYPE_CHECKING:
    from wardlight.core.report.check_sections import Check
    from wardlight.core.report.content import Report
    from wardlight.core.report.section import ReportSection

MOST_KEPT_EVALUATIONS = 200
MOST_KEPT_PREDICTIONS = 4_000_000
MOST_STUDIES = 3
# Each study holds its cohort's numbers, so past this many only one is kept.
MOST_CELLS_KEPT_TWICE = 5_000_000


class Analysis(Method):
    """Each result is a `Derived`, kept under the values that it was worked out from."""

    def dataset(self) -> Derived[Dataset]:
        """Choices that give the same patients and predictors share all that is fitted to them."""
        identity = (self.files.cohort, self.cohort.digest)
        return Derived(self.cache, _dataset, (self.derived_cohort(),), 0, identity=identity)

    def full_training_set(self) -> Derived[TrainingSet]:
        return self.cache.derive(TrainingSet, self.dataset(), keep=1)

    def relief_weights(self) -> Derived[Floats]:
        """Over the whole cohort: for looking at, since each fold selects by its own."""
        training, recipe = self.full_training_set(), self.recipe
        return self.cache.derive(TrainingSet.relief, training, recipe.relief, recipe.seed, keep=20)

    def study(self) -> Derived[Study]:
        keep = MOST_STUDIES if self.cohort.sample.X.size < MOST_CELLS_KEPT_TWICE else 1
        return self.cache.derive(Study, self.dataset(), self.choices.validation, keep=keep)

    def evaluation(self, recipe: Recipe | None = None) -> Derived[Evaluation]:
        """Its `so_far` is an evaluation of the first folds."""
        arguments = (self.study(), recipe or self.recipe, Watcher.PROGRESS, Watcher.SO_FAR)
        return self._per_recipe(Study.evaluate, *arguments)

    def baseline(self) -> Derived[Evaluation]:
        return self.evaluation(baseline_for(self.recipe, self.kind))

    def verdict(self, with_baseline: bool = True) -> Derived[tuple[VerdictItem, ...]]:
        """Item by item, since only one of them follows the threshold."""
        derive, evaluation = self.cache.derive, self.evaluation()
        assumptions = self.cohort.sample.outcome.type.assumption_checks(self.recipe)
        items = self.cache.gather(
            [
                derive(size_finding, self.dataset(), self.recipe, self.published),
                self._per_recipe(calibration_item, evaluation),
                derive(benefit_item, evaluation, self.threshold),
                self._per_recipe(_against_baseline, evaluation, Unresolved(self.baseline()))
                if with_baseline
                else derive(pending_baseline, self.cohort.sample.outcome),
                *(derive(check, self.dataset()) for check in assumptions),
            ]
        )
        return derive(passed_only_if, self.cohort.confirmed, items, keep=0)

    def notes(self, recipe: Recipe | None = None) -> Derived[tuple[Note, ...]]:
        """All that qualifies an evaluation's figures."""
        arguments = (self.derived_cohort(), self.study(), self.evaluation(recipe), self.threshold)
        return self.cache.derive(_notes, *arguments)

    @property
    def rare_level(self) -> ChoiceNeededError | None:
        """The offer to merge a level or class that is too rare for the folds."""
        return None if self.problem else _rare_level(self.cohort, self.choices.validation)

    # What has been run

    @property
    def work(self) -> Work:
        return self.choices.work.get(self.folds_id, Work())

    def recording(self, work: Work, folds_id: str = "") -> Self:
        """With `work` added to what was run on these folds, or on those that it began on."""
        folds_id = folds_id or self.folds_id
        before = self.choices.work.get(folds_id, Work())
        both: dict[str, Any] = {
            name: tuple(dict.fromkeys((*items, *getattr(work, name))))
            for name, items in vars(before).items()
        }
        return self.with_(work={**self.choices.work, folds_id: Work(**both)})

    def tries(self, *also: Recipe) -> Derived[Tries]:
        """All that was tried. Those on other folds, or past a bound on memory, are only counted."""
        recipes = dict.fromkeys((*self.work.tried[-self._room :], *self.work.compared, *also))
        every = {
            (folds_id, recipe)
            for folds_id, work in self.choices.work.items()
            for recipe in (*work.tried, *work.compared)
        }
        elsewhere = len(every - {(self.folds_id, recipe) for recipe in recipes})
        results = self.results([Candidate("", recipe) for recipe in recipes])
        return self.cache.derive(_tries, results, elsewhere, keep=0)

    def tries_with_present(self) -> Derived[Tries]:
        return self.tries(self.recipe, baseline_for(self.recipe, self.kind))

    @cached_property
    def _room(self) -> int:
        predictions = len(self.cohort.sample) * self.choices.validation.repeats
        return min(MOST_KEPT_EVALUATIONS, max(MOST_KEPT_PREDICTIONS // predictions, 2))

    def _per_recipe(self, function: Callable[..., Any], *arguments: Any) -> Derived[Any]:
        keep = self._room + len(self.work.compared) + 2
        return self.cache.derive(function, *arguments, keep=keep)

    # Comparing

    @cached_property
    def lineup(self) -> list[Candidate]:
        choices, kind = self.choices, self.kind
        if choices.lineup == "pinned":
            return lineup.distinct(lineup.candidate_for(each, kind) for each in self.pinned)
        method = {
            "scaling": choices.scaling,
            "selection": choices.selection,
            "relief": choices.relief,
        }
        standard = lineup.standard_lineup(
            kind, choices.lineup, seed=choices.validation.seed, **method
        )
        pinned = [Candidate(f"Pinned: {each.describe(kind)}", each) for each in self.pinned]
        return lineup.distinct([*pinned, *standard])

    @property
    def swept(self) -> tuple[Recipe, str]:
        """The recipe to sweep, and the key of the setting that is moved."""
        models = [entry.name for entry in models_for(self.kind) if entry.hyperparameters]
        wanted = (self.choices.swept_model, self.recipe.model, BASELINE[self.kind])
        recipe = self.recipe_for(next(model for model in wanted if model in models))
        keys, key = sweepable(recipe, self.kind), self.choices.swept_setting
        return recipe, key if key in keys else next(iter(keys))

    @property
    def sweep(self) -> list[Candidate]:
        return sweep_lineup(*self.swept, self.kind)

    def finished(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        return [each for each in candidates if each.recipe in self.work.compared]

    def run(
        self, candidates: Sequence[Candidate], progress: Progress = no_progress
    ) -> Iterator[tuple[Result, Work]]:
        """Each result as it finishes, with the work to record for it."""
        analysis = self
        for done, candidate in enumerate(candidates):
            checkpoint()
            progress(done, len(candidates))
            work = Work(compared=(candidate.recipe,))
            analysis = analysis.recording(work)
            yield analysis.results([candidate]).get()[0], work
        progress(len(candidates), len(candidates))

    def comparing(self, progress: Progress = no_progress) -> Self:
        """Having run the whole line-up. Rivals that cannot be used are refused first."""
        self.rivals().get()
        analysis = self
        for _, work in self.run(self.lineup, progress):
            analysis = analysis.recording(work)
        return analysis

    def results(self, candidates: Sequence[Candidate]) -> Derived[tuple[Result, ...]]:
        """A failure is a result too."""

        def result(candidate: Candidate) -> Derived[Result]:
            evaluation = Unresolved(self.evaluation(candidate.recipe))
            attempt = self._per_recipe(_attempt, candidate.recipe, evaluation)
            return self.cache.derive(_labelled, attempt, candidate, keep=0)

        return self.cache.gather([result(candidate) for candidate in candidates])

    def rival_columns(self) -> list[str]:
        return self.cache.derive(rival_columns, self.derived_cohort()).get()

    def with_rivals(self, *columns: str) -> Self:
        """Refuses a column that cannot be one."""
        names = tuple(dict.fromkeys(find_column(self.table, column) for column in columns))
        if unfit := [name for name in names if name not in self.rival_columns()]:
            evaluate_rivals(self.study().get(), self.cohort, unfit)
        return self.with_(rivals=names)

    @property
    def rival_names(self) -> tuple[str, ...]:
        return tuple(name for name in self.choices.rivals if name in self.rival_columns())

    def rivals(self) -> Derived[list[Rival]]:
        arguments = (self.study(), self.derived_cohort(), self.rival_names)
        return self.cache.derive(evaluate_rivals, *arguments)

    def rival_use(self, column: str) -> RivalUse:
        return settled(self.cohort, column, self.choices.rival_uses.get(column, RivalUse()))

    def with_rival_use(self, column: str, use: RivalUse) -> Self:
        return self.with_(rival_uses={**self.choices.rival_uses, column: use})

    def practice(self, recipe: Recipe | None = None) -> Derived[list[PracticeTest]]:
        """The recipe against each rival. A change of cut-off fits nothing again."""
        recipe, cohort = recipe or self.recipe, self.derived_cohort()
        uses = {name: self.rival_use(name) for name in self.rival_names}
        refits = [
            self._per_recipe(refit, self.study(), cohort, name, use.probability, recipe)
            for name, use in uses.items()
        ]
        arguments = (cohort, self.evaluation(recipe), self.tries(), self.rivals())
        return self.cache.derive(
            against_practice, *arguments, tuple(uses.values()), self.cache.gather(refits)
        )

    def comparison(self) -> Derived[Comparison | None]:
        """Of as much of the line-up as has been run. None if no model has a result."""
        results = self.results(self.finished(self.lineup))
        return self.cache.derive(_compare, results, self.tries(), self.rivals(), len(self.lineup))

    # Checks

    def check_request(self, name: str, column: str = "") -> CheckRequest:
        """For `check`, and to record so that the report has it."""
        if name not in CHECKS:
            raise WardlightError(f"There is no check '{name}'. Use: {', '.join(CHECKS)}.")
        if not CHECKS[name].needs_column:
            return CheckRequest(name, self.recipe)
        columns = grouping_columns(self.cohort)
        if not column or (column := find_column(self.table, column)) not in columns:
            raise WardlightError(f"The check '{name}' groups by one of: {listed(columns, 12)}.")
        return CheckRequest(name, self.recipe, self.file_names[column])

    def checking(self, name: str, column: str = "") -> Self:
        return self.recording(Work(checks=(self.check_request(name, column),)))

    def check(self, request: CheckRequest) -> "Derived[Check]":
        entry, recipe = CHECKS[request.name], request.recipe
        inputs = {
            "dataset": self.dataset(),
            "study": self.study(),
            "evaluation": self.evaluation(recipe),
            "groups": self.cache.derive(_groups, self.derived_cohort(), request.column, keep=0),
            "recipe": recipe,
            "relief": recipe.relief,
            "seed": recipe.seed,
        }
        arguments = (inputs[name] for name in entry.takes)
        return self.cache.derive(entry.run, *arguments, Watcher.PROGRESS, keep=self._room // 4 + 4)

    def checks(self) -> "list[Derived[Check]]":
        """Those that were asked for and are about the present recipe."""
        present = {}
        for request in self.work.checks:
            check = self.check(request)
            is_present = check.key == self.check(replace(request, recipe=self.recipe)).key
            if is_present and request.column in ("", *self.file_names.values()):
                present[check.key] = check
        return list(present.values())

    # The model for use

    def description(self) -> Derived[Description]:
        """What the recipe makes of the whole cohort: its equation, or what it relies on."""
        return self.cache.derive(describe, self.recipe, self.dataset(), self.full_training_set())

    def saved_model(self) -> Derived[SavedModel]:
        """The recipe, fitted to the whole cohort."""
        cohort, training = self.derived_cohort(), self.full_training_set()
        arguments = (self.study(), self.evaluation(), self.threshold, training, self.verdict())
        return self.cache.derive(build_saved_model, cohort, *arguments)

    def later(self, role: LaterRole) -> LaterFile | None:
        """That file, if there is one, beside its model."""
        source, choices = getattr(self.files, role), getattr(self.choices, role)
        if source is None:
            return None
        if role == "triage" and (opened := self.files.model):
            return replace(LaterFile.beside(opened.saved, source, choices), cache=self.cache)
        schema = self.cache.derive(cohort_schema, self.derived_cohort())
        return LaterFile(self.saved_model(), schema, source, choices, self.cache, self.dataset())

    def details(self) -> "Derived[tuple[ReportSection, ...]]":
        """What a reviewer asks for: the sections on performance, and then the flow of patients."""
        from wardlight.core.report.flow_section import flow_section  # Plotly is slow to load

        flow = self.cache.derive(flow_section, self.derived_cohort(), self.study())
        return self.cache.derive(_appended, self._performance_details(), flow, keep=0)

    def _performance_details(self) -> "Derived[tuple[ReportSection, ...]]":
        from wardlight.core.report.detail_sections import apparent_predictions, detail_sections

        derive = self.cache.derive
        apparent = derive(apparent_predictions, self.dataset(), self.description()).or_none()
        return derive(detail_sections, self.evaluation(), self.threshold, apparent)

    def report(self) -> "Derived[Report]":
        """It leaves out a check or another cohort that is refused."""
        from wardlight.core.report.content import build_report  # Plotly is slow to load

        later, begun = self.later("external"), self.finished(self.lineup)
        return self.cache.derive(
            build_report,
            *(self.derived_cohort(), self.study(), self.evaluation(), self.threshold),
            self.verdict(),
            self.full_training_set(),
            self.tries_with_present(),
            self.cache.derive(_turnout, self.results(begun), len(self.lineup), keep=0),
            self.cache.derive(_present, *(each.or_none() for each in self.checks()), keep=0),
            later.validation().or_none() if later else None,
            later.recalibration().or_none() if later and self.choices.recalibrate else None,
            self.description().or_none(),
            self._performance_details(),
            self.comparison().or_none() if begun else None,
            self.practice().or_none() if self.rival_names else None,
        )


def _dataset(cohort: Cohort) -> Dataset:
    return cohort.sample


def _against_baseline(evaluation: Evaluation, baseline: Derived[Evaluation]) -> VerdictItem:
    return baseline_finding(evaluation, baseline.get)


def _rare_level(cohort: Cohort, validation: Validation) -> ChoiceNeededError | None:
    sample = cohort.sample
    if validation.scheme == "holdout" or validation.folds >= sample.patient_count:
        return None
    return sample.outcome.type.rare_level(sample, cohort.coding, cohort.choices, validation.folds)


def _notes(
    cohort: Cohort, study: Study, evaluation: Evaluation, threshold: Threshold
) -> tuple[Note, ...]:
    texts = method_notes(study, evaluation)
    if threshold.sensitivity is not None:
        texts.append(threshold_note(evaluation, threshold))
    notes = [*first_notes(cohort.choices), *cohort.notes]
    if rare := _rare_level(cohort, study.validation):
        notes.append(Note(None, f"{rare.message} It can be merged.", rare.code, {"merge": None}))
    return (*notes, *(Note(None, text) for text in texts))


def _attempt(recipe: Recipe, evaluation: Derived[Evaluation]) -> Result:
    return lineup.attempt(Candidate("", recipe), evaluation.get)


def _labelled(result: Result, candidate: Candidate) -> Result:
    return replace(result, candidate=candidate)


def _tries(results: Sequence[Result], elsewhere: int) -> Tries:
    return Tries(tuple(each.evaluation for each in results if each.evaluation), elsewhere)


def _compare(
    results: Sequence[Result], tries: Tries, rivals: list[Rival], planned: int
) -> Comparison | None:
    return compare(results, tries.evaluations, rivals, planned)


def _turnout(results: Sequence[Result], planned: int) -> Turnout | None:
    return Turnout.of(results, planned) if results else None


def _groups(cohort: Cohort, key: str) -> Groups:
    return groups_by(cohort, next(each.name for each in cohort.table.columns if each.key == key))


def _appended(
    sections: "tuple[ReportSection, ...]", last: "ReportSection"
) -> "tuple[ReportSection, ...]":
    return *sections, last


def _present(*checks: "Check | None") -> "list[Check]":
    return [check for check in checks if check is not None]
