"""One patient whose values are typed in, afresh or over those in a file."""

from collections.abc import Mapping
from math import isnan

import pandas as pd

from wardlight.core.intake.features import encode
from wardlight.core.triage.assessment import Assessment, assess
from wardlight.core.triage.matching.matched_file import MatchedFile
from wardlight.core.triage.saved.saved_model import SavedModel


def assess_typed(
    saved: SavedModel, typed: Mapping[int, float], ward: MatchedFile | None = None, entry: int = 0
) -> Assessment:
    """`typed` is by the input's place: a number in the cohort's unit, or a category's place.

    Given a `ward`, the other values are those of its `entry`, after any conversion.
    """
    schema = saved.schema
    values = pd.DataFrame(index=[0]) if ward is None else ward.patients.values.take([entry])
    for place, number in typed.items():
        given = schema.inputs[place]
        is_level = given.is_categorical and not isnan(number)
        values[given.name] = given.levels[int(number)] if is_level else float(number)
    X, unseen = encode(values, schema.features, schema.too_rare)
    if ward is None:
        return assess(saved, X)
    return assess(saved, X, unseen, ward.patients.unreadable[[entry]], ward.fixes.accepted)
