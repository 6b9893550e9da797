"""How risks by a horizon are shown: as a binary outcome's are, with curves over time."""

from dataclasses import replace

from wardlight.core.dataset import Outcome
from wardlight.core.figures.survival import curves_by_band
from wardlight.core.outcomes.time_to_event import TimeToEvent
from wardlight.core.report.section import Panel
from wardlight.core.report.views.binary import BinaryView
from wardlight.core.validation import cuts
from wardlight.core.validation.confusion import Confusion
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.predictions import Predictions


class TimeToEventView(BinaryView):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.horizon = TimeToEvent(outcome).horizon

    def matrix(self, confusion: Confusion, cut: float, height: int) -> Panel:
        sides = replace(
            self.outcome, event_label=self.outcome.type.subject, other_label="Not by then"
        )
        return BinaryView(sides).matrix(confusion, cut, height)

    def overview(self, held_out: Predictions, cut: float, height: int) -> dict[str, Panel]:
        kind = self.outcome.type
        matrix = self.matrix(kind.confusion(held_out, cut), cut, height).figure
        estimated = ", estimated" if held_out.weights is not None else ""
        bands = kind.first_bands(held_out, cut)
        estimator = "Aalen-Johansen" if self.horizon.competing else "Kaplan-Meier"
        limits = " and ".join(map(kind.scale.band_limit, (bands.low, bands.high)))
        return {
            "confusion": Panel(f"Confusion matrix at {cuts.printed(cut)}{estimated}", matrix),
            "curves": Panel(
                f"{estimator}: bands cut at {limits}",
                curves_by_band(held_out, bands, self.horizon, height),
            ),
        }

    @property
    def outcome_words(self) -> str:
        horizon = self.horizon
        competing = f" and “{horizon.competing}” as a competing event" if horizon.competing else ""
        return (
            f"“{self.outcome.type.subject}”, with follow-up in {' to '.join(horizon.columns)}"
            f"{competing}; any other end of follow-up was censoring"
        )

    def intervals(self, held_out: Predictions) -> str:
        return (
            "Metrics, calibration and net benefit are those at the horizon, with patients weighted "
            "by the inverse of their Kaplan-Meier chance of remaining uncensored. That supposes "
            "censoring to be unrelated to prognosis. The C-index is Harrell's, over all the "
            f"follow-up. {super().intervals(held_out)} They take the weights as known."
        )

    def output(self, evaluation: Evaluation, threshold: Threshold) -> list[str]:
        return [
            "Cox regression learns from all the follow-up. Any other learner is given the patients "
            "whose outcome at the horizon is known, resampled within each fit by their inverse "
            "probability of censoring.",
            *super().output(evaluation, threshold),
        ]
