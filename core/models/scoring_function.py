"""What training leaves, and all that prediction needs."""

from typing import Protocol

from wardlight.core.arrays import Floats


class ScoringFunction(Protocol):
    """Plain arrays that turn prepared rows into scores: a linear, network, kernel or tree shape.

    Each shape is a frozen dataclass of arrays, numbers and strings, which the model file stores.
    """

    @property
    def holds_patient_rows(self) -> bool: ...

    def decision_function(self, X: Floats) -> Floats: ...

    def check(self, inputs: int) -> None:
        """Raise ValueError unless the arrays are finite, fit together and take `inputs` columns."""
