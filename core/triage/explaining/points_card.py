"""A fitted points model as the card that people add up.

It is read from the model's own arrays, so it matches the answers of a recalibrated model too.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Feature
from wardlight.core.discreet import Discreet
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.intake.features import DATE_UNIT
from wardlight.core.models.points.cutoffs import cutoff_of, threshold_of
from wardlight.core.models.trees.predictor import TreePredictor
from wardlight.core.recipe import Recipe
from wardlight.core.triage import wording

MISSING, TOTAL = "missing", "Total"


@dataclass(frozen=True, eq=False)
class Finding(Discreet):
    """Its bands are its categories, or else the ranges that the `cutoffs` make."""

    place: int
    feature: Feature
    cutoffs: Floats
    points: Ints  # of each band, and last of a missing value

    def bands_of(self, values: Floats) -> Ints:
        is_category = self.feature.is_categorical
        bands = values if is_category else np.searchsorted(threshold_of(self.cutoffs), values)
        return np.where(np.isnan(values), len(self.points) - 1, bands).astype(np.int64)

    @property
    def labels(self) -> list[str]:
        if self.feature.is_categorical:
            return [*self.feature.levels, MISSING]
        if self.feature.unit == DATE_UNIT:
            days = [wording.amount(self.feature, math.ceil(each)) for each in self.cutoffs]
            between = map("{} to before {}".format, days, days[1:])
            return [f"before {days[0]}", *between, f"{days[-1]} or later", MISSING]
        cuts = [f"{each:,.10g}" for each in self.cutoffs]
        between = map("{} to under {}".format, cuts, cuts[1:])
        return [f"under {cuts[0]}", *between, f"{cuts[-1]} or more", MISSING]

    @property
    def title(self) -> str:
        return self.feature.name if self.feature.unit == DATE_UNIT else self.feature.label


@dataclass(frozen=True, eq=False)
class PointsCard(Discreet):
    """More points are worse. The model's score is `start` + `step` × the total."""

    model: FittedModel
    findings: tuple[Finding, ...]  # those that can earn most come first
    start: float
    step: float

    @cached_property
    def totals(self) -> Ints:
        """Every total that a patient can have."""
        reached = {0}
        for finding in self.findings:
            reached = {total + points for total in reached for points in finding.points.tolist()}
        return np.array(sorted(reached))

    @cached_property
    def answers(self) -> dict[str, Floats]:
        """For each total: the number that triage sorts by, and then any level's chance."""
        outcome, scores = self.model.outcome, self.start + self.step * self.totals
        predicted = self.model.predict_from(np.tile(scores, (len(self.model.members), 1)))
        chances = zip(outcome.levels, predicted.T, strict=False)
        return {outcome.type.scale.noun: outcome.type.triage_score(predicted)} | {
            f"chance of {level}": chance for level, chance in chances
        }

    def points_of(self, X: Floats) -> Ints:
        """Rows × findings."""
        each = [one.points[one.bands_of(X[:, one.place])] for one in self.findings]
        return np.array(each, dtype=np.int64).reshape(len(each), len(X)).T

    def table(self) -> pd.DataFrame:
        """A row for each band of each finding, and then one for each total."""
        bands = []
        for finding in self.findings:
            edges = [math.nan, *finding.cutoffs, *[math.nan] * len(finding.points)]
            rows = zip(finding.labels, edges, edges[1:], finding.points, strict=False)
            bands += [
                (finding.feature.name, finding.feature.unit, label, low, high, points)
                for label, low, high, points in rows
            ]
            bands[-1] = (*bands[-1][:3], math.nan, math.nan, bands[-1][-1])
        card = pd.DataFrame(bands, columns=["term", "unit", "band", "from", "below", "points"])
        totals = pd.DataFrame({"term": TOTAL, "points": self.totals, **self.answers})
        return pd.concat([card, totals], ignore_index=True) if bands else totals

    def worked(self, values: Floats) -> pd.DataFrame:
        """One patient's card, filled in."""
        earned = self.points_of(values[None])[0]
        rows = [
            (
                finding.feature.name,
                _exactly(finding.feature, float(values[finding.place])),
                finding.labels[finding.bands_of(values[[finding.place]])[0]],
                str(points),
            )
            for finding, points in zip(self.findings, earned, strict=True)
        ]
        total = (TOTAL, "", "", f"{earned.sum()} of {self.totals[-1]}")
        return pd.DataFrame([*rows, total], columns=["Finding", "Value", "Band", "Points"])


def points_card(model: FittedModel, recipe: Recipe) -> PointsCard | None:
    """None for any other model."""
    preparation, trees = model.members[0].preparation, model.members[0].predictor
    if recipe.model != "points" or not isinstance(trees, TreePredictor):
        return None
    roots = np.flatnonzero(trees.left)
    inputs, thresholds, worth = trees.feature[roots], trees.threshold[roots], trees.value[roots + 2]
    step = _common_step(worth) * (-1 if model.outcome.worse == "low" else 1)
    findings, least = [], 0
    for place in np.unique(preparation.source[inputs]).tolist():
        feature, own = model.features[place], preparation.source[inputs] == place
        if feature.is_categorical:
            cutoffs, values = np.empty(0), np.arange(len(feature.levels), dtype=np.float64)
        else:
            cutoffs = np.array(sorted(map(cutoff_of, thresholds[own].tolist())))
            values = np.append(-np.inf, cutoffs)
        # A patient from each band, and one with no value, go through the model's own preparation.
        rows = np.full((len(values) + 1, len(model.features)), np.nan)
        rows[:-1, place] = values
        holds = preparation.apply(rows)[:, inputs[own]] > thresholds[own]
        points = np.rint(holds @ worth[own] / step).astype(np.int64)
        findings.append(Finding(place, feature, cutoffs, points - points.min()))
        least += int(points.min())
    findings.sort(key=lambda finding: -finding.points.max())
    return PointsCard(model, tuple(findings), trees.offset + step * least, step)


def _common_step(worth: Floats) -> float:
    """The greatest number of which each is a whole multiple. `fmod` is exact."""
    step = 0.0
    for other in np.abs(worth).tolist():
        while other:
            step, other = other, math.fmod(step, other)
    return step


def _exactly(feature: Feature, value: float) -> str:
    """With all its digits, so that a value just under a cut-off does not read as on it."""
    if feature.is_categorical or feature.unit == DATE_UNIT or math.isnan(value):
        return wording.amount(feature, value)
    return f"{value:,.10g} {feature.unit}".rstrip()
