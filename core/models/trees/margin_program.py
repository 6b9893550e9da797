"""The linear program that gives trees the says with the widest smallest margin."""

from typing import NamedTuple

import highspy
import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError


class Optimum(NamedTuple):
    margin: float
    says: Floats  # one for each tree, summing to 1
    weights: Floats  # one for each row: those under which the best tree does worst


class MarginProgram:
    """Minimise v over weights d that sum to 1, with d ≤ caps and every tree's edge at most v.

    The trees' says are the duals. A tree adds one constraint, so the dual simplex method carries on
    from the last solution.
    """

    def __init__(self, caps: Floats) -> None:
        rows = len(caps)
        self._highs = highs = highspy.Highs()
        for option, value in _OPTIONS.items():
            highs.setOptionValue(option, value)
        highs.addVars(rows + 1, np.append(np.zeros(rows), -2.0), np.append(caps, 2.0))
        highs.changeColCost(rows, 1.0)
        highs.addRow(1.0, 1.0, rows, np.arange(rows, dtype=np.int32), np.ones(rows))

    def add(self, margins: Floats) -> None:
        # As the weights sum to 1, the commonest margin can move to the bound, leaving a sparse row.
        values, counts = np.unique(margins, return_counts=True)
        usual = values[counts.argmax()]
        entries = np.append(margins - usual, -1.0)
        columns = np.flatnonzero(entries).astype(np.int32)
        self._highs.addRow(-highspy.kHighsInf, -usual, len(columns), columns, entries[columns])

    def solve(self) -> Optimum:
        if not self._reaches_optimum():
            self._highs.clearSolver()  # a start from nothing gets round an ill-conditioned basis
            if not self._reaches_optimum():
                raise WardlightError(
                    "The linear program that weighs the trees could not be solved. "
                    "Try more slack, or another method."
                )
        solution = self._highs.getSolution()
        values = np.array(solution.col_value)
        says = np.maximum(-np.array(solution.row_dual[1:]), 0)
        weights = np.maximum(values[:-1], 0)
        return Optimum(float(values[-1]), says / says.sum(), weights / weights.sum())

    def _reaches_optimum(self) -> bool:
        self._highs.run()
        return bool(self._highs.getModelStatus() == highspy.HighsModelStatus.kOptimal)


_OPTIONS = {
    "threads": 1,
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "simplex_scale_strategy": 0,
    "simplex_dual_edge_weight_strategy": 1,
}
