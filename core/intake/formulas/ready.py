"""Ready-made formulas, written out for a cohort's own columns and units.

An entry is a formula on the catalogue's measurements, each in its first unit. Bedside scores are
written in `bedside`, since they may need codes and assumptions.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

from wardlight.core.clinical.catalogue import catalogue
from wardlight.core.clinical.headings import recognise
from wardlight.core.clinical.scores import SCORES, score_named
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.bedside import (
    NOTHING_SAID,
    ScoreChoices,
    allowed_scores,
    score_column,
)
from wardlight.core.intake.formulas.columns import Computed
from wardlight.core.intake.formulas.parsing import converted, written
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.table import Column, Table

_MOST_WAYS = 6
_MOST_TRIED = 1000


@dataclass(frozen=True)
class Ready:
    key: str
    title: str
    needs: str
    # Each way to work it out, best first: a formula, and the measurements that fill its {}.
    ways: tuple[tuple[str, tuple[str, ...]], ...]


READY = (
    Ready("bmi", "BMI", "weight and height", (("{} / ({} / 100) ** 2", ("weight", "height")),)),
    Ready(
        "map",
        "Mean arterial pressure",
        "systolic and diastolic pressure",
        (("({} + 2 * {}) / 3", ("systolic", "diastolic")),),
    ),
    Ready(
        "nlr",
        "Neutrophil-lymphocyte ratio",
        "neutrophils and lymphocytes, both as counts or both as shares",
        (
            ("{} / {}", ("neutrophils", "lymphocytes")),
            ("{} / {}", ("neutrophil_share", "lymphocyte_share")),
        ),
    ),
    Ready("age", "Age", "a date of birth and another date", (("years({}, {})", ("born", "seen")),)),
)


def formulas_for(ready: Ready, table: Table) -> list[str]:
    """Several, where several columns could serve or a unit is in doubt."""
    for template, needs in ready.ways:
        ways = list(islice(product(*(_holding(need, table) for need in needs)), _MOST_TRIED))
        # A highest pressure goes with a highest pulse, and one on day 3 with one on day 3.
        matched = [way for way in ways if len({_which(column) for column, _ in way}) == 1]
        if found := (matched or ways)[:_MOST_WAYS]:
            return [template.format(*(text for _, text in way)) for way in found]
    return []


def offers(table: Table) -> dict[str, DerivedColumn]:
    """Those that the table allows and lacks so far, by a label that tells them apart."""
    added, taken = (
        {c.formula for c in table.columns if isinstance(c, Computed)},
        {fold_name(c.name) for c in table.columns},
    )
    found = {}
    for ready in READY:
        name = f"{ready.title} (derived)" if fold_name(ready.title) in taken else ready.title
        formulas = formulas_for(ready, table)
        for formula in formulas if added.isdisjoint(formulas) else ():
            label = f"{ready.title}: {formula}" if len(formulas) > 1 else ready.title
            found[label] = DerivedColumn(name, formula)
    for score in allowed_scores(table):
        with suppress(WardlightError):  # it needs answers first
            column = score_column(score, table)
            found |= {} if column.formula in added else {score.title: column}
    return found


def parse_derived(table: Table, text: str, said: ScoreChoices = NOTHING_SAID) -> DerivedColumn:
    """Read NAME=FORMULA, or the name of a ready column or a bedside score."""
    name, sign, formula = text.partition("=")
    if not sign and (score := score_named(name)):
        return score_column(score, table, said)
    return DerivedColumn(name.strip(), formula if sign else ready_formula(name, table))


def ready_formula(key: str, table: Table) -> str:
    """The one formula that a ready column's name stands for in this table."""
    wanted = fold_name(key.replace("-", ""))
    for ready in READY:
        if wanted in (fold_name(name.replace("-", "")) for name in (ready.key, ready.title)):
            break
    else:
        keys = ", ".join([*(ready.key for ready in READY), *SCORES])
        raise WardlightError(f"Write {key!r} as NAME=FORMULA, or name a ready column: {keys}.")
    formulas = formulas_for(ready, table)
    if not formulas:
        raise WardlightError(
            f"{key} needs {ready.needs}, which {table.name} does not seem to hold. Write its "
            "formula, or say what the columns measure.",
            "formula",
            {"measure": None},
        )
    if len(formulas) > 1:
        raise WardlightError(
            f"{key} could be {'; or '.join(formulas)}. Write the one that you mean.",
            "formula",
            {"derive": None},
        )
    return formulas[0]


def _holding(need: str, table: Table) -> Iterator[tuple[Column, str]]:
    """Each column that measures it, and how a formula has that in the catalogue's first unit."""
    if need in ("born", "seen"):
        for column in table.columns:
            is_birth = any(map(words.names_birth, column.titles))
            is_late = any(map(words.hindsight_in, column.titles))
            if column.kind == "date" and (
                is_birth if need == "born" else not (is_birth or is_late)
            ):
                yield column, written(column.name)
        return
    measurement = catalogue()[need]
    for column in table.columns:
        if column.measure.name == need:
            units = [*filter(None, map(measurement.unit, column.measure.units))]
            for factor, offset in dict.fromkeys(u.into(measurement.units[0]) for u in units):
                yield column, converted(column.name, factor, offset)


def _which(column: Column) -> tuple[str, ...]:
    return next((each.which for each in recognise(column.name)), ())
