"""An outcome of several levels or classes: which values make each, and what they are called."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices, Filter
from wardlight.core.intake.table import Answer, Table
from wardlight.core.intake.values import as_in_column, equals_any, value_key, values_of
from wardlight.core.phrases import counted, listed, quoted

MOST_LEVELS = 20
Groups = tuple[tuple[str, ...], ...]


def known_values(table: Table, kept: Bools, name: str) -> list[str]:
    """Those of the outcome, less any that say that it is not known."""
    codes = (code for code in table.column(name).likely_codes if code != "0")
    unknown = words.UNKNOWN.union(codes)
    return [text for text in values_of(table.values[name][kept]) if value_key(text) not in unknown]


def as_written(values: pd.Series, text: str) -> str:
    """The column's own spelling of a value that the user names."""
    found = list(values_of(values[equals_any(values, [as_in_column(values, text)])]))
    if not found:
        held = listed(values_of(values), 12)
        raise WardlightError(f"No row has {values.name} {text!r}. It holds {held}.")
    return found[0]


def group_levels(values: pd.Series, order: Sequence[str], merged: Groups) -> Groups:
    """The values of each level. One that was merged stands where its first value does."""
    group_of = {value: {value} for value in order}
    for named in merged:
        # A filter may since have left one of them out.
        present = [value for value in order if value_key(value) in map(value_key, named)]
        joined = set().union(*(group_of[value] for value in present))
        group_of |= dict.fromkeys(joined, joined)
    groups = tuple(dict.fromkeys(tuple(v for v in order if v in group_of[x]) for x in order))
    if not 2 <= len(groups) <= MOST_LEVELS:
        raise WardlightError(
            f"{values.name} would have {counted(len(groups), 'level')}, and an outcome can have "
            f"from 2 to {MOST_LEVELS}."
        )
    return groups


def labels_of(groups: Groups) -> tuple[str, ...]:
    return tuple(" or ".join(group) for group in groups)


def relabelled(outcome: Outcome, groups: Groups) -> Outcome:
    names = dict(zip(outcome.levels, labels_of(groups), strict=True))
    return replace(
        outcome, levels=(*names.values(),), urgent=(*(names[x] for x in outcome.urgent),)
    )


def code_levels(values: pd.Series, groups: Groups) -> Floats:
    """Each row's level, from 0. NaN for a blank, or a value that the cohort did not have."""
    y = np.full(len(values), np.nan)
    for level, group in enumerate(groups):
        y[equals_any(values, group)] = level
    return y


def rare_level_question(
    choices: CohortChoices,
    groups: Groups,
    level: int,
    patients: int,
    partners: Sequence[int],
    why: str,
) -> ChoiceNeededError:
    """It offers to merge the level with each of its `partners`, or to leave its rows out."""
    name, labels = choices.outcome, labels_of(groups)
    answers: list[Answer[dict[str, Any]]] = []
    for partner in partners:
        group = (*groups[min(level, partner)], *groups[max(level, partner)])
        label, merged = f"merging it with {quoted(labels[partner])}", (*choices.merged, group)
        answers.append(Answer(label, {"merge": ["+".join(group)]}, {"merged": merged}))
    filters = [Filter(name, "!=", value) for value in groups[level]]
    changes = {"filters": (*choices.filters, *filters)}
    answers.append(Answer("leaving it out", {"filter": list(map(str, filters))}, changes))
    return ChoiceNeededError(
        f"{name} is {quoted(labels[level])} in {counted(patients, 'patient')}, too few {why}.",
        "rare_level",
        tuple(answers),
    )


def parse_merge(values: pd.Series, text: str) -> tuple[str, ...]:
    """Read A+B. A value may hold a plus too, as HER2+ does, so the longest that fits is taken."""
    parts, found = text.split("+"), []
    while parts:
        fitting = (
            end
            for end in range(len(parts), 0, -1)
            if equals_any(values, ["+".join(parts[:end])]).any()
        )
        end = next(fitting, 1)
        found.append(as_written(values, "+".join(parts[:end])))
        parts = parts[end:]
    if len(set(found)) < 2:
        raise WardlightError(f"To merge, join two or more values with +, not {text!r}.")
    return tuple(found)
