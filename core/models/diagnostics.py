"""What a fitted estimator tells of its own training."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class TrainingDiagnostics:
    facts: Mapping[str, float] = field(default_factory=dict)  # {"Trees kept": 37}
    stopped: str = ""  # why training ended, as a sentence
    curves: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # label → value per step
    step_name: str = "Step"  # "Epoch", "Tree", "Neuron"
    notes: tuple[str, ...] = ()  # approximations and failures that the reader must know of
    title: str = ""  # among several fits
