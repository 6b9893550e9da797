"""An equation as scales of points, which a ruler can work out."""

from dataclasses import dataclass

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.discreet import Discreet
from wardlight.core.equation.equation import Effect, Equation
from wardlight.core.fitting.calibrator import Calibrator, log_odds

MOST_POINTS = 100


@dataclass(frozen=True, eq=False)
class Axis(Discreet):
    effect: Effect
    values: Floats  # between which the points run straight; or every category
    least: float  # the height that earns no points


@dataclass(frozen=True, eq=False)
class Nomogram(Discreet):
    equation: Equation
    axes: tuple[Axis, ...]
    point: float  # what one adds to the sum

    def points(self, axis: Axis, values: Floats) -> Floats:
        return (axis.effect.heights(values)[:, 0] - axis.least) / self.point

    @property
    def at_no_points(self) -> Floats:
        """The sum for each answer."""
        return self.equation.baselines + sum(axis.least for axis in self.axes)

    def answers(self, totals: Floats) -> Floats:
        """Totals × answers."""
        equation = self.equation
        found = Calibrator(equation.link).apply(self.at_no_points + self.point * totals[:, None])
        return equation.last_step.apply(log_odds(found)) if equation.last_step else found


def nomogram_of(equation: Equation, lows: Floats, highs: Floats) -> Nomogram | None:
    """Over those ranges of the features. None unless one total gives every answer."""
    if equation.sums > 1 or equation.reference_class:
        return None
    axes, widest = [], 0.0
    for effect in equation.effects:
        values = np.clip([lows[effect.place], highs[effect.place]], *effect.limits)
        if effect.form != "line":
            levels = np.arange(len(effect.feature.levels), dtype=float)
            values = effect.knots if effect.form == "curve" else levels
        heights = effect.heights(np.append(values, np.nan))[:, 0]
        axes.append(Axis(effect, values, float(heights.min())))
        widest = max(widest, float(np.ptp(heights)))
    return Nomogram(equation, tuple(axes), widest / MOST_POINTS) if widest else None
