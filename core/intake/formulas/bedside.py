"""A bedside score's formula, written for one table's columns, units and codes.

Nothing is guessed that could change a score: what the table leaves open is a question.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from wardlight.core.clinical.catalogue import catalogue
from wardlight.core.clinical.fitting import STRICT, fitting_units, sample_of
from wardlight.core.clinical.headings import Recognised, recognise
from wardlight.core.clinical.items import NORMAL, SPELLINGS, Item, meanings_of
from wardlight.core.clinical.scores import SCORES, Score
from wardlight.core.clinical.units import Unit
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import DerivedColumn, find_column
from wardlight.core.intake.formulas.parsing import converted, written
from wardlight.core.intake.formulas.scoring import ScoreFormula
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.table import Column, Table
from wardlight.core.intake.values import number_in, value_key, values_of
from wardlight.core.phrases import listed, some

UNKNOWN = "unknown"
MOST_CODES = 20
# With fewer results, their median does not show the unit: a urea of 40 may be either.
_FEWEST_TO_TELL_UNIT = 100


@dataclass(frozen=True)
class ScoreChoices(Discreet):
    """What the user says, where a table does not. Items go by their measurements' names."""

    assumed: Mapping[str, str] = field(default_factory=dict)  # for blanks too; or UNKNOWN
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # column, value, meaning
    columns: Mapping[str, str] = field(default_factory=dict)  # by item; "" for none
    units: Mapping[str, str] = field(default_factory=dict)  # by column


NOTHING_SAID = ScoreChoices()


@dataclass(frozen=True, eq=False)
class Supply(Discreet):
    """A column that supplies an item."""

    table: Table
    column: Column
    measurement: str

    @property
    def is_declared(self) -> bool:
        return bool(self.table.options.of_column(self.column.key).measure)

    def units(self, said: str = "") -> list[Unit]:
        """Those that it could be in, or the one of them that the user `said`."""
        units = self._possible_units()
        return [unit for unit in units if unit.name == said] or units

    def _possible_units(self) -> list[Unit]:
        column, known = self.column, catalogue()[self.measurement]
        if not known.units or column.kind != "number":
            return []
        stated = [each.unit for each in recognise(column.name) if each.measurement is known]
        if unit := known.unit(column.unit) if column.unit else next(filter(None, stated), None):
            return [unit]
        values = sample_of(self.table.values[column.name].to_numpy())
        own = column.measure.units if column.measure.name == known.name else ()
        units = list(filter(None, map(known.unit, own)))
        if not len(values):
            return [known.units[0]]
        if units and len(values) >= _FEWEST_TO_TELL_UNIT:
            return units
        middle = np.median(values[values != 0]) if values.any() else 0
        spans = {u: known.in_unit(known.possible, u) for u in (*units, *known.units)}
        return [unit for unit, (low, high) in spans.items() if low <= middle <= high]

    def unclear_values(self) -> list[str]:
        """Those whose meaning only the user knows. Beside a 2, a 1 need not mean yes."""
        if (spellings := SPELLINGS.get(self.measurement)) is None:
            return []
        held = list(values_of(self.table.values[self.column.name]))
        unclear = [value for value in held if value_key(value) not in (*spellings, UNKNOWN)]
        is_coded = any(number_in(value) is not None for value in unclear)
        return [v for v in held if v in unclear or (is_coded and number_in(v) is not None)]


def supplies(item: Item, table: Table) -> list[Supply]:
    """The columns that hold it in the best way that any does. One that the user named wins."""
    found = [
        Supply(table, column, name)
        for name in item.ways
        for column in table.columns
        if _measures(table, column, name)
    ]
    found = [each for each in found if each.is_declared] or found
    return [each for each in found if each.measurement == found[0].measurement]


def _measures(table: Table, column: Column, name: str) -> bool:
    is_declared = bool(table.options.of_column(column.key).measure)
    if name == "comorbidities" and not is_declared and column.measure.name == name:
        # Under that heading, 0 and 1 may only say whether there are any.
        return column.kind == "number" and table.values[column.name].max() > 1
    if column.measure.name or is_declared:
        return column.measure.name == name
    heading = next((each for each in _named(column) if each.measurement.name == name), None)
    if heading is None or len(table.values) >= _FEWEST_TO_TELL_UNIT:
        return False
    # A few patients may be unlike any cohort, so on a short list a plain heading is enough.
    if not heading.ambiguous:
        return column.missing == len(table.values) or bool(Supply(table, column, name).units())
    # They may also have too few different values to be sure of "RR", which must then be usual.
    return column.kind == "number" and bool(
        fitting_units(heading.measurement, table.values[column.name].to_numpy(), STRICT)
    )


def _named(column: Column) -> Iterator[Recognised]:
    return (each for title in column.titles for each in recognise(title))


def supply_of(item: Item, table: Table, choices: ScoreChoices) -> Supply | None:
    """The one that the user chose, or else the only one."""
    if (chosen := choices.columns.get(item.name)) is not None:
        column = table.column(chosen) if chosen in table.values else None
        if column is None:
            return None
        named = (column.measure.name, *(each.measurement.name for each in _named(column)))
        coded = next((name for name in item.ways if name in SPELLINGS), item.name)
        if "gcs" in item.ways and column.kind == "number" and table.values[chosen].max() == 15:
            coded = "gcs"
        return Supply(table, column, next((n for n in named if n in item.ways), coded))
    found = supplies(item, table)
    if len(found) > 1:
        names, measured = [each.column.name for each in found], found[0].measurement
        raise WardlightError(
            f"{listed(names)} could each give {item.label.lower()}. Say which one to use.",
            "score",
            {"measure": f"{names[0]}={measured}"},
        )
    return found[0] if found else None


def score_column(
    score: Score, table: Table, choices: ScoreChoices = NOTHING_SAID, whole: bool = True
) -> DerivedColumn:
    """Unless it must be `whole`, an item may be unknown for everyone."""
    codes = {find_column(table, column): pairs for column, pairs in choices.codes.items()}
    choices = ScoreChoices(choices.assumed, codes, choices.columns, choices.units)
    terms = [_term(item, table, choices) for item in score.items]
    if lacking := [
        item
        for item, term in zip(score.items, terms, strict=True)
        if term is None or (whole and term == '""')
    ]:
        raise _absence(score, lacking, table, whole)
    formula = f"{score.function}({', '.join(filter(None, terms))})"
    about = ScoreFormula.of(formula)
    assert about is not None
    if not any(term.columns for term in about.terms):
        raise WardlightError(f"{table.name} gives none of the items of {score.title}.", "score")
    is_taken = fold_name(about.title) in (fold_name(column.name) for column in table.columns)
    return DerivedColumn(f"{about.title} (derived)" if is_taken else about.title, formula)


def lacking_items(score: Score, table: Table) -> list[Item]:
    return [item for item in score.items if not (item.default or supplies(item, table))]


def allowed_scores(table: Table) -> list[Score]:
    """Those whose every measured item the table has. A code or an assumption may do the rest."""
    return [s for s in SCORES.values() if all(item.usual for item in lacking_items(s, table))]


def _term(item: Item, table: Table, choices: ScoreChoices) -> str | None:
    supply = supply_of(item, table, choices)
    name = supply.measurement if supply else item.name
    if supply is None:
        name = next((way for way in item.ways if way in choices.assumed), name)
    assumed = _assumed(item, name, choices) or ("" if supply else item.default)
    if supply is None:
        if not assumed or assumed == UNKNOWN:
            return '""' if assumed else None
        term = _constant(name, assumed)
        if item.name not in choices.columns:  # or else the user set those columns aside
            term = _unless_recorded(term, item, table)
    else:
        term = _coded(supply, choices) if name in SPELLINGS else _in_first_unit(supply, choices)
        if assumed and assumed != UNKNOWN:
            _refuse_to_replace(supply.column)
            value = _constant(name, assumed)
            if name in SPELLINGS and supply.column.kind == "number" and '"' not in term:
                value = str(meanings_of(name).index(_meaning(name, assumed)))
            value = _unless_recorded(value, item, table, name)
            term = f"if(missing({written(supply.column.name)}), {value}, {term})"
    term = item.ways[name].format(term)
    # An alert patient may be confused, which plain AVPU cannot show.
    if item.counts_confusion and name == "avpu":
        for confusion in supplies(Item("confusion"), table):
            term = f"{term} or confused({_coded(confusion, choices)})"
    # Nor does "not confused" clear a patient who is too drowsy to be asked.
    if supply and name == "confusion" and (alertness := supplies(Item("avpu"), table)):
        term = f"confused({term})"
        for avpu in alertness:
            is_known = f"not missing({written(avpu.column.name)})"
            term = f"{term} or ({is_known} and not_alert({_coded(avpu, choices)}))"
    return term


def _assumed(item: Item, name: str, choices: ScoreChoices) -> str:
    """As the measurement `name` has it: to assume room air is to assume an FiO₂ of 21."""
    said = choices.assumed
    is_normal = any(said[way] == NORMAL.get(way) for way in item.ways if way in said)
    return said.get(name) or (NORMAL[name] if is_normal else "")


def _unless_recorded(value: str, item: Item, table: Table, own: str = "") -> str:
    """Nothing is assumed against another way of recording the item, even one that is unclear."""
    others = {*item.ways, *["gcs"] * (item.name == "avpu")} - {own}
    for column in table.columns:
        is_declared = table.options.of_column(column.key).measure
        headed = (e.measurement.name for e in _named(column) if not (e.ambiguous or is_declared))
        if others & {column.measure.name, *headed}:
            name, otherwise = written(column.name), '""'
            if column.measure.name in ("gcs", "oxygen_flow"):
                otherwise = f'if({name} = {NORMAL[column.measure.name]}, {value}, "")'
            value = f"if(missing({name}), {value}, {otherwise})"
    return value


def _refuse_to_replace(column: Column) -> None:
    """A GCS of "10T" reads as missing, but is no blank for an assumption to fill."""
    if texts := [cell.text for cell in column.odd_cells if cell.reason == "unreadable"]:
        raise WardlightError(
            f"{column.name} holds {some(texts)}, which the assumption would replace. Correct "
            "or clear those cells, or assume nothing.",
            "score",
        )


def _constant(measurement: str, text: str) -> str:
    if measurement in SPELLINGS:
        return f'"{_meaning(measurement, text)}"'
    low, high = (1, 2) if measurement == "spo2_scale" else catalogue()[measurement].possible
    if (number := number_in(text)) is None or not max(low, 0) <= number <= high:
        raise WardlightError(f"{text!r} is not a possible value of {measurement}.", "score")
    return value_key(text)


def _meaning(measurement: str, text: str) -> str:
    if meaning := SPELLINGS[measurement].get(value_key(text)):
        return meaning
    meanings = ", ".join(meanings_of(measurement))
    raise WardlightError(f"{measurement} is one of {meanings} or {UNKNOWN}, not {text!r}.", "score")


def _in_first_unit(supply: Supply, choices: ScoreChoices) -> str:
    name, known = supply.column.name, catalogue()[supply.measurement]
    if supply.column.missing == len(supply.table.values):
        return written(name)
    units = supply.units(choices.units.get(name, ""))
    if supply.column.kind != "number" or (known.units and not units):
        raise WardlightError(f"The values of {name} cannot be {known.label.lower()}.", "score")
    if len(units) > 1:
        raise WardlightError(
            f"{name} could be in {' or '.join(unit.name for unit in units)}, which would change "
            "the score. Say which.",
            "score",
            {"measure": f"{name}={known.name}:UNIT"},
        )
    return converted(name, *units[0].into(known.units[0])) if units else written(name)


def _coded(supply: Supply, choices: ScoreChoices) -> str:
    column, measurement, name = supply.column, supply.measurement, written(supply.column.name)
    said = {value_key(v): meaning for v, meaning in choices.codes.get(column.name, {}).items()}
    unclear = supply.unclear_values()
    if len(unclear) > MOST_CODES:
        label = catalogue()[measurement].label.lower()
        raise WardlightError(
            f"{column.name} has too many different values to be {label}. Say what it measures.",
            "score",
            {"measure": f"{column.name}=NAME"},
        )
    if open_ := [value for value in unclear if value_key(value) not in said]:
        raise WardlightError(
            f"{column.name} holds {some(open_)}. Say what each means: "
            f"{', '.join(meanings_of(measurement))} or {UNKNOWN}.",
            "score",
            {"code": f"{column.name}={','.join(f'{value}:MEANING' for value in open_)}"},
        )
    held = list(values_of(supply.table.values[column.name]))
    if held and not any(value_key(value) in said for value in held):
        return name
    if column.kind == "number":
        # A code that nobody has yet may turn up in a later file.
        meant = {v: v for v in held} | {v: m for v, m in said.items() if number_in(v) is not None}
        tests, term = {f"{name} = {v}": m for v, m in meant.items() if m != UNKNOWN}, '""'
    else:
        meant = {v: said[value_key(v)] for v in held if value_key(v) in said}
        # A word that means nothing to the score is missing as it stands.
        meant = {v: m for v, m in meant.items() if m != UNKNOWN or v not in unclear}
        tests, term = {f"{name} = {_as_text(v)}": m for v, m in meant.items()}, name
    for test, meaning in reversed(tests.items()):
        text = "" if meaning == UNKNOWN else _meaning(measurement, meaning)
        term = f'if({test}, "{text}", {term})'
    return term


def _as_text(value: str) -> str:
    return f"'{value}'" if '"' in value else f'"{value}"'


def _absence(score: Score, lacking: list[Item], table: Table, whole: bool) -> WardlightError:
    measures = [
        next(
            (
                f"{column.name}={each.measurement.name}"
                for column in table.columns
                for each in _named(column)
                if each.measurement.name in item.ways
            ),
            f"COLUMN={item.name}",
        )
        for item in lacking
    ]
    # Only room air is suggested, since a chart often leaves it unsaid.
    assume = [
        "oxygen=air" if item.name == "oxygen" else f"{item.name}={UNKNOWN}"
        for item in lacking
        if item.name == "oxygen" or not whole
    ]
    ways = ", or what to assume" if assume else ""
    ranges = "" if whole else f" Assuming “{UNKNOWN}” gives each patient a range."
    return WardlightError(
        f"{score.title} needs {listed((item.label.lower() for item in lacking), 9)}, which "
        f"{table.name} does not seem to hold.{ranges} Say which column it is{ways}.",
        "score",
        {"measure": measures} | ({"assume": assume} if assume else {}),
    )
