"""Inputs that have moved or gone missing: the latest patients against the first, and the cohort."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import stats

from wardlight.core.arrays import Bools
from wardlight.core.intake.values import number_in
from wardlight.core.triage.routine.past_list import USED, PastList, numbers_in
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.saved.summary import SHARES

FEWEST = 20  # patients on each side
_LATEST_DAYS = 28
_LEVEL = 0.05 / 12  # for a year of monthly checks; shared out among the comparisons
_LEAST_SHIFT = 0.15  # in a share, or in the chance that a later value exceeds an earlier one
_QUARTILES = np.searchsorted(SHARES, [0.25, 0.5, 0.75])


@dataclass(frozen=True)
class Drift:
    input: str
    change: str
    before: str
    latest: str


def first_inputs(
    lists: Sequence[PastList], patients: pd.DataFrame, saved: SavedModel | None
) -> pd.DataFrame:
    """What the model saw of each patient, by input. Text stays text, and a gap is NaN."""
    shared = [h for h in lists[-1].cells if h.startswith(USED) and all(h in x.cells for x in lists)]
    categories = {each.name for each in saved.schema.inputs if each.levels} if saved else set()
    if saved:
        shared = [h for h in shared if h[len(USED) :] in {x.name for x in saved.schema.inputs}]
    starts = np.cumsum([0, *map(len, lists)])
    lines = starts[patients["list"].to_numpy()] + patients["line"].to_numpy()
    columns = {}
    for heading in shared:
        cells = pa.concat_arrays([each.cells[heading] for each in lists]).take(lines)
        texts, name = cells.to_pandas(), heading[len(USED) :]
        some = (each.replace(",", ".") for each in texts.unique()[:50] if each)
        is_text = name in categories or any(number_in(each) is None for each in some)
        columns[name] = (
            texts.where(texts != "") if is_text else numbers_in(cells, heading, "a list")
        )
    return pd.DataFrame(columns, pd.RangeIndex(len(lines)))


def find_drift(
    inputs: pd.DataFrame, patients: pd.DataFrame, saved: SavedModel | None
) -> tuple[Drift, ...] | None:
    """None if the lists cannot tell."""
    if inputs.empty or len(inputs) < FEWEST:
        return None
    place, day = patients["list"].to_numpy(), patients["day"].to_numpy()
    early = place <= place[len(place) // 2 - 1]
    latest = ~early & ((day > day.max() - _LATEST_DAYS) | (place >= place[-FEWEST]))
    if min(early.sum(), latest.sum()) < FEWEST:
        early, latest = np.zeros_like(early), np.ones_like(early)
    level, found = _LEVEL / (3 * inputs.shape[1]), []
    for name in map(str, inputs.columns):
        then, now = inputs[name][early], inputs[name][latest]
        changes = [*_gaps(then, now, level), *_moves(then.dropna(), now.dropna(), level)]
        if saved and not changes and now.count() >= FEWEST:
            changes += _from_cohort(saved, name, now.dropna(), level)
        found += [Drift(name, *each) for each in changes]
    return tuple(found) if found or saved or early.any() else None


Change = Iterator[tuple[str, str, str]]


def _gaps(then: pd.Series, now: pd.Series, level: float) -> Change:
    was, gaps = then.isna().to_numpy(), now.isna().to_numpy()
    if gaps.mean() > 0.9 or (_differ(was, gaps, level) and gaps.mean() > was.mean()):
        yield "Missing", f"{was.mean():.0%} at first" if len(was) else "–", f"{gaps.mean():.0%}"


def _moves(then: pd.Series, now: pd.Series, level: float) -> Change:
    if min(len(then), len(now)) < FEWEST / 2:
        return
    if now.dtype.kind == "f":
        test = stats.mannwhitneyu(now, then, method="asymptotic")
        shift = test.statistic / len(now) / len(then) - 0.5
        if abs(shift) >= _LEAST_SHIFT and test.pvalue < level:
            way = "Higher" if shift > 0 else "Lower"
            yield f"{way} (median)", f"{then.median():.4g} at first", f"{now.median():.4g}"
        return
    shifts = now.value_counts(normalize=True).sub(then.value_counts(normalize=True), fill_value=0)
    most = shifts.idxmax()
    was, has = (then == most).to_numpy(), (now == most).to_numpy()
    if _differ(was, has, level / len(shifts)):
        yield f"More often {most}", f"{was.mean():.0%} at first", f"{has.mean():.0%}"


def _from_cohort(saved: SavedModel, name: str, now: pd.Series, level: float) -> Change:
    place = [each.name for each in saved.schema.inputs].index(name)
    summary, levels = saved.input_summary, saved.schema.inputs[place].levels
    if levels:
        usual = int(summary.typical[place])
        was, count = summary.level_shares[place][usual], int((now == levels[usual]).sum())
        is_far = abs(count / len(now) - was) >= 0.25
        if is_far and stats.binomtest(count, len(now), was).pvalue < level:
            yield (
                f"Share with {levels[usual]}",
                f"{was:.0%} in the cohort",
                f"{count / len(now):.0%}",
            )
        return
    low, median, high = summary.quantiles[place, _QUARTILES]
    for way, count in (("Higher", int((now > high).sum())), ("Lower", int((now < low).sum()))):
        # A third, not a quarter, since the cohort's quartile is itself an estimate.
        if count > len(now) / 2 and stats.binom.sf(count - 1, len(now), 1 / 3) < level:
            yield f"{way} (median)", f"{median:.4g} in the cohort", f"{now.median():.4g}"


def _differ(then: Bools, now: Bools, level: float) -> bool:
    if not len(then) or abs(now.mean() - then.mean()) < _LEAST_SHIFT:
        return False
    counts = [[each.sum(), (~each).sum()] for each in (then, now)]
    return bool(stats.fisher_exact(counts).pvalue < level)
