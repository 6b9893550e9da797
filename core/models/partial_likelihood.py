"""Cox's partial likelihood, with Efron's rule for ties.

After a competing event a patient stays in the risk sets, weighted by the chance that they would
still have been followed. That is Fine and Gray's model, whose hazard gives a true risk.
"""

import math

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.follow_up import COMPETING, EVENT, FollowUp
from wardlight.core.models.cholesky import Cholesky
from wardlight.core.models.row_blocks import row_blocks
from wardlight.core.work import checkpoint

_EXACT, _ROUGH = 1e-10, 0.05
_MOST_STEPS = 60
_WIDEST_SCORES = 600  # beyond which exp() would vanish


class PartialLikelihood:
    """−log likelihood + penalty · ‖weights‖² / 2. Each `minimise` starts from the last answer.

    Every sum over a risk set is a running total down the rows in order of time, so a step costs
    one pass over them. `information` and `gradient` are those of the likelihood alone.
    """

    def __init__(self, X: Floats, follow_up: FollowUp) -> None:
        self._order = order = np.lexsort((follow_up.ending != EVENT, follow_up.time))
        time, ending = follow_up.time[order], follow_up.ending[order]
        self.centre = X.mean(axis=0)
        self._X = X[order]
        self._X -= self.centre
        self._events = np.flatnonzero(ending == EVENT)
        # Each time that has events, the first of them, and each event's time among those.
        self.times, self._first, self._of_event, self._ties = np.unique(
            time[self._events], return_index=True, return_inverse=True, return_counts=True
        )
        self._starts = self._events[self._first]
        place_in_tie = np.arange(len(self._events)) - self._first[self._of_event]
        self._efron = place_in_tie / self._ties[self._of_event]
        self._passed = np.searchsorted(self.times, time, "right")  # event times that a row reached
        self._competing = np.flatnonzero(ending == COMPETING)
        if len(self._competing):
            self._followed = follow_up.followed(self.times)
            self._followed_then = follow_up.followed(time[self._competing])
            self._competed = np.searchsorted(time[self._competing], self.times)
        self.losses: list[float] = []
        self._move_to(np.zeros(X.shape[1]))
        self._measure()

    def minimise(self, penalty: float, tolerance: float = _EXACT) -> None:
        for _ in range(_MOST_STEPS):
            checkpoint()
            start = self.weights
            slope = self.gradient + penalty * start
            step = -self._factor(penalty).solve(slope)
            if -slope.dot(step) <= tolerance:
                return
            before = self.loss + penalty * start.dot(start) / 2
            for length in 0.5 ** np.arange(40):
                self._move_to(start + length * step)
                if self.loss + penalty * self.weights.dot(self.weights) / 2 <= before * (1 + 1e-13):
                    break
            self.losses.append(self.loss / len(self._events))
            self._measure()

    def best_penalty(self, lowest: float, start: float, highest: float) -> float:
        """The one with the greatest Laplace evidence, by MacKay's updates."""
        penalty = start
        for _ in range(_MOST_STEPS):
            self.minimise(penalty, _ROUGH)
            # Near the answer the likelihood is quadratic, where each update needs no pass.
            curvatures, axes = np.linalg.eigh(self.information)
            pull = (self.information @ self.weights - self.gradient) @ axes
            curvatures, tried = np.maximum(curvatures, 0), penalty
            for _ in range(200):
                size = np.square(pull / (curvatures + penalty)).sum()
                wanted = (curvatures / (curvatures + penalty)).sum() / size if size else highest
                last, penalty = penalty, float(min(max(wanted, lowest), highest))
                if abs(penalty - last) < 1e-3 * last:
                    break
            if abs(math.log(penalty / tried)) < 0.05:
                break
        return penalty

    def covariance(self, penalty: float) -> Floats:
        root = self._factor(penalty).inverse_root()
        return root.T @ root

    def scores(self) -> Floats:
        return self._X @ self.weights

    def row_gradients(self) -> Floats:
        """Each row's score residual, in the order that the rows were given."""
        ones = np.ones((len(self._events), 1))
        gradients = self._X * self._expected(ones) - self._expected(self._means)
        means = np.add.reduceat(self._means, self._first) / self._ties[:, None]
        gradients[self._events] -= self._X[self._events] - means[self._of_event]
        return gradients[np.argsort(self._order)]

    def log_baseline(self, time: float) -> float:
        """The log of Breslow's cumulative hazard by then, where every input is zero."""
        hazard = (self._ties / self._at_risk)[self.times <= time].sum()
        return float(math.log(hazard) - self._top - self.centre.dot(self.weights))

    def with_time(self, trend: Floats) -> tuple[Floats, Floats, Floats]:
        """For adding inputs × `trend`, which has a value for each of `times`.

        Their gradient, their information shared with the inputs, and their own information.
        """
        trend = trend[self._of_event]
        gradient, shared = self._derivatives(trend)
        return gradient, shared, self._derivatives(trend**2)[1]

    def _over_risk_sets(self, values: Floats) -> tuple[Floats, Floats]:
        """The sum of `values` over each time's risk set; and over each event's, by Efron's rule."""
        totals = np.add.reduceat(values, self._starts)[::-1].cumsum(axis=0)[::-1]
        if len(self._competing):
            gone = (values[self._competing].T / self._followed_then).T.cumsum(axis=0)
            gone = np.concatenate([np.zeros_like(gone[:1]), gone])[self._competed]
            totals += (gone.T * self._followed).T
        tied = np.add.reduceat(values[self._events], self._first)[self._of_event]
        return totals, totals[self._of_event] - (tied.T * self._efron).T

    def _move_to(self, weights: Floats) -> None:
        self.weights, scores = weights, self._X @ weights
        self._top = scores.max()
        scores = np.maximum(scores - self._top, -_WIDEST_SCORES)
        self._hazards = np.exp(scores)
        self._at_risk, self._shares = self._over_risk_sets(self._hazards)
        self.loss = float(np.log(self._shares).sum() - scores[self._events].sum())

    def _measure(self) -> None:
        self._means = self._over_risk_sets(self._X * self._hazards[:, None])[1]
        self._means /= self._shares[:, None]
        self.gradient, self.information = self._derivatives(np.ones(len(self._events)))

    def _expected(self, counts: Floats) -> Floats:
        """Each row's expected events, for each column of how many times an event counts."""
        each = counts / self._shares[:, None]
        steps, none = np.add.reduceat(each, self._first), np.zeros_like(each[:1])
        exposure = np.vstack([none, steps.cumsum(axis=0)])[self._passed]
        tied = np.add.reduceat(each * self._efron[:, None], self._first)
        exposure[self._events] -= tied[self._of_event]
        if len(self._competing):
            later = (steps * self._followed[:, None])[::-1].cumsum(axis=0)[::-1]
            later = np.vstack([later, none])[self._passed[self._competing]]
            exposure[self._competing] += later / self._followed_then[:, None]
        return np.asarray(exposure * self._hazards[:, None])

    def _derivatives(self, counts: Floats) -> tuple[Floats, Floats]:
        """The gradient and the information, with each event counted that many times."""
        expected = self._expected(counts[:, None])[:, 0]
        information = -(self._means.T * counts) @ self._means
        for rows in row_blocks(*self._X.shape):
            information += (self._X[rows].T * expected[rows]) @ self._X[rows]
        expected[self._events] -= counts
        return expected @ self._X, information

    def _factor(self, penalty: float) -> Cholesky:
        # The small ridge keeps twin columns factorable with no penalty.
        return Cholesky(self.information, penalty + 1e-9 * (1 + abs(self.information.diagonal())))
