"""Finding a value that all but implies the outcome, as "dead" does "dependent or dead".

Such a column is a part of the outcome or follows from it, yet may be weak over the whole cohort.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.intake.features import as_numbers
from wardlight.core.intake.values import is_number
from wardlight.core.phrases import quoted, spelled

_MOST_ROWS = 20_000
# A measurement's ceiling or floor often holds one outcome only, and is an honest finding.
_MOST_VALUES = 12
# If the value told nothing, so many of its holders would have had another outcome. Fewer will do
# where they make up a third of that outcome's patients, which a rare and grave sign does not.
_FEWEST_EXPECTED, _FEWEST_IF_A_THIRD = 25, 12
# The share of those who may really have had another.
_MOST_EXCEPTIONS = 0.09
# A good test does rule an event out, and the end of a graded scale is nearly always right.
_MOST_IF_HONEST_IS_LIKELY = 0.015


def implying_columns(
    columns: dict[str, pd.Series], y: Floats, patients: Ints, outcome: Outcome
) -> Iterator[tuple[str, str]]:
    """Each such column, with the reason to set it aside."""
    rows = slice(None, None, -(-len(y) // _MOST_ROWS))
    strata = outcome.type.strata(y)[rows].astype(np.intp)
    if strata.min() == strata.max():
        return
    people = pd.factorize(patients[rows])[0]
    shares = 1 / np.bincount(people)[people]
    for name, values in columns.items():
        numbers = values.to_numpy()[rows] if is_number(values) else as_numbers(values.iloc[rows])
        if (found := _implication(numbers, strata, shares, is_number(values))) is None:
            continue
        holders, stratum = found
        agree = holders & (strata == stratum)
        halves = outcome.type.halves(y).items()
        label = next((k for k, half in halves if np.array_equal(half[rows], strata == stratum)), "")
        label = outcome.levels[stratum] if outcome.levels else label
        agreeing, holding = (len(np.unique(people[each])) for each in (agree, holders))
        among = "" if rows.step == 1 else ", in a sample,"
        yield (
            name,
            f"It all but implies the outcome: of the {holding:,} patients{among} with "
            f"{_held(values.iloc[rows], holders)}, {'all' if agreeing == holding else agreeing} "
            f"had {quoted(label) if label else 'the same one'}. It is probably a part of the "
            "outcome, or recorded after it.",
        )


def _implication(
    numbers: Floats, strata: Ints, shares: Floats, is_ordered: bool
) -> tuple[Bools, int] | None:
    """The holders of one value, or of any but the commonest, and the stratum that they are in.

    Each row counts for its share of a patient, and a blank is a value like any other.
    """
    glance = numbers[:: len(numbers) // 32 + 1].view(np.int64).tolist()
    if len(set(glance)) > max(_MOST_VALUES, 0.8 * len(glance)):
        return None
    codes, values = pd.factorize(numbers, use_na_sentinel=False)
    width = strata.max() + 1
    counts = np.bincount(codes * width + strata, shares, len(values) * width).reshape(-1, width)
    total, commonest = counts.sum(axis=0), counts.sum(axis=1).argmax()
    singly = counts if len(values) <= _MOST_VALUES else counts[:0]
    groups = np.vstack([singly, total - counts[commonest]])
    sizes, usual = groups.sum(axis=1, keepdims=True), total / total.sum()
    expected = sizes * (1 - usual)
    is_graded = is_ordered and np.count_nonzero(~np.isnan(values)) > 2
    rules_out = (np.arange(width) == 0) | (usual > 2 / 3)
    # The gravest grade of a sign may well fill the rarest of many levels.
    is_a_third = (3 * groups >= total) & ~rules_out & (width == 2 or not is_graded)
    fewest = np.where(is_a_third, _FEWEST_IF_A_THIRD, _FEWEST_EXPECTED)
    allowed = expected * np.where(
        rules_out | is_graded, _MOST_IF_HONEST_IS_LIKELY, _MOST_EXCEPTIONS
    )
    found = (expected >= fewest) & (sizes - groups <= allowed)
    if not found.any():
        return None
    group, stratum = np.unravel_index(np.argmax((found * expected).round(6)), found.shape)
    return (codes == group if group < len(singly) else codes != commonest), int(stratum)


def _held(values: pd.Series, holders: Bools) -> str:
    """Only a value that many patients hold is named."""
    is_one = values[holders].nunique(dropna=False) == 1
    value = values[holders if is_one else ~holders].iloc[0]
    text = "a blank" if pd.isna(value) else quoted(spelled(value))
    return text if is_one else f"anything but {text}"
