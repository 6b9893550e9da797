"""What the best of many tries would score on new patients.

Bootstrap bias-corrected cross-validation (Tsamardinos et al., Machine Learning, 2018): draw
patients, pick the winner on the draw, and score it on the patients left out. It needs no refit.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.phrases import counted
from wardlight.core.validation.concordance import places
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.intervals import MOST_RESAMPLED, RESAMPLES, Estimate
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.predictions import Predictions
from wardlight.core.work import checkpoint

# Beyond this many distinct risks, neighbours count as tied in the AUROC of a draw.
MOST_RANKS = 1000


@dataclass(frozen=True)
class Tries:
    evaluations: tuple[Evaluation, ...] = ()  # on the same folds
    elsewhere: int = 0  # on other folds, patients or predictors, so they can only be counted

    def uncorrected(self) -> str:
        if not self.elsewhere:
            return ""
        return (
            f"No correction allows for {counted(self.elsewhere, 'earlier configuration')}, tried "
            "with other splits, patients or predictors, or too long before."
        )


NO_TRIES = Tries()


@dataclass(frozen=True, eq=False)
class Winner:
    evaluation: Evaluation  # the one with the least loss
    among: int
    corrected: dict[str, Estimate]  # the loss, and any metric of ranking


def corrected_winner(evaluations: Iterable[Evaluation]) -> Winner:
    """The best of `evaluations` on the same folds."""
    tried = list(evaluations)
    best, corrected = correct_for_picking([each.held_out for each in tried])
    return Winner(tried[best], len(tried), corrected)


def luck_sentence(among: int, corrected: dict[str, Estimate]) -> str:
    expected = " and ".join(
        f"{METRICS[name].label} {with_interval(METRICS[name], estimate)}"
        for name, estimate in corrected.items()
    )
    return (
        f"The best of {among:,} tries is partly lucky. Corrected for that by the bootstrap, expect "
        f"{expected} in new patients."
    )


@dataclass(frozen=True, eq=False)
class Draws:
    """Patients drawn with replacement, and which of several tries wins each draw."""

    group: Ints  # of each row: its patient, or its pool of patients
    times: Floats  # draws × groups
    errors: Floats  # tries × groups

    @classmethod
    def among(cls, tried: Sequence[Predictions]) -> "Draws":
        first, random = tried[0], np.random.default_rng(0)
        count = min(first.patient_count, MOST_RESAMPLED)
        group = random.permutation(first.patient_count)[first.patient_index] % count
        times = random.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(np.float64)
        errors = [np.bincount(group, first.weighted(each.losses), count) for each in tried]
        return cls(group, times, np.array(errors))

    @cached_property
    def left_out(self) -> Floats:
        return np.asarray(self.times == 0, dtype=np.float64)

    @cached_property
    def picked(self) -> Ints:
        return np.asarray((self.times @ self.errors.T).argmin(axis=1))

    @property
    def best(self) -> int:
        return int(self.errors.sum(axis=1).argmin())


def correct_for_picking(tried: Sequence[Predictions]) -> tuple[int, dict[str, Estimate]]:
    """Which of `tried` has the least loss, and its figures less the luck of picking."""
    first, kind, draws = tried[0], tried[0].outcome.type, Draws.among(tried)
    group, left_out, errors = draws.group, draws.left_out, draws.errors
    best, picked = draws.best, draws.picked
    corrected, sizes = {}, np.bincount(group, first.weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        for ranking in kind.rankings:
            of_picked = np.empty(RESAMPLES)
            for index in np.unique(picked):
                checkpoint()
                won = picked == index
                of_picked[won] = ranking.in_draws(tried[index], group, left_out[won])
            of_best = ranking.in_draws(tried[best], group, left_out)
            apparent = ranking.estimate(tried[best])
            corrected[ranking.name] = _shifted(apparent, of_picked, of_best, 1.0)
        means = left_out @ errors.T / (left_out @ sizes)[:, None]
    apparent = Estimate(float(errors[best].sum() / sizes.sum()))
    corrected[kind.loss_metric] = _shifted(
        apparent, means[np.arange(RESAMPLES), picked], means[:, best], np.inf
    )
    return best, corrected


def _shifted(apparent: Estimate, of_picked: Floats, of_best: Floats, most: float) -> Estimate:
    """The mean of `of_picked`, taken as a step from `of_best`, whose own mean is known.

    That cancels the noise of drawing, so a model that wins every draw keeps its figure exactly.
    """
    usable = np.isfinite(of_picked)
    if not usable.any():
        return Estimate()
    value = float(np.clip(apparent.value + (of_picked - of_best)[usable].mean(), 0, most))
    low, high = np.quantile(of_picked[usable], [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value)).widened_to(apparent)


def auroc_in_draws(predictions: Predictions, group: Ints, kept: Floats) -> Floats:
    """One AUROC for each row of `kept`, which marks the groups of patients that count.

    Few pairs of one fold are left in a draw, so places within folds stand in for them.
    """
    _, rank = np.unique(places(predictions), return_inverse=True)
    ranks = min(int(rank.max()) + 1, MOST_RANKS)
    cell = group * ranks + rank * ranks // (rank.max() + 1)
    events, others = (
        kept @ np.bincount(cell, side, kept.shape[1] * ranks).reshape(-1, ranks)
        for side in map(predictions.weighted, (predictions.y, 1 - predictions.y))
    )
    outranked = (events * (others.cumsum(axis=1) - others / 2)).sum(axis=1)
    aurocs: Floats = outranked / (events.sum(axis=1) * others.sum(axis=1))
    return aurocs
