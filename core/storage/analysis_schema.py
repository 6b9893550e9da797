"""The layout of an analysis file. docs/reference/analysis-file.md says what its parts mean."""

from typing import Literal

from wardlight.core.storage import choices_schema as shared
from wardlight.core.storage.choices_schema import Names, Recipe, Relief, Scaling, Selection
from wardlight.core.storage.document import Schema


class ModelChoices(Schema):
    settings: shared.Settings
    scaling: Scaling | None
    selection: Selection | None
    relief: Relief | None


class KindChoices(Schema):
    models: dict[str, ModelChoices]
    pinned: tuple[Recipe, ...]


class Published(Schema):
    r2: float | None
    auroc: float | None


class BandRule(Schema):
    high: float | None
    low: float | None
    sensitivity: float | None
    capacity: int | None
    lowest_first: bool | None


class OutcomeChoices(Schema):
    threshold: shared.Threshold
    published: Published
    bands: BandRule


class CheckRequest(Schema):
    name: str
    recipe: Recipe
    column: str


class Work(Schema):
    tried: tuple[Recipe, ...]
    compared: tuple[Recipe, ...]
    checks: tuple[CheckRequest, ...]


class Conversion(Schema):
    factor: float
    offset: float


class ColumnFixes(Schema):
    converted: dict[str, Conversion]
    recoded: dict[str, dict[str, str]]
    left_out: Names
    accepted: Names


class LaterChoices(Schema):
    reading: shared.ReadOptions
    mapping: dict[str, str]
    fixes: ColumnFixes


class RivalUse(Schema):
    side: Literal[">=", ">", "<=", "<"]
    limit: float | None
    levels: Names
    probability: Literal["fraction", "percent", "no"] | None


class Choices(Schema):
    reading: shared.ReadOptions
    cohort: shared.CohortChoices
    asked_before: dict[str, shared.CohortChoices]
    confirmed: Names
    model: str
    scaling: Scaling | None
    selection: Selection
    relief: Relief
    validation: shared.Validation
    by_kind: dict[str, KindChoices]
    by_outcome: dict[str, OutcomeChoices]
    work: dict[str, Work]
    lineup: Literal["defaults", "papers", "pinned"]
    rivals: Names
    rival_uses: dict[str, RivalUse]
    swept_model: str
    swept_setting: str
    external: LaterChoices
    recalibrate: bool
    triage: LaterChoices
    opened_bands: BandRule


Role = Literal["cohort", "external", "triage", "model"]


class File(Schema):
    name: str
    digest: str  # SHA-256 of its bytes
    title: str
    example: str
    content: bytes | None  # only on request
    parts: tuple[tuple[str, str], ...] = ()  # of joined files: each one's name and digest


class Cohort(Schema):
    """What the choices gave, against which another extract is checked."""

    patients: int
    events: int | None
    predictors: Names
    also_used: Names  # as rivals, or to group a check by
    outcome_id: str  # its key in `by_outcome`
    folds_id: str  # and in `work`


class Content(Schema):
    release: str  # of the Wardlight that saved it
    files: dict[Role, File]
    choices: Choices
    withheld: dict[str, int | None]  # for each stand-in, a row of its file that holds the value
    cohort: Cohort | None
