"""A later file, read and reduced exactly as the cohort was."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Feature
from wardlight.core.discreet import Discreet
from wardlight.core.intake.account import of_stays
from wardlight.core.intake.choices import ROW_ROLES, CohortChoices
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.deriving import derive_entries, derive_rows
from wardlight.core.intake.features import describe_feature, encode
from wardlight.core.intake.fixes import NO_FIXES, InputFixes
from wardlight.core.intake.follow_up import with_follow_up
from wardlight.core.intake.formulas.evaluating import needed_for, sources_of
from wardlight.core.intake.identity import NO_FACTS, FixedFacts
from wardlight.core.intake.labelling import identifiers_in, label_column
from wardlight.core.intake.moment import values_used
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.intake.patients import (
    GroupingRules,
    first_rows,
    has_repeats,
    varies_within,
)
from wardlight.core.intake.pipeline import Entries, Rows, prepare_rows
from wardlight.core.intake.population import at_risk
from wardlight.core.intake.rare import RARE, is_rare
from wardlight.core.intake.reading.remembered import ReadingSchema
from wardlight.core.intake.schema import read_like, reading_schema
from wardlight.core.intake.table import NO_OVERRIDES, Note, ReadOptions, Reason, Table
from wardlight.core.phrases import counted

_STEADY_COLUMNS_SOUGHT = 20
_WITHOUT = {
    "stay": "a readmission may be taken as part of an earlier stay",
    "time": "the rows are taken in the order of the file, with no time limit",
    "clock": "each day's rows are taken in the order of the file",
    "admission": "hours count from each patient's first row",
    "admission_clock": "hours count from the start of the day of admission",
}


@dataclass(frozen=True)
class CohortSchema:
    """All that a model file keeps of how its cohort was made. It holds no patient's values."""

    reading: ReadingSchema
    choices: CohortChoices  # resolved, so it names the patient and time columns
    features: tuple[Feature, ...]
    coding: OutcomeCoding
    filled_down: bool = False
    steady: tuple[str, ...] = ()  # predictors that never changed within a patient
    # Predictors whose rare categories, even together, had too few patients to speak for others.
    too_rare: tuple[str, ...] = ()
    facts: FixedFacts = NO_FACTS
    # The file's columns that derived predictors are made from, and those of a derived outcome.
    sources: tuple[Feature, ...] = ()
    outcome_sources: tuple[Feature, ...] = ()

    @cached_property
    def inputs(self) -> tuple[Feature, ...]:
        """The columns that a file or a form supplies, and from which the features are made."""
        added = {each.name for each in self.choices.derived}
        supplied = (each for each in (*self.features, *self.sources) if each.name not in added)
        return tuple({each.name: each for each in supplied}.values())

    @property
    def supplied_columns(self) -> tuple[Feature, ...]:
        """Those, and the inputs of a derived outcome."""
        return tuple({each.name: each for each in (*self.inputs, *self.outcome_sources)}.values())

    @cached_property
    def made_of(self) -> list[list[int]]:
        """For each feature, the places of its inputs."""
        places = {each.name: place for place, each in enumerate(self.inputs)}
        derived = self.choices.derived
        return [[places[name] for name in sources_of(derived, [f.name])] for f in self.features]

    def input_places(self, features: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(place for each in features for place in self.made_of[each]))

    def inputs_of(self, features: Iterable[int]) -> list[str]:
        return [self.inputs[place].name for place in self.input_places(features)]

    @property
    def outcome_inputs(self) -> list[str]:
        return sources_of(self.choices.derived, self.coding.outcome.columns)

    @property
    def reduces(self) -> bool:
        return self.choices.reduction not in (None, "rows")

    @property
    def is_timed(self) -> bool:
        """Whether the order of a patient's rows matters. A formula takes up earlier values."""
        return self.reduces or bool(self.sources)


@dataclass(frozen=True, eq=False)
class NewPatients(Discreet):
    """One entry per patient; or per row, if the cohort's rows were not reduced."""

    table: Table
    schema: CohortSchema
    entries: Entries
    X: Floats  # entries × the cohort's features
    unseen: Bools  # like X: a category that the model cannot name, so rare or missing in X
    unreadable: Bools  # like X: missing in X because a cell could not be read
    absent: tuple[str, ...]  # inputs that the file lacks, so missing in X throughout
    identifiers: pd.Series  # text, in the file's own spelling; "Row 3" where there is none
    identified_by: str  # their column, or ""
    notes: tuple[Note, ...]
    screened: Table  # in the cohort's units, with its impossible values listed as odd cells
    impossible: Bools  # like X: missing in X because the value cannot be a result
    unscreened: Floats  # X with those values still in it, where they may betray another unit
    not_at_risk: int = 0  # entries whose outcome is withheld, for a reason that the notes give
    _supplied: "NewPatients | None" = None

    @property
    def supplied(self) -> "NewPatients":
        """The same patients before any formula: X and its masks have a column for each input."""
        return self if self._supplied is None else self._supplied

    def __len__(self) -> int:
        return len(self.X)

    @property
    def values(self) -> pd.DataFrame:
        return self.entries.values

    @property
    def entry_of_row(self) -> Ints:
        return self.entries.entry_of_row

    @property
    def patients(self) -> Ints:
        return self.entries.patients

    @property
    def y(self) -> Floats | None:
        """NaN where blank or unknown to the cohort; None with no outcome column."""
        return self.entries.y

    @property
    def lacks(self) -> list[str]:
        """The outcome's columns that the file does not have."""
        return [name for name in self.schema.outcome_inputs if name not in self.table.values]

    @cached_property
    def first_rows(self) -> Ints:
        """Each entry's first row in the table, from 0."""
        return first_rows(self.entry_of_row)

    def sample(self) -> Dataset:
        """The entries whose outcome is known."""
        y = np.full(len(self), np.nan) if self.y is None else self.y
        schema = self.schema
        outcome, follow_up = schema.coding.outcome, self.entries.follow_up
        every = Dataset(self.X, y, self.patients, schema.features, outcome, follow_up)
        return every.take(~np.isnan(y))


def cohort_schema(cohort: Cohort) -> CohortSchema:
    choices, table = cohort.choices, cohort.table
    features, outcomes = cohort.sample.features, cohort.coding.outcome.columns
    sources = _sources(cohort, [feature.name for feature in features])
    outcome_sources = _sources(cohort, outcomes)
    names = sources_of(choices.derived, (feature.name for feature in features))
    roles = [*choices.row_columns, *sources_of(choices.derived, outcomes)]
    # These are read as they are written, so a later file may bring new values.
    labels = (name for name in choices.row_columns if name not in names)
    identifiers = [
        name
        for name in labels
        if name == choices.patient
        or (
            table.column(name).kind != "date"
            and (
                name not in (choices.time, choices.admission) or table.column(name).kind != "number"
            )
        )
    ]
    named = {feature.name: feature.levels for feature in (*outcome_sources, *sources, *features)}
    named[choices.outcome] = sum(
        cohort.coding.values, (*cohort.coding.events, *cohort.coding.others)
    )
    reading = reading_schema(table, list(dict.fromkeys(names + roles)), identifiers, named)
    steady: tuple[str, ...] = ()
    if choices.patient and choices.reduction != "rows":
        patients = cohort.grouping.patients
        repeats = len(patients) - patients.max() - 1
        steady = tuple(
            name
            for name in names[:_STEADY_COLUMNS_SOUGHT]
            if table.values[name].isna().sum() < repeats / 2
            and not varies_within(table.values[name], patients).any()
        )
    return CohortSchema(
        reading,
        replace(
            cohort.public_choices,
            competing=cohort.coding.competing,
            censored=cohort.coding.censored,
        ),
        cohort.sample.features,
        cohort.coding,
        cohort.grouping.filled_down,
        steady,
        too_rare_in(cohort.sample),
        cohort.grouping.facts,
        sources,
        outcome_sources,
    )


def _sources(cohort: Cohort, names: Iterable[str]) -> tuple[Feature, ...]:
    """The file's columns behind those of these that are derived."""
    derived, table = cohort.choices.derived, cohort.table
    described = {feature.name: feature for feature in cohort.sample.features}
    return tuple(
        described.get(name)
        or describe_feature(table, table.column(name), table.values[name], cohort.grouping.patients)
        for name in sources_of(derived, (each.name for each in needed_for(derived, names)))
    )


def too_rare_in(sample: Dataset) -> tuple[str, ...]:
    return tuple(
        feature.name
        for feature, codes in zip(sample.features, sample.X.T, strict=True)
        if RARE in feature.levels and is_rare(codes == feature.levels.index(RARE), sample.patients)
    )


def read_patients(
    data: bytes,
    name: str,
    schema: CohortSchema,
    mapping: Mapping[str, str] | None = None,
    options: ReadOptions = NO_OVERRIDES,
) -> NewPatients:
    """Read a triage or validation file. Nobody is left out: the cohort's filters do not apply."""
    return patients_in(read_like(data, name, schema.reading, dict(mapping or {}), options), schema)


def patients_in(table: Table, schema: CohortSchema, fixes: InputFixes = NO_FIXES) -> NewPatients:
    """The patients of a table whose columns already bear the cohort's names."""
    has, choices = table.values.columns, schema.choices
    in_force = _in_force(choices, has)
    patient, time = in_force.patient or "", in_force.time
    rules = GroupingRules(
        patient,
        expect_gaps=schema.filled_down or (schema.reduces and bool(time)),
        steady=[name for name in schema.steady if name in has],
        facts=schema.facts,
    )
    rows = prepare_rows(table, rules, schema.supplied_columns, fixes)
    rows = rows.timed(in_force) if schema.is_timed or schema.outcome_sources else rows
    if not (has_repeats(rows.timeline.stays) or in_force.admission):
        in_force = replace(in_force, reduction="rows")
    outcomes = schema.coding.outcome.columns if {*schema.outcome_inputs} <= {*has} else ()
    derived = needed_for(choices.derived, [*outcomes, *(each.name for each in schema.features)])
    sources, inputs = (*schema.outcome_sources, *schema.sources), schema.inputs
    whole = rows = derive_rows(rows, derived, choices.outcome, sources)
    y = schema.coding.of_rows(rows.screened) if outcomes else None
    unfit: dict[str, Bools] = {}
    if y is not None and in_force.reduction != "rows":
        rows, unfit = at_risk(rows, y, schema.coding.outcome, in_force)
    entries = with_follow_up(rows.reduce(in_force, schema.coding.outcome, y), rows, schema.coding)
    withheld = np.zeros(len(entries.values), dtype=bool)
    for marks in unfit.values():
        withheld[entries.entry_of_row[marks]] = True
    if entries.y is not None:
        entries = replace(entries, y=np.where(withheld, np.nan, entries.y))
    entries = derive_entries(whole, rows, entries, derived, outcomes, sources)
    X, unseen = entries.encode(inputs, schema.too_rare)
    label = patient or label_column(
        table, {*schema.outcome_inputs, *(each.name for each in inputs)}
    )
    filled_down = rows.grouping.filled_down and not schema.reduces
    supplied = NewPatients(
        table=rows.table,
        schema=schema,
        entries=entries,
        X=X,
        unseen=unseen,
        unreadable=entries.any_row(_marked(table, inputs, "unreadable")) & np.isnan(X),
        screened=rows.screened,
        impossible=entries.any_row(_marked(rows.screened, inputs, "impossible")) & np.isnan(X),
        unscreened=_unscreened(X, rows, entries, inputs),
        absent=tuple(each.name for each in schema.inputs if each.name not in has),
        identifiers=identifiers_in(table, label, rows.first_places(entries), filled_down),
        identified_by=label,
        notes=tuple(
            _notes(rows, entries, choices, unfit) if schema.reduces else _untimed(rows, schema)
        ),
        not_at_risk=int(withheld.sum()),
    )
    return _by_feature(supplied) if schema.sources else supplied


def _by_feature(supplied: NewPatients) -> NewPatients:
    """A derived feature bears the marks of its inputs."""
    schema = supplied.schema
    X, unseen = supplied.entries.encode(schema.features, schema.too_rare)

    def inherited(marks: Bools) -> Bools:
        return np.column_stack([marks[:, places].any(axis=1) for places in schema.made_of])

    return replace(
        supplied,
        X=X,
        unseen=unseen | inherited(supplied.unseen),
        unreadable=inherited(supplied.unreadable) & np.isnan(X),
        impossible=inherited(supplied.impossible) & np.isnan(X),
        unscreened=X,
        _supplied=supplied,
    )


def _in_force(cohort: CohortChoices, has: Collection[str]) -> CohortChoices:
    """The cohort's choices, as far as a later file has their columns."""
    roles: dict[str, Any] = {role: getattr(cohort, role) for role in ROW_ROLES}
    roles = {role: name if name in has else "" for role, name in roles.items()}
    if cohort.stay:  # without its column, a long gap still shows a readmission
        roles["stay"] = roles["stay"] or roles["time"]
    if not roles["time"]:
        roles["admission"] = ""
    return replace(cohort, **roles)


def _notes(
    rows: Rows, entries: Entries, cohort: CohortChoices, unfit: Iterable[str]
) -> Iterator[Note]:
    table, patient = rows.table, cohort.patient
    in_force = _in_force(cohort, table.values.columns)
    yield from rows.grouping.notes
    if patient and not in_force.patient:
        yield Note(patient, f"The file has no {patient}, so each row is taken as a patient.")
    yield from of_stays(rows, in_force)
    if entries.reduction == "rows":
        return
    for role, instead in _WITHOUT.items():
        name = getattr(cohort, role)
        is_said_below = role == "stay" and name in (cohort.time, cohort.admission)
        if name and name not in table.values and not is_said_below:
            yield Note(name, f"The file has no {name}, so {instead}.")
    noun = "stay" if has_repeats(entries.patients) else "patient"
    yield Note(
        patient,
        f"{counted(len(rows.values), 'row')} became {counted(len(entries.values), noun)}, "
        f"by each column's {values_used(in_force)}, as in the cohort.",
    )
    for reason in unfit:
        yield Note(cohort.outcome, f"{reason}; the cohort left such patients out.")


def _untimed(rows: Rows, schema: CohortSchema) -> Iterator[Note]:
    """With every row kept, a formula still takes up values from earlier ones."""
    time = schema.choices.time
    if schema.sources and time and time not in rows.table.values and has_repeats(rows.patients):
        yield Note(time, f"The file has no {time}, so formulas take its rows as earliest first.")


def _unscreened(X: Floats, rows: Rows, entries: Entries, features: tuple[Feature, ...]) -> Floats:
    if rows.screened is rows.converted:
        return X
    changed = {column.name for column in set(rows.screened.columns) - set(rows.converted.columns)}
    changed &= set(rows.values)
    places = [place for place, each in enumerate(features) if each.name in changed]
    own = [features[place] for place in places]
    values = rows.converted.values[[each.name for each in own]].take(rows.places)
    X = X.copy()
    if places:
        X[:, places] = encode(entries.reduce(values.reset_index(drop=True)), own)[0]
    return X


def _marked(table: Table, features: tuple[Feature, ...], reason: Reason) -> Bools:
    columns = {column.name: column for column in table.columns if column.odd_cells}
    mask = np.zeros((len(table.values), len(features)), dtype=bool)
    for place, feature in enumerate(features):
        if feature.name in columns:
            mask[:, place] = table.cells_that_are(reason, columns[feature.name])
    return mask
