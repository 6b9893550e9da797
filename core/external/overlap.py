"""Whether the patients of a validation are ones that the model has already seen.

A model file holds no rows, and a file's hash changes whenever it is saved again, so a saved model
must know its patients by their summaries.
"""

from dataclasses import replace
from math import isclose

import numpy as np
import pandas as pd

from wardlight.core.dataset import Dataset
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.preparation import typical_values
from wardlight.core.intake.filters import apply_filters
from wardlight.core.intake.new_patients import NewPatients, patients_in
from wardlight.core.intake.table import Table
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.verdict_item import VerdictItem


def overlap(
    saved: SavedModel,
    patients: NewPatients,
    sample: Dataset,
    error: float,
    development: Dataset | None,
) -> list[VerdictItem]:
    """`sample` is those of the `patients` with an outcome, and `error` their squared error."""
    if _is_own_cohort(saved, sample):
        sentence = (
            "These look like the very patients that it learnt from, so the figures flatter it."
        )
    elif _is_recalibration_cohort(saved, sample, error):
        sentence = "These look like the patients that it was recalibrated on, which flatters it."
    elif development is not None and (copies := _copies(sample, development)):
        sentence = (
            f"{copies:,} of these {len(sample):,} rows are identical to rows that the model learnt "
            "from, so the figures flatter it."
        )
    elif _holds_own_cohort(saved, patients):
        sentence = (
            "This looks like its cohort's file before filtering. It learnt from "
            f"{saved.card.development.patients:,} of these patients, so the figures flatter it."
        )
    elif _is_own_file(saved, patients.table):
        sentence = "This is the file that its cohort came from, so the figures flatter it."
    else:
        return []
    return [VerdictItem("overlap", "poor", "Not new patients", sentence)]


def _is_own_cohort(saved: SavedModel, sample: Dataset) -> bool:
    """By what the model remembers, so that it holds however the file was saved again."""
    own = saved.card.development
    if own.patients != sample.patient_count or own.events not in (None, sample.event_count):
        return False
    return np.allclose(typical_values(sample.X, sample.categorical), saved.summary.typical)


def _is_own_file(saved: SavedModel, table: Table) -> bool:
    """By its bytes, which hold even if its patients or events are counted in another way."""
    source = saved.source
    return source.matches_hash(table.file_hash) and table.options.sheet == source.options.sheet


def _holds_own_cohort(saved: SavedModel, patients: NewPatients) -> bool:
    """Whether the cohort's filters pick the cohort out of this file."""
    table, filters = patients.table, saved.schema.choices.filters
    if not filters or any(rule.column not in table.values for rule in filters):
        return False
    try:
        whose = patients.patients[patients.entry_of_row]
        passes = [rows for _, rows, _ in apply_filters(table, whose, filters)]
    except WardlightError:  # they ask for a value that this file lacks
        return False
    keep = np.all(passes, axis=0)
    if not keep.any():
        return False
    values, cells = (frame[keep].reset_index(drop=True) for frame in (table.values, table.cells))
    kept = patients_in(replace(table, values=values, cells=cells), saved.schema)
    return _is_own_cohort(saved, kept.sample())


def _is_recalibration_cohort(saved: SavedModel, sample: Dataset, error: float) -> bool:
    """The card keeps the squared error on those patients, which no others would give exactly."""
    trial = saved.card.recalibration
    return trial is not None and isclose(
        trial.metrics[sample.outcome.type.loss_metric].value, error
    )


def _copies(sample: Dataset, development: Dataset) -> int:
    """Rows found in both, if they are many more than the cohort's own look-alikes would explain."""

    def fingerprints(of: Dataset) -> pd.Series:
        known = (~np.isnan(of.X)).any(axis=1)
        return pd.util.hash_pandas_object(pd.DataFrame(of.X[known]), index=False)

    old = fingerprints(development)
    copies = int(fingerprints(sample).isin(old).sum())
    by_chance = old.duplicated(keep=False).mean() * len(sample)
    return copies if copies > 2 * by_chance + 2 else 0
