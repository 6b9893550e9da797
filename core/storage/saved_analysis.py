"""A saved analysis, and opening it beside its own data or a newer extract."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from wardlight import __version__
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices
from wardlight.core.analysis.source import Files, OpenedModel, Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import find_column, renamed
from wardlight.core.intake.formulas.evaluating import sources_of
from wardlight.core.phrases import counted, listed, some
from wardlight.core.storage import analysis_schema as stored
from wardlight.core.storage import model_file, withheld
from wardlight.core.storage.recognising import digest, rejoined

_ABSENT = {
    "external": "The analysis was validated on {}. That file is not here, so this is left out.",
    "triage": "The analysis ranked the patients of {}. That file is not here, so this is left out.",
    "model": "The analysis ranked patients by the saved model {}. That file is not here, so its "
    "own model ranks them, without the bands and corrections that you set for the saved one.",
}


class WithheldError(WardlightError):
    """A choice names a value that only the original file can give back."""


@dataclass(frozen=True)
class Reopened:
    analysis: Analysis
    notes: tuple[str, ...]  # all that is not as it was saved, to be shown before any figure


@dataclass(frozen=True, repr=False)
class SavedAnalysis:
    content: stored.Content
    choices: Choices  # with stand-ins for what is withheld

    @property
    def cohort_file(self) -> stored.File:
        return self.content.files["cohort"]

    def knows(self, source: Source) -> bool:
        """Whether this is one of its files, unchanged, under whatever name."""
        return digest(source) in {file.digest for file in self.content.files.values()}

    def lacking(self, sources: Sequence[Source]) -> list[stored.File]:
        """Its files of patients that are neither inside it nor among these."""
        known = {"model", *self._own_files(sources)}
        return [file for role, file in self.content.files.items() if role not in known]

    def beside(self, sources: Sequence[Source] = (), without_withheld: bool = False) -> Reopened:
        """Its own files are known by their bytes. One other is a newer extract of the cohort.

        A file that bears the name of its other cohort, or of its ward's file, replaces that.
        """
        sources = rejoined(self.content.files, sources)
        own, name = self._own_files(sources), self.cohort_file.name
        unknown = [source for source in sources if not self.knows(source)]
        updated = {
            role: source
            for role in withheld.LATER_ROLES
            for source in unknown
            if (file := self.content.files.get(role)) and source.name == file.name != name
        }
        newer = [source for source in unknown if source not in updated.values()]
        if len(newer) > 1:
            raise WardlightError(
                f"Only one file can take the place of {name}, but the analysis knows none of "
                f"these: {some([source.name for source in newer])}."
            )
        if not newer and "cohort" not in own:
            raise WardlightError(
                f"The analysis holds no patients. Open it beside {name}, or a newer extract of it."
            )
        analysis = self._with_files(own, own.get("cohort") or newer[0])
        analysis, lost = withheld.restoring(analysis, self.content.withheld, "cohort" in own)
        notes = []
        if lost:
            what = f"A choice about {some(lost)} named a value that could point to a patient"
            if "cohort" not in own and not without_withheld:
                raise WithheldError(
                    f"{what}, so the analysis file does not hold it. Without it the figures would "
                    f"be about other patients. To get it back, give the original {name} too."
                )
            notes.append(f"{what}. It is not applied: set it again before you use any figure.")
        if newer:
            analysis = replace(analysis, files=replace(analysis.files, cohort=newer[0]))
            notes.append(
                f"{newer[0].name} is not the file that the analysis was saved with. It is taken "
                f"as the cohort in place of {name}, and every figure is worked out afresh."
            )
        for role, source in updated.items():
            analysis = analysis.with_later(role, source)
            notes.append(
                f"{source.name} has changed since the analysis was saved. Correct its units and "
                "codes again if you did before."
            )
        if self.content.release != __version__:
            notes.append(f"Wardlight {self.content.release} saved it, so its figures may differ.")
        if self.content.cohort:
            analysis, changes = _asking_the_same(analysis, self.content.cohort)
            notes += changes
        notes += [
            _ABSENT[role].format(file.name)
            for role, file in self.content.files.items()
            if role in _ABSENT and role not in own and role not in updated
        ]
        return Reopened(analysis, tuple(dict.fromkeys(notes)))

    def _own_files(self, sources: Sequence[Source]) -> dict[str, Source]:
        given = {digest(source): source for source in sources}
        own: dict[str, Source] = {}
        for role, file in self.content.files.items():
            if source := given.get(file.digest):
                own[role] = replace(source, title=file.title, example=file.example)
            elif file.content is not None:
                own[role] = Source(file.name, file.content, file.title, file.example)
        return own

    def _with_files(self, own: Mapping[str, Source], cohort: Source) -> Analysis:
        """What was decided about a later file holds only for that file, beside its model."""
        model = own.get("model")
        opened = OpenedModel(model_file.from_bytes(model.content), model.name) if model else None
        files = Files(cohort, own.get("external"), own.get("triage"), opened)
        analysis = Analysis(files, self.choices)
        if "model" in self.content.files and not opened:
            analysis = analysis.with_later("triage", files.triage)
        for role in withheld.LATER_ROLES:
            if role not in own:
                analysis = analysis.with_later(role, None)
        return analysis


def outline(analysis: Analysis) -> stored.Cohort:
    cohort, grouped_by = analysis.cohort, {check.column for check in analysis.work.checks}
    groups = [name for name, key in analysis.file_names.items() if key in grouped_by]
    return stored.Cohort(
        cohort.flow.patients,
        cohort.flow.events,
        tuple(feature.name for feature in cohort.sample.features),
        (*analysis.rival_names, *groups),
        analysis.outcome_id,
        analysis.folds_id,
    )


def _asking_the_same(analysis: Analysis, before: stored.Cohort) -> tuple[Analysis, list[str]]:
    """With the predictors and the work of `before`, and notes on what differs from it."""
    analysis = _with_its_columns(analysis, (*before.predictors, *before.also_used))
    predictors = [find_column(analysis.table, name) for name in before.predictors]
    if analysis.problem:
        # The file raises a question of its own. No other column may join once that is answered.
        return _predicting_from(analysis, predictors), []
    notes, cohort = [], analysis.cohort
    used, saved = {feature.name for feature in cohort.sample.features}, set(predictors)
    notes += [
        f"{name} was a predictor, but is set aside in this file. {cohort.set_aside[name]}"
        for name in predictors
        if name in cohort.set_aside
    ]
    if joined := sorted(used - saved):
        analysis = _predicting_from(analysis, sorted(used & saved) or predictors)
        notes.append(f"It leaves out {listed(joined)}, which the saved analysis did not use.")
    now = outline(analysis)
    if _size(now) != _size(before):
        notes.insert(0, f"It has {_size(now)}, where the saved analysis had {_size(before)}.")
    return analysis.inheriting(before.outcome_id, before.folds_id), notes


def _predicting_from(analysis: Analysis, names: Sequence[str]) -> Analysis:
    return analysis.with_(cohort=replace(analysis.choices.cohort, only=tuple(names), include=()))


def _with_its_columns(analysis: Analysis, used: Sequence[str]) -> Analysis:
    """Refuses a file that lacks a column in use. One that was only left out may be absent."""
    cohort, table = analysis.choices.cohort, analysis.table

    def if_present(column: str) -> str | None:
        """Its name in this file, which may differ in case or spacing."""
        try:
            return find_column(table, column)
        except WardlightError:
            return None

    roles = (cohort.outcome, *cohort.row_columns, *(each.column for each in cohort.filters))
    needed = sources_of(cohort.derived, (*roles, *used, *(each.name for each in cohort.derived)))
    if absent := [name for name in needed if name and not if_present(name)]:
        raise WardlightError(
            f"{table.name} lacks {counted(len(absent), 'column')} that the analysis uses: "
            f"{some(absent)}. Export it with the same columns, under the same names."
        )
    return analysis.with_(
        cohort=renamed(cohort, if_present),
        confirmed=tuple(if_present(name) or name for name in analysis.choices.confirmed),
        rivals=tuple(if_present(name) or name for name in analysis.choices.rivals),
        rival_uses={if_present(n) or n: use for n, use in analysis.choices.rival_uses.items()},
    )


def _size(cohort: stored.Cohort) -> str:
    events = "" if cohort.events is None else f" and {counted(cohort.events, 'event')}"
    return counted(cohort.patients, "patient") + events
