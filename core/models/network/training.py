"""The four trainers: each an optimiser, a rule for stopping, and an account of what happened."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise

from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.network.loss import NetworkLoss
from wardlight.core.models.optimisers.conjugate import scaled_conjugate_gradient
from wardlight.core.models.optimisers.first_order import adam
from wardlight.core.models.optimisers.marquardt import bayesian_regularisation, levenberg_marquardt
from wardlight.core.models.optimisers.steps import Run, Step, Steps, Stop, follow

TRAINERS = {
    "adam": "Adam",
    "lm": "Levenberg-Marquardt",
    "br": "Bayesian regularisation",
    "scg": "Scaled conjugate gradient",
}
# Epochs without a new best validation error. Adam's error wanders more than the others'.
_PATIENCE = {"lm": 6, "br": 6, "scg": 6, "adam": 20}
_SMALLEST_BATCH, _MOST_BATCHES = 200, 32


@dataclass(frozen=True)
class Training:
    trainer: str
    epochs: int
    rate: float
    least_noise: float  # as a share of the target's variance; it caps β
    error_unit: float  # turns the loss back into the outcome's units, squared

    def run(
        self, loss: NetworkLoss, held: int, start: Floats
    ) -> tuple[Floats, TrainingDiagnostics]:
        """Fit all but the first `held` rows, and keep the epoch that predicts those best."""
        fitted = loss.part(slice(held, None))
        watcher = _Watcher(loss.part(slice(held)), _PATIENCE[self.trainer])
        most_beta = 1 / (2 * self.least_noise * (float(loss.target.var()) or 1.0))
        run = follow(self._steps(fitted, start, most_beta), self.epochs, watcher)
        kept = watcher.kept
        # Predicting the mean loses at most 1, and an early epoch may overshoot a little.
        grew = kept.loss > 2 * max(run.losses[0], 1.0)
        if self.trainer == "adam" and (grew or run.stop is Stop.DIVERGED):
            raise WardlightError(
                f"Adam diverged at a learning rate of {self.rate:g}: the network's error grew "
                "instead of falling. Lower the learning rate."
            )

        facts: dict[str, float] = {"Epochs": run.steps}
        curves = {"Training error": self._in_units(run.losses)}
        notes = _curvature_notes(fitted) if self.trainer in ("lm", "br") else ()
        stopped = self._why(run)
        if held:
            facts |= {"Epoch kept": watcher.kept_epoch, "Validation rows": held}
            curves["Validation error"] = self._in_units(watcher.errors)
            stopped += f" The weights of epoch {watcher.kept_epoch:,} did best, and were kept."
        elif self.trainer != "br":
            notes += (
                "There were too few patients to hold any back, so nothing curbed overfitting.",
            )
        if self.trainer == "br":
            facts["Effective weights"] = kept.details["gamma"]
            curves["Effective weights"] = tuple(details["gamma"] for details in watcher.details)
            notes += self._evidence_notes(kept, most_beta)
            if kept.details["beta"] < most_beta:
                facts["Noise SD"] = math.sqrt(self.error_unit / (2 * kept.details["beta"]))
        return kept.weights, TrainingDiagnostics(facts, stopped, curves, "Epoch", notes)

    def _steps(self, loss: NetworkLoss, start: Floats, most_beta: float) -> Steps:
        if self.trainer == "lm":
            return levenberg_marquardt(loss, start)
        if self.trainer == "br":
            return bayesian_regularisation(loss, start, most_beta)
        if self.trainer == "scg":
            return scaled_conjugate_gradient(loss.mean_and_gradient, start)
        return _adam_epochs(loss, start, self.rate)

    def _in_units(self, losses: Sequence[float]) -> tuple[float, ...]:
        return tuple(loss * self.error_unit for loss in losses)

    def _evidence_notes(self, kept: Step, most_beta: float) -> tuple[str, ...]:
        if kept.details["beta"] == most_beta:
            return (
                "The network fits its training rows so closely that its estimate of the noise "
                f"could run away to zero. It was held at {self.least_noise:.0%} of the outcome's "
                "variance.",
            )
        if kept.details["gamma"] < 1:
            return ("The network found little or no signal, and predicts much the same for all.",)
        return ()

    def _why(self, run: Run) -> str:
        epochs = f"{run.steps:,} epoch{'' if run.steps == 1 else 's'}"
        sign = "the gradient vanished"
        if self.trainer == "br":
            sign = "the effective weights and the objective settled"
        return {
            Stop.CONVERGED: f"Converged after {epochs}: {sign}.",
            Stop.STALLED: f"Converged after {epochs}: no step lowered the error any further.",
            Stop.WATCHER: f"Stopped after {epochs}: the validation error had ceased to fall.",
            Stop.LIMIT: f"Reached the limit of {epochs} before converging.",
        }[run.stop]


class _Watcher:
    """Keeps the step with the least validation error or, with no such rows, the last."""

    kept: Step

    def __init__(self, validation: NetworkLoss, patience: int) -> None:
        self.validation, self.patience = validation, patience
        self.errors: list[float] = []
        self.details: list[Mapping[str, float]] = []
        self.kept_epoch = 0

    def __call__(self, step: Step) -> bool:
        epoch = len(self.details)
        self.details.append(step.details)
        if self.validation.rows:
            self.errors.append(self.validation.squared_error(step.weights) / self.validation.rows)
        # The random starting weights are never the answer, even if they happen to do well.
        if epoch <= 1 or not self.errors or self.errors[-1] < self.errors[self.kept_epoch]:
            self.kept, self.kept_epoch = step, epoch
        return epoch - self.kept_epoch >= self.patience


def _adam_epochs(loss: NetworkLoss, start: Floats, rate: float) -> Steps:
    """Adam over batches of the rows, yielding once for each pass over them."""
    count = min(max(loss.rows // _SMALLEST_BATCH, 1), _MOST_BATCHES)
    if count == 1:
        return (yield from adam(loss.mean_and_gradient, start, rate))
    edges = [loss.rows * index // count for index in range(count + 1)]
    batches = cycle([loss.part(slice(*ends)) for ends in pairwise(edges)])
    steps = adam(lambda weights: next(batches).mean_and_gradient(weights), start, rate, 0.0)
    try:
        while True:
            weights = next(steps).weights
            yield Step(weights, loss.squared_error(weights) / loss.rows)
            for _ in range(count - 1):
                next(steps)
    except StopIteration as end:
        stop: Stop = end.value
        return stop


def _curvature_notes(loss: NetworkLoss) -> tuple[str, ...]:
    if loss.curvature_rows == loss.rows:
        return ()
    return (
        f"To bound the cost, each step's curvature comes from a random {loss.curvature_rows:,} of "
        f"the {loss.rows:,} rows. Errors and gradients come from all of them.",
    )
