"""Results laid beside the rows that they are about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.api.options import Data
from wardlight.core.arrays import Ints
from wardlight.core.intake.reading.frames import frame_content, with_named_index
from wardlight.core.intake.table import Table
from wardlight.core.triage import export
from wardlight.core.triage.routine.since import Since
from wardlight.core.triage.score_list import ScoreList
from wardlight.core.triage.triage_list import TriageList
from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.predictions import Predictions


@dataclass(frozen=True, eq=False, repr=False)
class Rows:
    """A DataFrame's rows as they were read. Those of a file have no frame."""

    frame: pd.DataFrame | None

    @classmethod
    def of(cls, data: Data | None) -> "Rows":
        """A copy, since its owner may go on to change it."""
        return cls(data.copy() if isinstance(data, pd.DataFrame) else None)

    @classmethod
    def among(cls, data: Sequence[Data], content: bytes) -> "Rows":
        """Those of whichever of the data has this content."""
        frames = (each for each in data if isinstance(each, pd.DataFrame))
        return cls.of(next((each for each in frames if frame_content(each) == content), None))

    def in_(self, table: Table) -> "Rows":
        """Joining or spreading makes rows that are not the frame's."""
        return Rows(None) if table.layout.is_rearranged else self

    def labels(self, rows: Ints) -> pd.Index:
        return pd.Index(rows) if self.frame is None else self.frame.index[rows]

    def predictions(
        self, predictions: Predictions, rows: Ints, cut: Cut, **more: Ints
    ) -> pd.DataFrame:
        """In the data's own order, so that they line up by place as well as by label."""
        kind = predictions.outcome.type
        answers = kind.answer_columns(predictions.predicted, cut)
        columns = {"outcome": kind.written(predictions.y), **answers, **more}
        table = pd.DataFrame(columns, index=self.labels(rows))
        if predictions.follow_up:
            table["outcome"] = np.where(predictions.follow_up.lost, np.nan, predictions.y)
            table["weight"] = predictions.weighted(np.ones(len(table)))
        return table.take(np.argsort(rows, kind="stable"))

    def triage(
        self, triage: TriageList, explain: bool, per_patient: bool, since: Since | None = None
    ) -> pd.DataFrame:
        """The list that the command writes, with values where that has the file's text."""
        table = export.list_table(triage, explain, per_patient, since)
        patients, reduced = triage.ward.patients, None
        if len(table) < len(patients.entry_of_row):
            reduced = patients.values.reindex(columns=patients.table.values.columns)
            reduced = reduced.take(triage.order)
        return self._with_added(triage)._with_values(table, "flags", patients.table, reduced)

    def _with_added(self, triage: TriageList) -> "Rows":
        """Patients who were added at the bedside have their identifier, and nothing else."""
        patients, count = triage.ward.patients, triage.ward.added
        if self.frame is None or not count:
            return self
        names = patients.identifiers.iloc[-count:].tolist()
        added = pd.DataFrame(index=pd.Index(names, name=self.frame.index.name))
        if (heading := triage.naming.heading) in self.frame:
            added[heading] = names
        return Rows(pd.concat([self.frame, added]))

    def score_list(self, listed: ScoreList) -> pd.DataFrame:
        return self._with_values(export.score_table(listed), "score_highest", listed.table)

    def _with_values(
        self, table: pd.DataFrame, after: str, read: Table, own: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        rows, places = table["row"].to_numpy() - 1, [column.place for column in read.columns]
        whole = None if self.frame is None else with_named_index(self.frame)
        if own is None:
            own = read.values.take(rows) if whole is None else whole.iloc[rows, places]
        start = list(table.columns).index(after) + 1  # of the file's own columns
        end = start + own.shape[1]
        own = own.set_axis(table.columns[start:end], axis=1).reset_index(drop=True)
        if whole is not None and self.frame is not None:
            # A named index was read as the first columns, and goes back to being the index.
            own = own.loc[:, np.array(places) >= whole.shape[1] - self.frame.shape[1]]
        parts = [table.iloc[:, :start], own, table.iloc[:, end:]]
        return pd.concat(parts, axis=1).set_axis(self.labels(rows))
