"""Check a model in use: what its past lists said, against what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.audit import sequential
from wardlight.core.audit.drift import Drift, find_drift, first_inputs
from wardlight.core.audit.joining import UNDATED, Joined, join, known_by, models_note
from wardlight.core.audit.outcomes_file import AuditChoices, Outcomes, read_outcomes
from wardlight.core.audit.tally import Tally, date_of, periods, tally
from wardlight.core.audit.yardsticks import Means, yardstick_of
from wardlight.core.dataset import Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.reading.combining.bundle import NamedFile
from wardlight.core.outcomes.scales import Scale
from wardlight.core.triage.bands import NAMES
from wardlight.core.triage.routine.past_list import PastList, in_order, read_list
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.intervals import Estimate

RAISED, LOWERED = "Raised by a clinician", "Lowered by a clinician"


@dataclass(frozen=True, eq=False)
class Audit(Discreet):
    lists: tuple[PastList, ...]  # oldest first
    outcomes: Outcomes
    saved: SavedModel | None
    joined: Joined
    models_note: str

    @property
    def outcome(self) -> Outcome:
        return self.outcomes.outcome

    @property
    def scale(self) -> Scale:
        return self.outcome.type.scale

    @property
    def yardstick(self) -> Means:
        return yardstick_of(self.outcome)

    @cached_property
    def answered(self) -> pd.DataFrame:
        """The patients who were ever given an answer."""
        patients = self.joined.patients.dropna(subset="predicted")
        return patients.assign(period=periods(patients["day"]))

    @cached_property
    def overall(self) -> Tally:
        return tally(self.answered, self.yardstick)

    @cached_property
    def by_period(self) -> dict[str, Tally]:
        return self._by(self.answered, self.answered["period"])

    @cached_property
    def by_band(self) -> dict[str, Tally]:
        """By the model's own band, with those whom it never gave an answer."""
        patients = self.joined.patients.sort_values("model_band")
        return self._by(patients, patients["model_band"].map(dict(enumerate(NAMES))))

    @cached_property
    def by_overruling(self) -> dict[str, Tally]:
        lines = self.joined.overruled
        is_raised = (lines["band"] < lines["model_band"]).sort_values(ascending=False)
        return self._by(lines.loc[is_raised.index], is_raised.map({True: RAISED, False: LOWERED}))

    def _by(self, patients: pd.DataFrame, labels: pd.Series) -> dict[str, Tally]:
        groups = patients.groupby(labels, sort=False)
        return {str(label): tally(group, self.yardstick) for label, group in groups}

    @cached_property
    def settled(self) -> pd.DataFrame:
        """The patients with an outcome, of the periods in which nearly all have one."""
        done = [label for label, each in self.by_period.items() if each.is_settled]
        return self.answered[self.answered["period"].isin(done)].dropna(subset="observed")

    @cached_property
    def fared_badly(self) -> pd.DataFrame:
        """Those who had the event, or else an outcome that lies in the high band."""
        known = self.answered.dropna(subset="observed")
        bands = self.saved.bands if self.saved else None
        return known[self.yardstick.is_bad(known["observed"].to_numpy(), bands)]

    @property
    def missed(self) -> pd.DataFrame:
        return self.fared_badly[~self.fared_badly["was_high"]]

    @cached_property
    def inputs(self) -> pd.DataFrame:
        return first_inputs(self.lists, self.joined.patients, self.saved)

    @cached_property
    def drift(self) -> tuple[Drift, ...] | None:
        return find_drift(self.inputs, self.joined.patients, self.saved)

    @cached_property
    def auroc(self) -> Estimate:
        known = self.answered.dropna(subset="observed")
        return self.yardstick.auroc(known["observed"].to_numpy(), known["predicted"].to_numpy())

    @property
    def is_bounded(self) -> bool:
        """Whether answers and outcomes are shares of a worst case, as the sequential rule needs."""
        return self.scale.limits[1] is not None

    def _shares(self, patients: pd.DataFrame) -> tuple[Floats, Floats]:
        worst = (self.scale.limits[1] or 1) / self.scale.factor
        return patients["predicted"].to_numpy() / worst, patients["observed"].to_numpy() / worst

    @cached_property
    def alarm(self) -> tuple[str, bool] | None:
        """The date of the list that raised it, if any, and whether outcomes ran above answers."""
        if not self.is_bounded:
            errors = (self.settled["observed"] - self.settled["predicted"]).to_numpy()
            return ("", bool(errors.mean() > 0)) if sequential.is_biased(errors) else None
        day: Ints = self.answered["day"].to_numpy()
        first = day[day != UNDATED].min() if (day != UNDATED).any() else UNDATED
        found = sequential.first_alarm(np.maximum(day, first), *self._shares(self.answered))
        return found and (date_of(found[0]), found[1])

    @property
    def can_tell(self) -> bool:
        """Whether the lack of an alarm means anything."""
        if self.is_bounded:
            return sequential.rules_out_change(*self._shares(self.settled))
        return len(self.settled) >= sequential.FEWEST_AMOUNTS


def check_lists(
    outcomes: NamedFile, lists: Sequence[NamedFile], saved: SavedModel | None, choices: AuditChoices
) -> Audit:
    if saved and (why := saved.outcome.type.why_no_order):
        raise WardlightError(
            f"{why}, so this model's lists put nobody first and there is nothing in them to "
            "check. Validate it on a file of patients with their outcomes instead."
        )
    if not lists:
        raise WardlightError("Give at least one list that Wardlight exported.")
    past = in_order(read_list(data, name, saved, choices.identifier) for name, data in lists)
    note = models_note(past, saved, choices.mix_models)
    found = read_outcomes(outcomes[1], outcomes[0], known_by(past, choices), saved, choices)
    audit = Audit(tuple(past), found, saved, join(past, found), note)
    if audit.answered.empty:
        raise WardlightError("No patient on these lists has an answer that could be checked.")
    return audit
