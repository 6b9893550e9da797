"""How a model declares itself to the catalogue. Widgets, options and tests all derive from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from wardlight.core.dataset import OutcomeKind

if TYPE_CHECKING:  # it loads scikit-learn, which a saved model has no need of
    from wardlight.core.models.base import Estimator

# None means "worked out from the training rows", and is spelled `auto` for users.
Value = str | int | float | None
Settings = Mapping[str, Value]
Scaling = Literal["robust", "rank", "standard", "range"]
# A model whose cut-offs are in the user's units takes its inputs as they are.
InputScaling = Scaling | Literal["none"]
SCALINGS: dict[Scaling, str] = {
    "robust": "Robust",
    "rank": "By rank",
    "standard": "Standard",
    "range": "0 to 1",
}
# The others are the papers', which take every value as it is.
SETS_OUTLIERS_ASIDE: tuple[Scaling, ...] = ("robust", "rank")


@dataclass(frozen=True)
class Hyperparameter:
    """One control. A key may be declared more than once, under `when`s that exclude each other."""

    key: str
    label: str
    help: str
    default: Value
    choices: Mapping[str, str] = field(default_factory=dict)  # value → label
    # The slider's stops, ascending. Any number from the first to the last is allowed,
    # and only whole ones if all the stops are ints.
    steps: tuple[float, ...] = ()
    # It has an effect only while each of these earlier keys, or "outcome", has one of the values.
    when: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Choices that serve only one kind of outcome.
    only_for: Mapping[str, OutcomeKind] = field(default_factory=dict)


@dataclass(frozen=True)
class Paper:
    title: str
    kind: OutcomeKind


PAPERS = {
    "severity": Paper("Severity paper", "binary"),
    "updrs": Paper("UPDRS paper", "continuous"),
}


@dataclass(frozen=True)
class Preset:
    """Settings printed in one of the papers."""

    label: str
    paper: Literal["severity", "updrs"]
    settings: Settings
    scaling: Scaling


@dataclass(frozen=True)
class Member:
    """One estimator of a model, and the preparation that it insists on, if any."""

    estimator: "Estimator"  # unfitted
    scaling: InputScaling | None = None
    missing_indicators: bool = False
    name: str = ""  # among several
    bends: bool = False  # whether each ranked measurement enters as a spline


@dataclass(frozen=True)
class ModelEntry:
    name: str
    title: str
    description: str
    outcomes: tuple[OutcomeKind, ...]
    hyperparameters: tuple[Hyperparameter, ...]
    # From the settings that apply, the outcome's kind and a seed, to the members to blend.
    build: Callable[[Settings, OutcomeKind, int], tuple[Member, ...]]
    presets: tuple[Preset, ...] = ()
    scaling: Scaling = "robust"  # unless another is chosen
    forms: Mapping[OutcomeKind, str] = field(default_factory=dict)  # its name for some kinds
    not_for: Mapping[OutcomeKind, str] = field(default_factory=dict)  # why, where it has no meaning


def builder(
    **estimators: Callable[..., "Estimator"],
) -> Callable[[Settings, OutcomeKind, int], tuple[Member, ...]]:
    """The `build` of a model that is one seeded estimator for each kind of outcome."""

    def build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
        return (Member(estimators[kind](**settings, random_state=seed)),)

    return build
