"""A bedside score beside a model's answer, from the same reading of the same file."""

from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.arrays import Bools, Ints
from wardlight.core.clinical.proposal import as_declared, propose
from wardlight.core.clinical.scores import Score
from wardlight.core.discreet import Discreet
from wardlight.core.intake.formulas.bedside import ScoreChoices
from wardlight.core.intake.formulas.columns import without_derived
from wardlight.core.intake.table import Column, Table
from wardlight.core.triage.matching.matched_file import MatchedFile
from wardlight.core.triage.score_list import ScoreList, score_list


@dataclass(frozen=True, eq=False)
class Beside(Discreet):
    listed: ScoreList
    rows: Ints  # for each entry, its row that comes first on the score's own list

    def words(self, entries: Ints) -> list[str]:
        listed, rows = self.listed, self.rows[entries]
        return [
            f"{listed.formula.title}: {answer}, {listed.band[row]}"
            for row, answer in zip(rows.tolist(), listed.answers(rows), strict=True)
        ]

    def columns(self, entries: Ints) -> dict[str, object]:
        """Named after the score: news2, news2_band, news2_flags and so on."""
        prefix = self.listed.score.key.replace("-", "_")
        return {
            f"{prefix}_{name.removeprefix('score').strip('_')}".rstrip("_"): values
            for name, values in self.listed.columns(self.rows[entries]).items()
        }

    def notes(self, is_low: Bools) -> list[str]:
        """`is_low` marks the entries that the model puts in its low band."""
        listed, is_reduced = self.listed, len(self.rows) < len(self.listed.order)
        several = "A patient with several rows shows the most urgent of their scores."
        missed = int((listed.is_alarm[self.rows] & is_low).sum())
        differ = (
            f"The model's low band holds {missed:,} whose score is {listed.score.cut_off_in_words}."
        )
        return [
            listed.headline(),
            *[differ] * bool(missed),
            *listed.about(),
            *[several] * is_reduced,
        ]


def measured_table(ward: MatchedFile) -> Table:
    """The model's columns in the cohort's units, and the others with what they seem to measure."""
    table = without_derived(ward.patients.screened)

    def measured(column: Column) -> Column:
        declared = table.options.of_column(column.key).measure
        if column.measure.name and (column.measure.unit or not declared):
            return replace(column, unit=column.measure.unit.name if column.measure.unit else "")
        values = table.values[column.name].to_numpy() if column.kind == "number" else None
        if declared:
            return replace(column, measure=as_declared(column.name, declared, column.unit, values))
        return replace(column, measure=propose(column.titles, column.unit, values))

    kept = (column for column in table.columns if column.name not in ward.fixes.left_out)
    return replace(table, columns=tuple(map(measured, kept)))


def score_beside(ward: MatchedFile, score: Score, choices: ScoreChoices) -> Beside:
    listed = score_list(measured_table(ward), score, choices)
    _, first = np.unique(ward.patients.entry_of_row[listed.order], return_index=True)
    return Beside(listed, listed.order[first])
