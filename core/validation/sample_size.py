"""How many patients a model needs, by the criteria of Riley and colleagues."""

from bisect import bisect_left
from dataclasses import dataclass
from math import ceil, exp, log, sqrt

import numpy as np
from scipy.special import log_expit, logit, ndtri, stdtrit

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.folds import PatientStrata

SHRINKAGE = 0.9
MARGIN = 0.05
# Of the most that could be explained, when nothing has been published.
CAUTIOUS_SHARE = 0.15
AIMS = ("overfitting of at most 10%", "an R² that flatters by at most 0.05")


@dataclass(frozen=True)
class Published:
    """How well an earlier model did. Never this model's own figure, which vouches for itself."""

    r2: float | None = None  # Cox-Snell, if the outcome is binary
    auroc: float | None = None

    def __post_init__(self) -> None:
        if self.r2 is not None and self.auroc is not None:
            raise WardlightError("Give a published R² or a published AUROC, not both.")
        if self.r2 is not None and not 0.001 <= self.r2 < 1:
            raise WardlightError("A published R² must be at least 0.001 and below 1, such as 0.3.")
        if self.auroc is not None and not 0.51 <= self.auroc < 1:
            raise WardlightError("A published AUROC must be at least 0.51 and below 1.")


NOTHING_PUBLISHED = Published()


@dataclass(frozen=True)
class SampleSize:
    parameters: int
    r2: float
    criteria: dict[str, int]  # each aim, and the patients that it takes
    r2_name: str = "R²"
    remarks: tuple[str, ...] = ()

    @property
    def needed(self) -> int:
        return max(self.criteria.values())


def sample_size(sample: Dataset, published: Published = NOTHING_PUBLISHED) -> SampleSize:
    """Counts every candidate parameter, since choosing among them uses up patients too."""
    parameters = sum(max(len(feature.levels) - 1, 1) for feature in sample.features)
    return sample.outcome.type.sample_size(sample, parameters, published)


def binary_sample_size(sample: Dataset, parameters: int, published: Published) -> SampleSize:
    rate, rarer = sample.mean_outcome, PatientStrata.of(sample).smallest_stratum
    r2, aims = binary_r2(published, rate), (*AIMS, "the overall risk known to within 5 points")
    criteria = dict(zip(aims, binary_criteria(r2, parameters, rate), strict=True))
    remark = f"Per parameter, {rarer / parameters:.3g} have the rarer outcome."
    return SampleSize(parameters, r2, criteria, "Cox-Snell R²", (remark,))


def continuous_sample_size(y: Floats, parameters: int, published: Published) -> SampleSize:
    if published.auroc is not None:
        raise WardlightError("A continuous outcome has no AUROC. Give a published R².")
    r2 = published.r2 or CAUTIOUS_SHARE
    aims = (*AIMS, "the spread of the errors known to within 10%")
    criteria = dict(zip(aims, continuous_criteria(r2, parameters), strict=True))
    if y.min() < 0 < y.max():
        remark = (
            "The outcome takes both signs, so the fourth criterion, its mean known to within 10% "
            "of itself, has no meaning."
        )
        return SampleSize(parameters, r2, criteria, remarks=(remark,))
    for_mean = mean_criterion(r2, parameters, float(y.mean()), float(y.std(ddof=1)))
    return SampleSize(parameters, r2, criteria | {"the mean known to within 10%": for_mean})


def largest_r2(rate: float) -> float:
    """The Cox-Snell R² of a perfect model."""
    return 1 - exp(2 * (rate * log(rate) + (1 - rate) * log(1 - rate)))


def r2_from_auroc(auroc: float, rate: float) -> float:
    """Cox-Snell, for a score that is normal, with equal spread, in each outcome."""
    gap = sqrt(2) * ndtri(auroc)
    nodes, weights = np.polynomial.hermite_e.hermegauss(64)
    weights /= weights.sum()
    of_events = weights @ log_expit(logit(rate) + gap * nodes + gap**2 / 2)
    of_others = weights @ log_expit(-(logit(rate) + gap * nodes - gap**2 / 2))
    return 1 - (1 - largest_r2(rate)) / exp(2 * (rate * of_events + (1 - rate) * of_others))


def binary_criteria(r2: float, parameters: int, rate: float) -> tuple[int, int, int]:
    def for_shrinkage(shrinkage: float) -> int:
        return _round_up(parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage)))

    return (
        for_shrinkage(SHRINKAGE),
        for_shrinkage(r2 / (r2 + MARGIN * largest_r2(rate))),
        _round_up((1.96 / MARGIN) ** 2 * rate * (1 - rate)),
    )


def continuous_criteria(r2: float, parameters: int) -> tuple[int, int, int]:
    def is_enough(n: int) -> bool:
        apparent = (r2 * (n - parameters - 1) + parameters) / (n - 1)
        return 1 + (parameters - 2) / (n * log(1 - apparent)) >= SHRINKAGE

    sizes = range(parameters + 2, 10**12)
    return (
        sizes[bisect_left(sizes, True, key=is_enough)],
        _round_up(1 + parameters * (1 - r2) / MARGIN),
        234 + parameters,
    )


def mean_criterion(r2: float, parameters: int, mean: float, sd: float) -> int:
    def is_enough(n: int) -> bool:
        reach = stdtrit(n - parameters - 1, 0.975) * sd * sqrt((1 - r2) / n)
        return bool(reach <= 0.1 * abs(mean))

    sizes = range(parameters + 2, 10**12)
    return sizes[bisect_left(sizes, True, key=is_enough)]


def binary_r2(published: Published, rate: float) -> float:
    if published.auroc is not None:
        return r2_from_auroc(published.auroc, rate)
    largest = largest_r2(rate)
    if published.r2 is not None and published.r2 >= largest:
        raise WardlightError(
            f"At an event rate of {rate:.1%}, a Cox-Snell R² cannot reach {largest:.3f}. "
            f"If {published.r2:g} is Nagelkerke's, give {published.r2 * largest:.3f}."
        )
    return published.r2 or CAUTIOUS_SHARE * largest


def _round_up(count: float) -> int:
    return ceil(round(count, 6))
