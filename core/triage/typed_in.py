"""One patient whose values are typed in, afresh or over those in a file."""

from collections.abc import Mapping

import numpy as np

from wardlight.core.triage.assessment import Assessment, assess
from wardlight.core.triage.matching.matched_file import MatchedFile
from wardlight.core.triage.saved.saved_model import SavedModel


def assess_typed(
    saved: SavedModel, typed: Mapping[int, float], ward: MatchedFile | None = None, entry: int = 0
) -> Assessment:
    """`typed` is by feature. Given a `ward`, the other values are those of its `entry`."""
    places = list(typed)
    values = np.full((1, len(saved.model.features)), np.nan) if ward is None else ward.X[[entry]]
    values[0, places] = list(typed.values())
    if ward is None:
        return assess(saved, values)
    unseen, unreadable = ward.unseen[[entry]], ward.patients.unreadable[[entry]]
    unseen[0, places] = False
    return assess(saved, values, unseen, unreadable, ward.fixes.accepted)
