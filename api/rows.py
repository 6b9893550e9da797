"""Results laid beside the rows that they are about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.api.reading import Data
from wardlight.core.arrays import Ints
from wardlight.core.intake.reading.frames import frame_content, frame_grid, with_named_index
from wardlight.core.triage import export
from wardlight.core.triage.triage_list import TriageList
from wardlight.core.validation.predictions import Predictions

_LEADING_COLUMNS = 4  # of a triage list, before the file's own


@dataclass(frozen=True, eq=False, repr=False)
class Rows:
    """A DataFrame's rows as they were read. Those of a file have no frame."""

    frame: pd.DataFrame | None

    @classmethod
    def of(cls, data: Data, content: bytes) -> "Rows":
        if not isinstance(data, pd.DataFrame):
            return cls(None)
        # A wholly blank row is no patient, here as in a file.
        filled = np.flatnonzero(frame_grid(content).filled_rows[1:])
        return cls(with_named_index(data).set_axis(data.index).take(filled))

    @classmethod
    def among(cls, data: Sequence[Data], content: bytes) -> "Rows":
        """Those of whichever of the data has this content."""
        frames = (each for each in data if isinstance(each, pd.DataFrame))
        frame = next((each for each in frames if frame_content(each) == content), None)
        return cls(None) if frame is None else cls.of(frame, content)

    def labels(self, rows: Ints) -> pd.Index:
        return pd.Index(rows) if self.frame is None else self.frame.index[rows]

    def predictions(self, predictions: Predictions, rows: Ints) -> pd.DataFrame:
        noun = predictions.outcome.type.scale.noun
        columns = {"outcome": predictions.y, noun: predictions.predicted}
        return pd.DataFrame(columns, index=self.labels(rows), copy=True)

    def triage(self, triage: TriageList, explain: bool, per_patient: bool) -> pd.DataFrame:
        """The list that the command writes, with values where that has the file's text."""
        table = export.list_table(triage, explain, per_patient)
        patients, rows = triage.ward.patients, table["row"].to_numpy() - 1
        if len(table) < len(patients.entry_of_row):
            own = patients.values.take(triage.order)
        elif self.frame is None:
            own = patients.table.values.take(rows)
        else:
            own = self.frame.iloc[rows, [column.place for column in patients.table.columns]]
        end = _LEADING_COLUMNS + own.shape[1]
        own = own.set_axis(table.columns[_LEADING_COLUMNS:end], axis=1).reset_index(drop=True)
        parts = [table.iloc[:, :_LEADING_COLUMNS], own, table.iloc[:, end:]]
        labels = self.labels(rows)
        # A named index is among the columns too, and pandas refuses to sort by a name used twice.
        return pd.concat(parts, axis=1).set_axis(labels.set_names([None] * labels.nlevels))
