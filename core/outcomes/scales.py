"""How the one number that triage sorts by is bounded and written. Several kinds share a scale."""

from math import floor, isfinite, log10

from wardlight.core.triage.wording import number


class Scale:
    """Any number, in the outcome's own units."""

    noun, plural = "prediction", "predictions"
    link_noun = "prediction"  # what a recalibration shifts
    calibrated = "predictions by a straight line"  # what a model's scores become, and how
    valid = "a number"
    is_risk = False
    is_reversible = True  # whether the user may say that the low end is the urgent one
    # As people read and type it: multiplied by `factor`, between the limits, and with the suffix.
    factor, suffix, tick_format = 1, "", ""
    cell_format, range_mode = "%.4g", "normal"  # in a page's table, and on a chart's axis
    limits: tuple[float | None, float | None] = (None, None)

    def holds(self, value: float) -> bool:
        return isfinite(value)

    def text(self, value: float) -> str:
        return number(value)

    def band_limit(self, value: float) -> str:
        return number(value)

    def change(self, step: float) -> str:
        """Not an arrow, which beside a result would be read as "raised" or "low"."""
        return f"{step:+.3g}"

    def places(self, largest: float) -> int:
        """The decimal places of a sum whose largest term is that."""
        return max(3 - floor(log10(largest or 1)), 0)

    def total(self, value: float, places: int) -> str:
        return f"{round(self.factor * value, places):z,.{places}f}{self.suffix}"


class UrgencyScale(Scale):
    """An expected level, from 0 for the mildest to 100 for the worst."""

    noun, plural, link_noun = "urgency", "chances", "log-odds"
    calibrated = "risks by Platt scaling"
    valid = "an urgency from 0 to 100, such as 60"
    is_reversible = False
    limits = (0.0, 100.0)

    def holds(self, value: float) -> bool:
        return 0 <= value <= 100

    def text(self, value: float) -> str:
        # Rounded down, so that it never reads as a band's limit which it has not reached.
        return str(floor(value))

    def change(self, step: float) -> str:
        return f"{step:+z.1f}"

    def places(self, largest: float) -> int:
        return 1


class RiskScale(Scale):
    noun, plural = "risk", "risks"
    link_noun = "log-odds"
    calibrated = "risks by Platt scaling"
    valid = "a risk between 0 and 1, such as 0.2"
    is_risk, is_reversible = True, False
    factor, suffix, tick_format = 100, "%", ".0%"
    cell_format, range_mode = "percent", "tozero"
    limits = (0.0, 100.0)
    # No model can promise 0% or 100%.
    _LEAST, _MOST = 0.001, 0.99

    def holds(self, value: float) -> bool:
        return 0 <= value <= 1

    def text(self, value: float) -> str:
        if value < self._LEAST:
            return "<0.1%"
        if value > self._MOST:
            return ">99%"
        return f"{value:.1%}" if value < 0.0995 else f"{value:.0%}"

    def band_limit(self, value: float) -> str:
        """One that was set is shown whole. One that is a patient's own risk has endless digits."""
        whole = f"{100 * value:.12g}"
        return f"{whole}%" if len(whole) <= 8 else f"{100 * value:.3g}%"

    def change(self, step: float) -> str:
        return f"{100 * step:+z.1f}"

    def places(self, largest: float) -> int:
        return 1

    def total(self, value: float, places: int) -> str:
        is_extreme = not self._LEAST <= value <= self._MOST
        return self.text(value) if is_extreme else super().total(value, places)
