"""The verdict's answers for several classes."""

from itertools import combinations

from wardlight.core.dataset import Dataset
from wardlight.core.errors import WardlightError
from wardlight.core.phrases import quoted
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.sample_size import (
    AIMS,
    Published,
    SampleSize,
    binary_criteria,
    binary_r2,
)
from wardlight.core.validation.verdict_item import VerdictItem


def classes_sample_size(sample: Dataset, parameters: int, published: Published) -> SampleSize:
    """Every pair of classes must hold enough patients for a binary model of the two."""
    if published.r2 is not None:
        raise WardlightError("Several classes have no single R². Give a published AUROC.")
    names, shares = sample.outcome.levels, sample.outcome.type.certain(sample.y).mean(axis=0)
    sizes = []
    for first, second in combinations(range(len(names)), 2):
        both = shares[first] + shares[second]
        r2 = binary_r2(published, rate := shares[first] / both)
        needed = [round(count / both) for count in binary_criteria(r2, parameters, rate)[:2]]
        remark = (
            f"They are applied to each pair of classes. These figures are for the pair that needs "
            f"most: {quoted(names[first])} and {quoted(names[second])}."
        )
        criteria = dict(zip(AIMS, needed, strict=True))
        criteria["each class's share known to within 5 points"] = max(
            binary_criteria(r2, parameters, share)[2] for share in shares
        )
        sizes.append(SampleSize(parameters, r2, criteria, "Cox-Snell R²", (remark,)))
    return max(sizes, key=lambda size: size.criteria[AIMS[0]])


def guessing_finding(auroc: Estimate) -> VerdictItem:
    """With no urgent class there is no decision, so no net benefit."""
    evidence = (
        f"Mean AUROC {with_interval(METRICS['auroc'], auroc)}. 0.5 is chance.",
        "No class is marked as urgent, so there is no decision whose net benefit could be weighed.",
    )
    opening = "In patients that it had not seen, it told the classes apart"
    if auroc.low > 0.5:
        sentence = f"{opening} better than chance."
        return VerdictItem("benefit", "good", "Beats guessing", sentence, evidence)
    sentence = f"{opening} no better than chance could explain."
    return VerdictItem("benefit", "caution", "No benefit shown", sentence, evidence)
