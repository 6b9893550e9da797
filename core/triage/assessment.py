"""Each patient's answer, and whether it can be relied on. No row looks at any other."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.intake.screening import in_another_unit
from wardlight.core.phrases import listed
from wardlight.core.triage.bands import Bands
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.wording import amount

TOO_LITTLE = "Not enough data: assess by hand"
UNLIKE = "Unlike anyone in the cohort: assess by hand"
OTHER_UNIT = "A result may be in another unit: assess by hand"
IMPOSSIBLE = "Impossible, so taken as missing"
FAR, OUTSIDE = "Far out of range", "Out of range"
_MOST_NAMED = 12
# Beyond any measurement, yet small enough that no model overflows.
_LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Assessment(Discreet):
    saved: SavedModel
    X: Floats
    predicted: Floats  # for everyone, but never to be shown where `by_hand`
    answers: Floats  # the whole predictions, of which `predicted` is the one number that sorts
    too_little: Bools
    unlike: Bools
    # A flag's wording → where it applies, like X. Only the features in use are marked.
    marks: dict[str, Bools]
    impossible: Mapping[int, Floats]  # by the input's place: the values lost, and NaN for the rest
    other_unit: Bools  # one of those may be real, and the answer without it too reassuring

    @cached_property
    def by_hand(self) -> Bools:
        return self.too_little | self.unlike | self.other_unit

    def band_by(self, bands: Bands) -> Ints:
        """Other limits than the model's own, as for a capacity, are kept to exactly."""
        saved = self.saved
        if bands.high != saved.bands.high or bands.low != saved.bands.low:
            return bands.assign(self.predicted)
        with np.errstate(all="ignore"):
            return saved.outcome.type.band_of(self.answers, saved.card.threshold, bands)

    def level_and_chances(self, row: int) -> tuple[str, str]:
        return self.saved.outcome.type.answer_text(self.answers[row], self.saved.card.threshold)

    def flags(self, rows: Ints) -> list[str]:
        """Each row's flags as one text, with the findings that the model most relies on first."""
        texts = np.full(len(rows), "", dtype=object)
        texts[self.unlike[rows]] = UNLIKE
        texts[self.too_little[rows]] = TOO_LITTLE
        texts[self.other_unit[rows]] = OTHER_UNIT
        for line, lost in self._lost(rows).items():
            texts[line] += f"{'. ' * bool(texts[line])}{IMPOSSIBLE}: {listed(lost, _MOST_NAMED)}"
        order = self.saved.by_importance
        names = np.array([self.saved.model.features[i].name for i in order], dtype=object)
        for wording, mask in self.marks.items():
            if mask.any():
                marked = np.flatnonzero(mask[rows].any(axis=1))
                before = np.where(texts[marked] == "", "", texts[marked] + ". ")
                named = _names(mask[rows[marked]][:, order], names)
                texts[marked] = before + f"{wording}: " + named
        flags: list[str] = texts.tolist()
        return flags

    def _lost(self, rows: Ints) -> dict[int, list[str]]:
        lost: dict[int, list[str]] = {}
        for place, values in self.impossible.items():
            given = self.saved.schema.inputs[place]
            for line in np.flatnonzero(~np.isnan(values[rows])).tolist():
                value = amount(given, values[rows[line]])
                lost.setdefault(line, []).append(f"{given.name} {value}")
        return lost


def assess(
    saved: SavedModel,
    X: Floats,
    unseen: Bools | None = None,
    unreadable: Bools | None = None,
    accepted: Collection[str] = (),
    impossible: Mapping[int, Floats] | None = None,
) -> Assessment:
    """A value in an `accepted` column is flagged, but sends nobody to be assessed by hand."""
    model, summary = saved.model, saved.summary
    if (
        np.fmax.reduce(X, None, initial=0) > _LARGEST
        or np.fmin.reduce(X, None, initial=0) < -_LARGEST
    ):
        X = np.clip(X, -_LARGEST, _LARGEST)
    used = np.zeros(len(model.features), dtype=bool)
    used[model.used_features] = True
    amounts = used & [not feature.is_categorical for feature in model.features]
    inputs = [each.name in accepted for each in saved.schema.inputs]
    is_accepted = np.array([any(inputs[place] for place in own) for own in saved.schema.made_of])
    missing = np.isnan(X)
    imputed = missing & used
    unseen = np.zeros_like(missing) if unseen is None else unseen & used
    unreadable = imputed & (False if unreadable is None else unreadable)
    impossible, other_unit = impossible or {}, np.zeros(len(X), dtype=bool)
    for place, values in impossible.items():
        made = np.array([place in own for own in saved.schema.made_of])
        imputed[np.ix_(~np.isnan(values), made)] = False
        if not inputs[place]:
            other_unit |= in_another_unit(saved.schema.inputs[place].measure, values)
    outside = ((summary.low > X) | (summary.high < X)) & amounts
    below, above = summary.fences
    far = ((below > X) | (above < X)) & (amounts & ~is_accepted)
    with np.errstate(all="ignore"):
        answers = model.predict(X)
        predicted = model.outcome.type.triage_score(answers)
    judged = np.where(is_accepted, np.nan, X) if is_accepted.any() else X
    return Assessment(
        saved,
        X,
        predicted,
        answers,
        summary.has_too_little(~missing, model.used_features),
        far.any(axis=1) | summary.outlier_detector.is_unlike(judged) | ~np.isfinite(predicted),
        {
            FAR: far,
            OUTSIDE: outside & ~far,
            "Unseen value, imputed": unseen & missing,
            "Rare or new value, scored as the cohort's rare ones": unseen & ~missing,
            "Unreadable, imputed": unreadable,
            "Missing, imputed": imputed & ~(unseen | unreadable),
        },
        impossible,
        other_unit,
    )


def _names(mask: Bools, names: NDArray[np.object_]) -> NDArray[np.object_]:
    """For each row, the names of its marked columns. Every row has at least one."""
    marked = names[np.nonzero(mask)[1]].tolist()
    counts = mask.sum(axis=1)
    texts = [
        ", ".join(marked[start : start + count])
        if count <= _MOST_NAMED
        else f"{', '.join(marked[start : start + _MOST_NAMED])} and {count - _MOST_NAMED} more"
        for start, count in zip((np.cumsum(counts) - counts).tolist(), counts.tolist(), strict=True)
    ]
    return np.array(texts, dtype=object)
