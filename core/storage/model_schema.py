"""The layout of a model file. docs/reference/model-file.md says what its parts mean."""

from typing import Any, Literal

from msgspec import field

from wardlight.core.arrays import Floats, Ints
from wardlight.core.storage import choices_schema as choices
from wardlight.core.storage.choices_schema import Names
from wardlight.core.storage.document import Schema


class Linear(Schema):
    weights: Floats
    bias: float


class Network(Schema):
    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_bias: float


class Kernel(Schema):
    centres: Floats
    weights: Floats
    bias: float
    width: float
    kernel: Literal["gaussian", "polynomial", "linear"]
    degree: int
    combination: Literal["sum", "mean", "log_odds"]
    masses: Floats


class Trees(Schema):
    starts: Ints
    feature: Ints
    threshold: Floats
    left: Ints
    value: Floats
    offset: float
    decimals: int | None = None


class Preparation(Schema):
    source: Ints
    level: Ints
    fill: Floats
    centre: Floats
    scale: Floats
    knots: Floats
    knot_scores: Floats
    limits: Floats


class Calibrator(Schema):
    link: Literal["logistic", "clipped", "cloglog", "none", "exponential", "cumulative", "softmax"]
    intercept: float
    slope: float
    decimals: int | None = None
    shifts: tuple[float, ...] = ()


class Member(Schema):
    preparation: Preparation
    shape: Literal["linear", "network", "kernel", "trees"]
    predictor: Any  # laid out as its shape says
    calibrator: Calibrator
    split: int = 0


class Measure(Schema):
    name: str = ""
    units: Names = ()
    low: float | None = None
    high: float | None = None
    zero_missing: bool = False


class Feature(Schema):
    name: str
    levels: Names
    unit: str
    measure: Measure = field(default_factory=Measure)


class Horizon(Schema):
    time: float
    columns: Names
    unit: str
    competing: str


class Outcome(Schema):
    column: str
    kind: choices.OutcomeKind
    event_label: str
    other_label: str
    label: str = ""
    worse: choices.End = None
    levels: Names = ()
    urgent: Names = ()
    horizon: Horizon | None = None


class Model(Schema):
    features: tuple[Feature, ...]
    outcome: Outcome
    members: tuple[()]  # they are in Content
    recalibration: Calibrator | None


class Source(Schema):
    name: str
    digest: str
    digest_suffix: str
    options: choices.ReadOptions
    names_patients: bool


class Column(Schema):
    name: str
    key: str
    place: int
    kind: choices.Kind
    unit: str
    decimal: choices.Mark
    day_first: bool | None
    missing_codes: Names
    levels: Names
    yes_no: bool
    had_twin: bool
    blank_is_no: bool = False
    undetected: float | None = None
    aliases: tuple[tuple[str, str], ...] = ()
    magnitude: float | None = None
    measure: Measure = field(default_factory=Measure)
    zeros_matter: bool = False


class Reading(Schema):
    columns: tuple[Column, ...]
    width: int
    separator: str | None
    mixed_marks: bool
    brackets: choices.Brackets = None
    on: Names = ()
    spread: Names = ()


class Coding(Schema):
    outcome: Outcome
    events: Names
    others: Names
    unknown: Names = ()
    values: tuple[Names, ...] = ()
    competing: Names = ()
    censored: Names = ()


class Facts(Schema):
    fixed: Names = ()
    changing: Names = ()


class Cohort(Schema):
    reading: Reading
    choices: choices.CohortChoices
    features: tuple[Feature, ...]
    coding: Coding
    filled_down: bool
    steady: Names
    too_rare: Names = ()
    facts: Facts = field(default_factory=Facts)
    sources: tuple[Feature, ...] = ()
    outcome_sources: tuple[Feature, ...] = ()


class OutlierDetector(Schema):
    features: Ints
    knots: Floats
    scores: Floats
    precision: Floats
    limit: float


class Summary(Schema):
    typical: Floats
    quantiles: Floats
    nonzero: Floats
    nonzero_patients: Ints
    level_shares: tuple[tuple[float, ...], ...]
    importance: Floats = field(name="reliance")
    usual_known: float
    least_known: float
    usual_count: float
    outlier_detector: OutlierDetector = field(name="likeness")


class Bands(Schema):
    high: float
    low: float
    lowest_first: bool = False


class BinnedOutcomes(Schema):
    edges: Floats
    rows: Floats
    totals: Floats


class Interval(Schema):
    half_width: float
    coverage: float | None


class Performance(Schema):
    cohort: str
    patients: int
    events: int | None
    how: str
    stored: dict[str, tuple[float | None, float | None, float | None]]


class VerdictItem(Schema):
    topic: str
    status: Literal["good", "caution", "poor", "note", "pending"]
    headline: str
    sentence: str
    evidence: Names


class Card(Schema):
    method: str
    made: str
    development: Performance
    threshold: float | None
    verdict: tuple[VerdictItem, ...]
    recalibration: Performance | None
    development_verdict: tuple[VerdictItem, ...] | None = None


class About(Schema):
    model: Model
    recipe: choices.Recipe
    validation: choices.Validation
    threshold: choices.Threshold
    source: Source = field(name="origin")
    schema: Cohort = field(name="memory")
    summary: Summary
    bands: Bands
    binned_outcomes: BinnedOutcomes = field(name="record")
    interval: Interval | None
    card: Card
    sources_summary: Summary | None = None


class Content(Schema):
    about: About
    members: tuple[Member, ...]
