"""The choices behind a saved model, in terms of its cohort's file as that is read today.

An earlier release may have named the columns under a two-row header differently, or set other
columns aside. The model's own names and predictors stand.
"""

from dataclasses import replace

from wardlight.core.dataset import Feature
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.reading.combining.files import arrange_files
from wardlight.core.intake.table import ColumnOptions, ReadOptions
from wardlight.core.triage.saved.saved_model import SavedModel


def reading_behind(saved: SavedModel, content: bytes) -> ReadOptions:
    options = saved.source.options
    keys = {heading.place: heading.key for heading in arrange_files(content, "", options).headings}
    moved = [c for c in saved.schema.reading.columns if keys.get(c.place, c.key) != c.key]
    if not moved:
        return options
    columns = {key: own for key, own in options.columns.items() if key in keys.values()}
    for column in moved:
        own = options.columns.get(column.key, ColumnOptions())
        columns[keys[column.place]] = replace(own, name=column.name)
    return replace(options, columns=columns)


def questions_behind(saved: SavedModel) -> tuple[CohortChoices, ...]:
    """Its choices as they were saved, then with more spelled out of what they meant at the time."""
    choices = saved.schema.choices
    if saved.bands.lowest_first:  # all that an earlier release knew of the worse end
        choices = replace(choices, worse="low")
    named = replace(choices, only=_names(saved.model.features), include=(), exclude=())
    return choices, named, replace(named, trust_patient=True)


def has_its_predictors(saved: SavedModel, cohort: Cohort) -> bool:
    return _names(cohort.sample.features) == _names(saved.model.features)


def _names(features: tuple[Feature, ...]) -> tuple[str, ...]:
    return tuple(feature.name for feature in features)
