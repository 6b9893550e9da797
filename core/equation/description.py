"""What a fitted model is: all that the page, the report and the equation's file are made from."""

from dataclasses import dataclass, field
from functools import cached_property
from math import isnan

import pandas as pd

from wardlight.core.discreet import Discreet
from wardlight.core.equation.equation import Equation, equation_of
from wardlight.core.equation.terms import Term, equation_table, terms_of
from wardlight.core.equation.uncertainty import Uncertainty
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fitted import FittedModel
from wardlight.core.intake.rare import RARE
from wardlight.core.phrases import listed
from wardlight.core.recipe import Recipe
from wardlight.core.triage.explaining.points_card import MISSING, PointsCard, points_card
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.saved.summary import CohortSummary


@dataclass(frozen=True, eq=False)
class Description(Discreet):
    model: FittedModel
    recipe: Recipe
    summary: CohortSummary
    too_rare: tuple[str, ...]  # findings whose rare categories cannot speak for a new one
    # The rest needs the cohort, so a saved model has none of it.
    penalty: float | None = None
    ordinary: Uncertainty | None = None  # of a fit with no penalty
    why_no_intervals: str = ""
    bands: Uncertainty | None = None  # of the model's own curves
    drift: dict[str, float] = field(default_factory=dict)  # of each hazard ratio, as a p-value
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # from its training

    @classmethod
    def of(cls, saved: SavedModel) -> "Description":
        why = "Intervals need the cohort, so they are in the report and not in a saved model."
        too_rare = saved.schema.too_rare
        return cls(saved.model, saved.recipe, saved.summary, too_rare, why_no_intervals=why)

    @cached_property
    def if_new(self) -> dict[str, str]:
        """For each finding with categories, what triage makes of one that the model lacks."""
        return {
            each.name: RARE if RARE in each.levels and each.name not in self.too_rare else MISSING
            for each in map(self.model.features.__getitem__, self.model.used_features.tolist())
            if each.is_categorical
        }

    @property
    def on_new_categories(self) -> str:
        rare = [name for name, counts_as in self.if_new.items() if counts_as == RARE]
        among = f"“{RARE}” in {listed(rare, len(rare))}, and elsewhere as " if rare else ""
        return f" A rare or new category counts as {among}missing." * bool(self.if_new)

    @cached_property
    def equation(self) -> Equation | None:
        return equation_of(self.model)

    @cached_property
    def card(self) -> PointsCard | None:
        return points_card(self.model, self.recipe)

    @cached_property
    def terms(self) -> list[Term]:
        return self._terms(self.ordinary if self.has_intervals else None)

    @cached_property
    def unbounded(self) -> list[str]:
        """The terms to which a fit with no penalty can give no one value."""
        terms = self._terms(self.ordinary) if self.ordinary else []
        return list(dict.fromkeys(each.name for each in terms if isnan(each.ordinary.value)))

    def _terms(self, ordinary: Uncertainty | None) -> list[Term]:
        return terms_of(self.equation, self.summary.quantiles, ordinary) if self.equation else []

    @property
    def has_intervals(self) -> bool:
        return self.ordinary is not None and not self.why_no_intervals

    @property
    def is_ordinary(self) -> bool:
        """Whether the model is the very fit that its intervals are of."""
        return self.penalty == 0 and not any(
            abs(term.change - term.ordinary.value) > (term.ordinary.high - term.ordinary.low) / 100
            for term in self.terms
        )

    @property
    def has_table(self) -> bool:
        return self.card is not None or self.equation is not None

    def table(self) -> pd.DataFrame:
        """The model as a file holds it."""
        if self.card:
            table = self.card.table()
            return table.assign(if_new=table["term"].map(self.if_new))
        if self.equation is None:
            raise WardlightError(
                f"The model '{self.recipe.model}' has no equation. Choose a regression, or the "
                "model 'additive' or 'points'."
            )
        table = equation_table(self.equation, self.terms)
        table["if_new"] = table["finding"].map(self.if_new)
        return table.assign(drift_p=table["finding"].map(self.drift)) if self.drift else table
