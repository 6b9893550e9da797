"""The whole method as one value.

The catalogue is imported only on use: it loads scikit-learn, which a saved model has no need of.
"""

from dataclasses import dataclass, replace
from typing import Any

from wardlight.core.dataset import OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.training_set import Selection
from wardlight.core.models.entry import Member, Preset, Scaling, Settings, Value
from wardlight.core.relief import DEFAULT_RELIEF, Relief

_SCALED = {
    "robust": "robust scaling",
    "rank": "scaled by rank",
    "standard": "standard scaling",
    "range": "scaled 0 to 1",
}


@dataclass(frozen=True)
class Recipe:
    model: str
    settings: tuple[tuple[str, Value], ...]
    scaling: Scaling = "robust"
    selection: Selection = "all"
    relief: Relief = DEFAULT_RELIEF
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.selection, int) and self.selection < 1:
            raise WardlightError("Keep at least one feature.")

    @classmethod
    def of(
        cls,
        model: str,
        kind: OutcomeKind,
        settings: Settings | None = None,
        scaling: Scaling | None = None,
        **method: Any,
    ) -> "Recipe":
        """A recipe whose settings are checked and completed, so that equal methods are equal."""
        from wardlight.core.models.catalogue import CATALOGUE, resolve

        resolved = tuple(resolve(model, settings or {}, kind).items())
        return cls(model, resolved, scaling or CATALOGUE[model].scaling, **method)

    @classmethod
    def as_published(cls, model: str, kind: OutcomeKind, preset: Preset, **method: Any) -> "Recipe":
        """A paper's settings, with its scaling and the published Relief."""
        relief = replace(method.get("relief", DEFAULT_RELIEF), algorithm="classic")
        paper = method | {"scaling": preset.scaling, "relief": relief}
        return cls.of(model, kind, preset.settings, **paper)

    def members(self, kind: OutcomeKind) -> tuple[Member, ...]:
        """The model's estimators, unfitted."""
        from wardlight.core.models.catalogue import CATALOGUE, learnt_as

        entry = CATALOGUE[self.model]
        kind = kind if kind in entry.outcomes else learnt_as(kind)
        return entry.build(dict(self.settings), kind, self.seed)

    def takes_scaling(self, kind: OutcomeKind) -> bool:
        return not all(member.scaling for member in self.members(kind))

    def is_seeded(self, kind: OutcomeKind) -> bool:
        return any("random_state" in each.estimator.get_params() for each in self.members(kind))

    def describe(self, kind: OutcomeKind) -> str:
        """The model's title, its variant, and whatever else differs from the defaults."""
        from wardlight.core.models.catalogue import CATALOGUE, controls

        details = [form] if (form := CATALOGUE[self.model].forms.get(kind)) else []
        for parameter, value in controls(self.model, dict(self.settings), kind):
            is_changed = value != parameter.default
            # The first choice, such as the kernel, is the variant.
            if parameter.choices and (is_changed or not details):
                details.append(parameter.choices[str(value)])
            elif is_changed:
                details.append(f"{parameter.key.replace('_', ' ')} {value:g}")
        if self.scaling != CATALOGUE[self.model].scaling and self.takes_scaling(kind):
            details.append(_SCALED[self.scaling])
        if self.selection != "all":
            details.append(self.describe_selection())
        title = CATALOGUE[self.model].title
        return f"{title} ({', '.join(details)})" if details else title

    def describe_selection(self) -> str:
        if self.selection == "all":
            return "all"
        kept = "positive weights" if self.selection == "relief" else f"top {self.selection}"
        return f"{self.relief.title}'s {kept}"
