"""How sure an equation's weights are."""

from dataclasses import dataclass
from math import nan

import numpy as np

from wardlight.core.arrays import Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.validation.intervals import Estimate

# Per SD of the inputs. Only a weight that the patients leave unbounded has so large a variance.
_UNBOUNDED = 400.0
UNKNOWN = Estimate(nan, nan, nan)


@dataclass(frozen=True, eq=False)
class Uncertainty(Discreet):
    """A fit of the model's inputs. Each array begins with an axis for the equation's sums."""

    weights: Floats
    covariance: Floats
    inverse_information: Floats
    spreads: Floats  # of the inputs
    reach: float  # of a 95% interval, in standard errors
    is_robust: bool

    def estimate(self, inputs: Ints, contrast: Floats, which: int) -> Estimate:
        """Unknown where findings separate the outcomes or repeat each other."""
        block = np.ix_(inputs, inputs)
        size = np.square(contrast / self.spreads[inputs]).sum()
        if contrast @ self.inverse_information[which][block] @ contrast > _UNBOUNDED * size:
            return UNKNOWN
        value = float(contrast @ self.weights[which, inputs])
        reach = float(self.reaches(inputs, contrast[None], which)[0])
        return Estimate(value, value - reach, value + reach)

    def reaches(self, inputs: Ints, contrasts: Floats, which: int) -> Floats:
        """Half the width of each contrast's interval."""
        variances = (contrasts @ self.covariance[which][np.ix_(inputs, inputs)] * contrasts).sum(1)
        return np.asarray(self.reach * np.sqrt(variances.clip(0)))
