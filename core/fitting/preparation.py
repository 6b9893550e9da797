"""From a patient's values to a model's inputs: impute, truncate, encode, scale."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Feature
from wardlight.core.discreet import Discreet
from wardlight.core.models.entry import InputScaling
from wardlight.core.models.row_blocks import row_blocks
from wardlight.core.quantiles import SortedColumns, column_quantiles, knot_scores

# In `Preparation.level`, what an input is when it does not indicate a category.
VALUE = -1
IS_MISSING = -2

# Rarer levels share the input in which every indicator is off, so that width stays bounded.
MOST_LEVELS = 100
RANK_KNOTS = 33


@dataclass(frozen=True, eq=False)
class Preparation(Discreet):
    """Each array has one entry per model input."""

    source: Ints  # the feature that it comes from
    level: Ints  # the category that it indicates, VALUE or IS_MISSING
    fill: Floats  # stands in for the feature where that is missing
    centre: Floats
    scale: Floats
    # Rank scaling maps each row of `knots` onto the same row of `knot_scores`. Otherwise empty.
    knots: Floats
    knot_scores: Floats
    # The feature is truncated at these two. Empty where the scaling takes outliers as they are.
    limits: Floats

    def apply(self, X: Floats) -> Floats:
        inputs = np.empty((len(X), len(self.source)))
        for rows in row_blocks(*inputs.shape):
            np.divide(self.encode(X[rows]) - self.centre, self.scale, out=inputs[rows])
        return inputs

    def encode(self, X: Floats) -> Floats:
        """The inputs before they are centred and scaled."""
        inputs = X.take(self.source, axis=1)
        missing = np.isnan(inputs)
        inputs = np.where(missing, self.fill, inputs)
        if self.limits.size:
            np.clip(inputs, *self.limits.T, out=inputs)
        is_value = self.level == VALUE
        if not is_value.all():
            indicated = (inputs == self.level) & (self.level >= 0)
            inputs = np.where(is_value, inputs, indicated | (missing & (self.level == IS_MISSING)))
        if self.knots.size:
            for at in np.flatnonzero(is_value):
                inputs[:, at] = np.interp(inputs[:, at], self.knots[at], self.knot_scores[at])
        return inputs

    def take(self, inputs: Ints) -> "Preparation":
        return Preparation(**{name: array[inputs] for name, array in vars(self).items()})

    def equals(self, other: "Preparation") -> bool:
        return all(map(np.array_equal, vars(self).values(), vars(other).values()))

    def input_names(self, features: tuple[Feature, ...]) -> list[str]:
        def name(feature: Feature, level: int) -> str:
            if level == VALUE:
                return feature.name
            if level == IS_MISSING:
                return f"{feature.name} is missing"
            return f"{feature.name} = {feature.levels[level]}"

        names, seen = [], Counter[tuple[int, int]]()
        for source, level in zip(self.source.tolist(), self.level.tolist(), strict=True):
            bend = seen[source, level]
            names.append(name(features[source], level) + f", bend {bend}" * bool(bend))
            seen[source, level] += 1
        return names


def typical_values(X: Floats, categorical: Bools, columns: SortedColumns | None = None) -> Floats:
    """Each column's median, or its mode if categorical; 0 where there is no value at all."""
    typical = (columns or SortedColumns(X)).medians()
    for index in np.flatnonzero(categorical):
        typical[index] = _level_counts(X[:, index]).argmax()
    return typical


def impute(X: Floats, typical: Floats) -> Floats:
    return np.where(np.isnan(X), typical, X)


def learn_preparation(
    X: Floats,
    categorical: Bools,
    typical: Floats,
    kept: Ints,
    scaling: InputScaling,
    missing_indicators: bool = False,
    limits: Floats | None = None,
) -> Preparation:
    """The preparation of the `kept` features. Inputs that never vary in `X` are left out."""
    pairs = [
        (index, level)
        for index in kept.tolist()
        for level in (_levels_to_indicate(X[:, index]) if categorical[index] else [VALUE])
    ]
    if missing_indicators:
        with_gaps = np.intersect1d(kept, np.flatnonzero(np.isnan(X).any(axis=0)))
        pairs += [(index, IS_MISSING) for index in with_gaps.tolist()]
    source, level = np.array(pairs, dtype=np.int64).T
    knots = scores = none = np.empty((len(source), 0))
    if scaling == "rank":
        knots, scores = (array[source] for array in _normal_scores(X))
    zeros, ones = np.zeros(len(source)), np.ones(len(source))
    unscaled = Preparation(source, level, typical[source], zeros, ones, knots, scores, none)
    low, high, mean, spread = _describe_inputs(unscaled, X)
    # A spreadsheet's 0.1 + 0.2 beside its 0.3 is no variation, and scaling would magnify it.
    varies = high - low > 4 * np.spacing(np.abs(high))
    centre, scale = low, high - low
    if scaling == "none":
        centre, scale = zeros, ones
    elif scaling != "range":
        # The range stands in where the squares overflow or vanish.
        centre, scale = mean, np.where((spread > 0) & (spread < np.inf), spread, scale)
    scaled = replace(
        unscaled,
        centre=centre,
        scale=np.where(varies, scale, 1.0),
        limits=none if limits is None else limits[source],
    )
    # Estimators need one input, even where it can tell them nothing.
    return scaled.take(np.flatnonzero(varies) if varies.any() else np.array([0]))


def _describe_inputs(unscaled: Preparation, X: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Each input's least, greatest, mean and SD, pooled over blocks so that none is held whole."""
    blocks = (unscaled.encode(X[rows]) for rows in row_blocks(len(X), len(unscaled.source)))
    with np.errstate(over="ignore", invalid="ignore"):
        each = [(len(b) / len(X), b.min(0), b.max(0), b.mean(0), b.var(0)) for b in blocks]
        shares, lows, highs, means, variances = map(np.array, zip(*each, strict=True))
        mean = shares @ means
        spread = np.sqrt(shares @ (variances + (means - mean) ** 2))
    return lows.min(axis=0), highs.max(axis=0), mean, spread


def _level_counts(codes: Floats) -> Ints:
    return np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=1)


def _levels_to_indicate(codes: Floats) -> list[int]:
    counts = _level_counts(codes)
    seen = np.flatnonzero(counts)
    if len(seen) <= 2:
        return [int(seen[-1]) if len(seen) else 0]
    return sorted(seen[np.argsort(-counts[seen], kind="stable")[:MOST_LEVELS]].tolist())


def _normal_scores(X: Floats) -> tuple[Floats, Floats]:
    """Quantiles of each column and their normal scores."""
    shares = (np.arange(RANK_KNOTS) + 0.5) / RANK_KNOTS
    # A rare finding hides between quantiles, so the ends are the extremes themselves.
    knots = column_quantiles(X, np.r_[0.0, shares[1:-1], 1.0])
    return knots, knot_scores(knots, shares)
