"""A few items with whole points, as least squares on the items' cross-products.

Logistic loss is treated as weighted least squares around the last card, as Newton's method treats
it. Trying a swap then costs nothing for each row.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from wardlight.core.arrays import Floats, Ints
from wardlight.core.work import checkpoint

MOST_POINTS = 5
RIDGE = 3.0  # the penalty on each weight, which stops a rare item from earning much by chance
ROUNDS = 3  # of choosing items, each around the last card
_PASSES, _NEWTON_STEPS, _SETTLED = 3, 20, 0.1
_NEARLY = 0.99


@dataclass(frozen=True, eq=False)
class Tally:
    """The score is `offset` + `step` × the sum of the `points` of the `items` that hold."""

    items: Ints
    points: Floats
    step: float
    offset: float


def best_card(holds: Floats, target: Floats, count: int, is_risk: bool) -> Tally:
    """`holds` is rows × items, of 0 and 1. `target` is a risk, or else has a variance of 1."""
    offset = float(logit(target.mean()) if is_risk else target.mean())
    score, chosen = np.full(len(target), offset), list[int]()
    for _ in range(ROUNDS if is_risk else 1):
        checkpoint()
        problem = _Quadratic(holds, target, score, is_risk)
        chosen = problem.improve(chosen, count)
        if is_risk:
            score = _fitted_log_odds(holds[:, chosen], target, score)
    problem = _Quadratic(holds[:, chosen], target, score, is_risk)
    points, step = problem.whole_points()
    offset = problem.level - step * float(problem.means @ points)
    return Tally(np.array(chosen, dtype=np.int64)[points != 0], points[points != 0], step, offset)


def _fitted_log_odds(holds: Floats, target: Floats, score: Floats) -> Floats:
    for _ in range(_NEWTON_STEPS):
        move = _Quadratic(holds, target, score, True).best_scores() - score
        # Where events are rare, a whole step overshoots so far that the next one diverges.
        score = score + move.clip(-1, 1)
        if np.abs(move).max() < _SETTLED:
            break
    return score


class _Quadratic:
    """Near `score`, weights w lower the loss by w · `pull` − w · `gram` · w / 2."""

    def __init__(self, holds: Floats, target: Floats, score: Floats, is_risk: bool) -> None:
        fitted = expit(score) if is_risk else score
        weight = np.maximum(fitted * (1 - fitted), 1e-4) if is_risk else np.ones(len(score))
        response = weight * score + target - fitted
        self._holds, self._weight, self._total = holds, weight, float(weight.sum())
        self.means, self.level = weight @ holds / self._total, float(response.sum() / self._total)
        self.pull = (response - weight * self.level) @ holds
        self._own = self._total * self.means * (1 - self.means) + RIDGE
        self._rows: dict[int, Floats] = {}

    def gram(self, items: list[int]) -> Floats:
        """Those rows of the cross-products. Only the few that are asked for are ever worked out."""
        if new := [item for item in items if item not in self._rows]:
            rows = (self._holds[:, new].T * self._weight) @ self._holds
            rows -= self._total * np.outer(self.means[new], self.means)
            rows[range(len(new)), new] += RIDGE
            self._rows.update(zip(new, rows, strict=True))
        return np.array([self._rows[item] for item in items]).reshape(len(items), len(self.pull))

    def improve(self, chosen: list[int], count: int) -> list[int]:
        """Add the best item until there are `count`, then swap each for a better while any is."""
        chosen = list(chosen)
        while len(chosen) < min(count, len(self.pull)):
            chosen.append(self._best_beside(chosen))
        for _ in range(_PASSES):
            before = list(chosen)
            for place in range(len(chosen)):
                chosen[place] = self._best_beside(chosen[:place] + chosen[place + 1 :])
            if chosen == before:
                break
        return chosen

    def _best_beside(self, others: list[int]) -> int:
        shared = self.gram(others)
        explained = np.linalg.inv(shared[:, others]) @ shared
        left = np.maximum(self._own - (shared * explained).sum(axis=0), RIDGE)
        gain = (self.pull - self.pull[others] @ explained) ** 2 / left
        gain[others] = -1
        # Rounding must not decide between items that hold for the same rows.
        return int(np.argmax(gain >= gain.max() * (1 - 1e-9)))

    def best_scores(self) -> Floats:
        weights = np.linalg.solve(self.gram(list(range(len(self.pull)))), self.pull)
        scores: Floats = self._holds @ weights + self.level - self.means @ weights
        return scores

    def whole_points(self) -> tuple[Floats, float]:
        """The smallest whole points that do almost as well as any, and what each is worth."""
        gram = self.gram(list(range(len(self.pull))))
        weights = np.linalg.solve(gram, self.pull)
        if not np.abs(weights).max(initial=0) > 1e-9:
            return np.zeros(len(weights)), 0.0
        scales = np.linspace(1, MOST_POINTS + 2, 60) / np.abs(weights).max()
        tried = np.clip(np.rint(np.outer(scales, weights)), -MOST_POINTS, MOST_POINTS)
        pull, size = tried @ self.pull, ((tried @ gram) * tried).sum(axis=1)
        gain = pull * np.abs(pull) / size
        best = int(np.argmax(gain >= _NEARLY * gain.max()))
        return tried[best], float(pull[best] / size[best])
