"""One patient whose values are typed in, afresh or over those in a file."""

from collections.abc import Collection, Mapping
from math import isnan

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Feature
from wardlight.core.intake.features import DATE_UNIT, encode
from wardlight.core.intake.formulas.evaluating import column_of, evaluate, needed_for
from wardlight.core.intake.formulas.operations import Value
from wardlight.core.intake.new_patients import CohortSchema
from wardlight.core.intake.table import Kind
from wardlight.core.intake.values import number_in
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
    lost = {i: x[[entry]] for i, x in ward.impossible.items() if i not in typed} if ward else {}
    for place, number in typed.items():
        given = schema.inputs[place]
        screened = given.measure.with_strays_converted(np.array([number], dtype=np.float64))
        if not given.is_categorical and given.measure.excludes(screened)[0]:
            lost[place], screened = screened, np.array([np.nan])
        is_level = given.is_categorical and not isnan(number)
        values[given.name] = given.levels[int(number)] if is_level else screened[0]
    X, unseen = encode(values, schema.features, schema.too_rare)
    if schema.sources:
        X = with_inputs(schema, X, input_values(saved, typed, ward, entry)[None], typed)
    if ward is None:
        return assess(saved, X, impossible=lost)
    return assess(saved, X, unseen, ward.patients.unreadable[[entry]], ward.fixes.accepted, lost)


def input_values(
    saved: SavedModel, typed: Mapping[int, float], ward: MatchedFile | None = None, entry: int = 0
) -> Floats:
    """What the form holds, by the input's place."""
    values = np.full(len(saved.schema.inputs), np.nan)
    if ward is not None:
        values[:] = ward.patients.supplied.X[entry]
    values[list(typed)] = list(typed.values())
    return values


def with_inputs(
    schema: CohortSchema, X: Floats, inputs: Floats, changed: Collection[int]
) -> Floats:
    """X, with what is derived from the `changed` inputs worked out again.

    The rest stays, since a highest shock index is not that of the highest pulse and pressure.
    """
    added = {each.name for each in schema.choices.derived}
    stale = {
        place: each
        for place, each in enumerate(schema.features)
        if each.name in added and not set(changed).isdisjoint(schema.made_of[place])
    }
    if not stale:
        return X
    names, places = [each.name for each in stale.values()], schema.input_places(stale)
    kinds = {column.name: column.kind for column in schema.reading.columns}
    given = {schema.inputs[place]: inputs[:, place] for place in places}
    sources = {each.name: _value(each, kinds[each.name], x) for each, x in given.items()}
    found = evaluate(needed_for(schema.choices.derived, names), sources)
    values, X = pd.DataFrame({name: column_of(found[name]) for name in names}), X.copy()
    X[:, list(stale)] = encode(values, list(stale.values()), schema.too_rare)[0]
    return X


def _value(given: Feature, kind: Kind, numbers: Floats) -> Value:
    """An input's encoded values, as a formula would have them from a file."""
    if given.unit == DATE_UNIT:
        return Value("date", (numbers * 86_400).round(), name=given.name)
    if not given.is_categorical:
        numbers = given.measure.with_strays_converted(numbers)
        numbers = np.where(given.measure.excludes(numbers), np.nan, numbers)
        return Value("number", numbers, name=given.name)
    if kind != "number":
        return Value("text", numbers, given.levels, given.name)
    codes = np.array([*map(number_in, given.levels), None], dtype=float)
    return Value("number", codes[np.nan_to_num(numbers, nan=-1).astype(int)], name=given.name)
