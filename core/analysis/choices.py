"""Every choice that a user can make, as one frozen value that msgspec can store.

A choice that does not apply at present, such as a pin for another kind of outcome, stays here
until it applies again. `Method` says which are in force.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from wardlight.core.analysis.derived import by_value
from wardlight.core.analysis.later import LaterChoices
from wardlight.core.fitting.training_set import Selection
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.table import ReadOptions
from wardlight.core.models.entry import Scaling, Value
from wardlight.core.recipe import Recipe
from wardlight.core.relief import DEFAULT_RELIEF, Relief
from wardlight.core.triage.bands import BandRule
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.rival_use import RivalUse
from wardlight.core.validation.sample_size import NOTHING_PUBLISHED, Published
from wardlight.core.validation.splits import Validation


@dataclass(frozen=True)
class ModelChoices:
    """What was set for one model, so that coming back to it finds it as it was left."""

    settings: tuple[tuple[str, Value], ...] = ()
    scaling: Scaling | None = None
    # A paper's settings, or an opened row, bring these with them for that model alone.
    selection: Selection | None = None
    relief: Relief | None = None


@dataclass(frozen=True)
class KindChoices:
    """What holds for every outcome of one kind."""

    models: Mapping[str, ModelChoices] = field(default_factory=dict)
    pinned: tuple[Recipe, ...] = ()


@dataclass(frozen=True)
class OutcomeChoices:
    """What means something for one outcome only."""

    threshold: Threshold = field(default_factory=Threshold)
    published: Published = NOTHING_PUBLISHED
    bands: BandRule = field(default_factory=BandRule)


@dataclass(frozen=True)
class CheckRequest:
    name: str  # in CHECKS
    recipe: Recipe
    column: str = ""  # to group by, under its name in the file


@dataclass(frozen=True)
class Work:
    """What has been run on one cohort's folds."""

    tried: tuple[Recipe, ...] = ()  # one at a time
    compared: tuple[Recipe, ...] = ()  # in a line-up or a sweep
    checks: tuple[CheckRequest, ...] = ()

    def rekeyed(self, keys: Mapping[str, str]) -> "Work":
        """Once the file's own names for its columns are read differently."""
        checks = (replace(each, column=keys.get(each.column, each.column)) for each in self.checks)
        return replace(self, checks=tuple(checks))


@dataclass(frozen=True)
class Choices:
    reading: ReadOptions = field(default_factory=ReadOptions)
    cohort: CohortChoices = field(default_factory=lambda: CohortChoices(""))
    asked_before: Mapping[str, CohortChoices] = field(default_factory=dict)  # by outcome column
    confirmed: tuple[str, ...] = ()  # the columns that are known at triage
    model: str = ""  # "" for plain regression
    scaling: Scaling | None = None  # for every model; None leaves each its usual one
    selection: Selection = "all"
    relief: Relief = DEFAULT_RELIEF
    validation: Validation = field(default_factory=Validation)
    by_kind: Mapping[str, KindChoices] = field(default_factory=dict)
    by_outcome: Mapping[str, OutcomeChoices] = field(default_factory=dict)  # see Setup.outcome_id
    work: Mapping[str, Work] = field(default_factory=dict)  # see Setup.folds_id
    lineup: Literal["defaults", "papers", "pinned"] = "defaults"  # pins enter every line-up
    rivals: tuple[str, ...] = ()
    rival_uses: Mapping[str, RivalUse] = field(default_factory=dict)  # by column
    swept_model: str = ""  # "" follows `model`
    swept_setting: str = ""
    external: LaterChoices = field(default_factory=LaterChoices)
    recalibrate: bool = False
    triage: LaterChoices = field(default_factory=LaterChoices)
    opened_bands: BandRule = field(default_factory=BandRule)  # of a model opened from a file

    def __hash__(self) -> int:
        return hash(tuple(map(by_value, vars(self).values())))
