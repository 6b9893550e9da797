"""Several rows per patient to one. The cohort and every later file go through here."""

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.patients import varies_within
from wardlight.core.intake.values import is_date, is_number

AGGREGATES = {"first": "first", "last": "last", "lowest": "min", "highest": "max", "mean": "mean"}


def find_time_column(values: pd.DataFrame, patients: Ints, taken: tuple[str, ...]) -> str:
    """The column that says when a row was taken: it must change within patients."""
    ranked = []
    for place, (label, dtype) in enumerate(values.dtypes.items()):
        name = str(label)
        if name not in taken and (
            dtype.kind == "M" or (dtype.kind == "f" and words.names_time(name))
        ):
            changes = int(varies_within(values[name], patients).sum())
            if changes:
                late = dtype.kind == "M" and words.hindsight_in(name) is not None
                ranked.append((dtype.kind != "M", late, -changes, place, name))
    return min(ranked)[-1] if ranked else ""


def has_clock(times: pd.Series) -> bool:
    """Whether a window in hours means anything for this column."""
    return is_date(times) or words.hours_per_unit(str(times.name)) is not None


def _hours(times: pd.Series, patients: Ints) -> Floats:
    """Hours since the patient's earliest row."""
    if not (is_date(times) or is_number(times)):
        raise WardlightError(f"{times.name} holds neither dates nor numbers, so it gives no time.")
    elapsed = times - times.groupby(patients).transform("min")
    if is_date(times):
        return np.asarray(elapsed.dt.total_seconds() / 3600, dtype=float)
    return np.asarray(elapsed * (words.hours_per_unit(str(times.name)) or 1.0), dtype=float)


def rows_in_order(values: pd.DataFrame, patients: Ints, time: str, window: float | None) -> Ints:
    """The rows that count, earliest first. Every patient keeps at least one."""
    if not time:
        return np.arange(len(values))
    hours = _hours(values[time], patients)
    dated = pd.Series(~np.isnan(hours))
    # Undated rows above a patient's first dated one are their baseline. Later ones could be
    # from any day, so they come last and fall outside every window.
    baseline = dated.groupby(patients).cumsum().to_numpy() == 0
    hours = np.where(baseline, -1.0, np.where(dated, hours, np.inf))
    order = np.argsort(hours, kind="stable")
    if window is None or not has_clock(values[time]):
        return order
    return order[hours[order] <= window + 1e-9]


def reduce_rows(values: pd.DataFrame, patients: Ints, choices: CohortChoices) -> pd.DataFrame:
    """One row per patient, in order of patient number. Blanks are skipped, column by column."""
    assert choices.reduction is not None
    order = rows_in_order(values, patients, choices.time or "", choices.window)
    kept, groups = values.take(order), patients[order]
    if choices.reduction in ("first", "last"):
        return kept.groupby(groups).agg(choices.reduction).reset_index(drop=True)
    numbers = kept.select_dtypes(float)
    amounts = numbers.groupby(groups).agg(AGGREGATES[choices.reduction])
    others = kept.drop(columns=numbers.columns).groupby(groups).first()
    return pd.concat([amounts, others], axis=1)[values.columns].reset_index(drop=True)


def reduce_outcome(
    outcome: Outcome, y: Floats, values: pd.DataFrame, patients: Ints, choices: CohortChoices
) -> Floats:
    """No window applies: outcomes come late."""
    assert choices.reduction is not None
    order = rows_in_order(values, patients, choices.time or "", None)
    return outcome.type.reduce(y[order], patients[order], choices.reduction)
