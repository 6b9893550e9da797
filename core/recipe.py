"""The whole method as one value.

The catalogue is imported only on use: it loads scikit-learn, which a saved model has no need of.
"""

from dataclasses import dataclass
from typing import Any

from core.errors import WardlightError
from core.models.entry import Scaling, Settings, Value
from core.sample import OutcomeKind
from core.training_set import Selection


@dataclass(frozen=True)
class Recipe:
    model: str
    settings: tuple[tuple[str, Value], ...]
    scaling: Scaling = "standard"
    selection: Selection = "all"
    neighbours: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.selection, int) and self.selection < 1:
            raise WardlightError("Keep at least one feature.")
        if self.neighbours < 1:
            raise WardlightError("Relief needs at least one neighbour.")

    @classmethod
    def of(
        cls, model: str, kind: OutcomeKind, settings: Settings | None = None, **method: Any
    ) -> "Recipe":
        """A recipe whose settings are checked and completed, so that equal methods are equal."""
        from core.models.catalogue import resolve

        return cls(model, tuple(resolve(model, settings or {}, kind).items()), **method)

    def takes_scaling(self, kind: OutcomeKind) -> bool:
        from core.models.catalogue import CATALOGUE

        members = CATALOGUE[self.model].build(dict(self.settings), kind, self.seed)
        return not all(member.scaling for member in members)

    def describe(self, kind: OutcomeKind) -> str:
        """The model's title, its choices, and whatever else differs from the defaults."""
        from core.models.catalogue import CATALOGUE, controls

        details = []
        for parameter, value in controls(self.model, dict(self.settings), kind):
            if parameter.choices:
                details.append(parameter.choices[str(value)])
            elif value != parameter.default:
                details.append(f"{parameter.key.replace('_', ' ')} {value:g}")
        if self.scaling != "standard" and self.takes_scaling(kind):
            details.append("scaled 0 to 1" if self.scaling == "range" else "scaled by rank")
        if self.selection != "all":
            kept = "positive weights" if self.selection == "relief" else f"top {self.selection}"
            details.append(f"Relief's {kept}")
        title = CATALOGUE[self.model].title
        return f"{title} ({', '.join(details)})" if details else title
