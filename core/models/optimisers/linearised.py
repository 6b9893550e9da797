"""A least-squares problem, linearised at one point, in Levenberg-Marquardt's two forms.

With errors e and their Jacobian J, the primal form factors JᵀJ (weights × weights) and the dual
form JJᵀ (rows × rows). They give the same steps.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.cholesky import Cholesky


@dataclass(frozen=True, eq=False)
class Primal:
    gram: Floats  # JᵀJ
    gradient: Floats  # Jᵀe

    def step(self, shift: float, pull: Floats) -> Floats:
        """−(JᵀJ + shift·I)⁻¹(Jᵀe + pull). Raises LinAlgError if `shift` is lost in rounding."""
        return -Cholesky(self.gram, shift).solve(self.gradient + pull)


@dataclass(frozen=True, eq=False)
class Dual:
    """J is known only through its products, so it need never be formed."""

    gram: Floats  # JJᵀ
    gradient: Floats
    errors: Floats
    times: Callable[[Floats], Floats]
    transposed_times: Callable[[Floats], Floats]
    # Where J covers only a sample of the rows: the true gradient less the sample's Jᵀe.
    unsampled: Floats | float = 0.0

    def step(self, shift: float, pull: Floats) -> Floats:
        """The same step as `Primal.step`, by the Woodbury identity."""
        slide = (pull + self.unsampled) / shift
        errors = self.errors - self.times(slide)
        return -slide - self.transposed_times(Cholesky(self.gram, shift).solve(errors))


Linearised = Primal | Dual


def effective_weights(linearised: Linearised, decay: float) -> float:
    """γ = Σ λ/(λ + decay) over the eigenvalues, which JᵀJ and JJᵀ share."""
    gram = linearised.gram
    # A factorisation is ten times cheaper than the eigenvalues, and as good unless γ would cancel.
    if 1e-10 < decay / max(gram.trace(), 1e-300) < 1e3:
        return len(gram) - decay * Cholesky(gram, decay).inverse_trace()
    eigenvalues = np.maximum(np.linalg.eigvalsh(gram), 0)
    return float((eigenvalues / (eigenvalues + decay)).sum())


class LeastSquares(Protocol):
    @property
    def rows(self) -> int: ...

    def squared_error(self, weights: Floats) -> float:
        """‖e‖²."""

    def linearise(self, weights: Floats) -> Linearised: ...
