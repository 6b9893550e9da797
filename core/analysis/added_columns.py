"""Adding, changing and removing a derived column among the choices."""

from dataclasses import replace

from wardlight.core.analysis.choices import Choices
from wardlight.core.intake.choices import DerivedColumn, renamed
from wardlight.core.intake.formulas.evaluating import made_from


def among(derived: tuple[DerivedColumn, ...], column: DerivedColumn) -> tuple[DerivedColumn, ...]:
    """In place of any by that name, or else last."""
    return tuple(({each.name: each for each in derived} | {column.name: column}).values())


def with_columns(choices: Choices, derived: tuple[DerivedColumn, ...], changed: str) -> Choices:
    """What was confirmed of the old formula says nothing of the new one."""
    stale = made_from(derived, changed)
    confirmed = tuple(name for name in choices.confirmed if name not in stale)
    return replace(choices, cohort=replace(choices.cohort, derived=derived), confirmed=confirmed)


def without_column(choices: Choices, name: str) -> Choices:
    """Without those made from it either, or any choice that names one of them."""
    gone = made_from(choices.cohort.derived, name)

    def kept(column: str) -> str | None:
        return None if column in gone else column

    cohort, asked = choices.cohort, choices.asked_before
    cohort = replace(cohort, derived=tuple(c for c in cohort.derived if c.name not in gone))
    if cohort.outcome in gone:
        cohort = cohort.predicting("")
    return replace(
        choices,
        cohort=renamed(cohort, kept),
        asked_before={name: renamed(each, kept) for name, each in asked.items() if kept(name)},
        confirmed=tuple(filter(kept, choices.confirmed)),
        rivals=tuple(filter(kept, choices.rivals)),
        rival_uses={name: use for name, use in choices.rival_uses.items() if kept(name)},
    )
