"""Linear regression by the UPDRS paper's solvers, and by plain gradient descent."""

from dataclasses import replace

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.dataset import OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.models.base import Regressor, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry, Preset, Settings
from wardlight.core.models.least_squares import Spectrum
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.optimisers.conjugate import conjugate_gradient
from wardlight.core.models.optimisers.first_order import adam, gradient_descent
from wardlight.core.models.optimisers.steps import Stop, follow

SOLVERS = {
    "ridge": "Ridge",
    "lls": "Least squares",
    "cg": "Conjugate gradient",
    "gd": "Gradient descent",
    "adam": "Adam",
}
_ADAM_RATE = 0.01
_ITERATIONS = 2000
# Iteration ends when the gradient has shrunk to this share of its first length.
_TOLERANCE = {"cg": 1e-12, "gd": 1e-6, "adam": 1e-6}


class LinearModel(Regressor):
    """`penalty` is scikit-learn's `Ridge.alpha`. A setting left at None comes from the data."""

    def __init__(
        self,
        solver: str = "ridge",
        penalty: float | None = None,
        learning_rate: float | None = None,
        iterations: int = _ITERATIONS,
    ) -> None:
        self.solver = solver
        self.penalty = penalty
        self.learning_rate = learning_rate
        self.iterations = iterations

    def train(self, data: TrainingData) -> tuple[LinearPredictor, TrainingDiagnostics]:
        X, target = data.X, data.target
        if self.solver not in SOLVERS:
            raise WardlightError(f"The solver must be one of {', '.join(SOLVERS)}.")
        means, level = X.mean(axis=0), target.mean()
        spectrum = Spectrum.of(X, means, target - level)
        if self.solver in _TOLERANCE and spectrum.reach.any():
            weights, diagnostics = self._iterate(spectrum, float(target.std()))
        else:
            weights, diagnostics = self._solve(spectrum)
        rank = len(spectrum.lengths)
        facts = {"Weights": len(weights), "Independent inputs": rank, **diagnostics.facts}
        notes = diagnostics.notes
        if self.solver != "ridge" and rank >= len(X) - 1:
            notes += (
                "There are enough predictors to fit every training row exactly, noise included. "
                "Ridge is the safer solver here.",
            )
        predictor = LinearPredictor(weights, float(level - means.dot(weights)))
        return predictor, replace(diagnostics, facts=facts, notes=notes)

    def _solve(self, spectrum: Spectrum) -> tuple[Floats, TrainingDiagnostics]:
        stopped = "Solved exactly, in one step."
        if self.solver != "ridge":
            return spectrum.weights(), TrainingDiagnostics(stopped=stopped)
        penalty = spectrum.best_penalty() if self.penalty is None else self.penalty
        facts = {"Penalty": penalty, "Effective weights": spectrum.effective_weights(penalty)}
        return spectrum.weights(penalty), TrainingDiagnostics(facts, stopped)

    def _iterate(self, spectrum: Spectrum, spread: float) -> tuple[Floats, TrainingDiagnostics]:
        """Minimise the mean squared error of the standardised outcome, so rates have no units."""
        lengths = spectrum.lengths / np.sqrt(spectrum.rows)
        reach = spectrum.reach / (spread * np.sqrt(spectrum.rows))
        floor = spectrum.unreachable / (spread**2 * spectrum.rows)

        def along_axes(position: Floats) -> tuple[float, Floats]:
            errors = lengths * position - reach
            return float(errors.dot(errors)) + floor, 2 * lengths * errors

        def along_inputs(weights: Floats) -> tuple[float, Floats]:
            loss, gradient = along_axes(spectrum.axes @ weights)
            return loss, gradient @ spectrum.axes

        # Turning the axes changes no step of gradient descent or CG, but it would change Adam's.
        start = np.zeros(len(lengths))
        tolerance = _TOLERANCE[self.solver] * float(np.linalg.norm(along_axes(start)[1]))
        stable = float(lengths[0]) ** -2
        rate = self.learning_rate or (_ADAM_RATE if self.solver == "adam" else stable / 2)
        if self.solver == "cg":
            steps = conjugate_gradient(along_axes, lambda d: 2 * lengths**2 * d, start, tolerance)
        elif self.solver == "gd":
            if rate >= stable:
                raise WardlightError(
                    f"Gradient descent diverges at a learning rate of {rate:g}. "
                    f"On these rows it must be below {stable:.2g}: lower it, or choose auto."
                )
            steps = gradient_descent(along_axes, start, rate, tolerance)
        else:
            steps = adam(along_inputs, np.zeros(spectrum.axes.shape[1]), rate, tolerance)
        run = follow(steps, self.iterations)
        if run.stop is Stop.DIVERGED or run.last.loss > 1.01 * run.losses[0]:
            raise WardlightError(
                f"Adam diverged at a learning rate of {rate:g}: its error ended above where it "
                "began. Lower the learning rate."
            )
        weights = run.last.weights if self.solver == "adam" else run.last.weights @ spectrum.axes
        stopped = f"Converged after {run.steps:,} iterations."
        if run.stop is Stop.LIMIT:
            stopped = (
                f"Reached the limit of {run.steps:,} iterations, with a mean squared error "
                f"{(run.last.loss - floor) * spread**2:.2g} above that of least squares."
            )
        return spread * weights, TrainingDiagnostics(
            facts={"Iterations": run.steps}
            | ({} if self.solver == "cg" else {"Learning rate": rate}),
            stopped=stopped,
            curves={"Training error": tuple(loss * spread**2 for loss in run.losses)},
            step_name="Iteration",
        )


def _build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    return (Member(LinearModel().set_params(**settings)),)


def _preset(label: str, settings: Settings) -> Preset:
    return Preset(label, "updrs", settings, "standard")


ENTRY = ModelEntry(
    name="linear",
    title="Linear regression",
    description="A weighted sum of the findings, fitted to the least squared error.",
    outcomes=("continuous",),
    hyperparameters=(
        Hyperparameter(
            key="solver",
            label="Solver",
            help="Ridge shrinks the weights. The others are different roads to least squares.",
            default="ridge",
            choices=SOLVERS,
        ),
        Hyperparameter(
            key="penalty",
            label="Penalty λ",
            help="Higher values shrink the weights more. Auto takes what the training rows favour.",
            default=None,
            steps=(0.0, 0.001, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1e3, 1e4, 1e5, 1e6),
            when={"solver": ("ridge",)},
        ),
        Hyperparameter(
            key="learning_rate",
            label="Learning rate",
            help="The size of each step: too small crawls, and too large diverges.",
            default=None,
            steps=(1e-6, 1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
            when={"solver": ("gd", "adam")},
        ),
        Hyperparameter(
            key="iterations",
            label="Iterations",
            help="The most steps to take. The solver stops sooner once it has converged.",
            default=_ITERATIONS,
            steps=(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 100_000),
            when={"solver": ("cg", "gd", "adam")},
        ),
    ),
    build=_build,
    presets=(
        _preset("Least squares", {"solver": "lls"}),
        _preset("Conjugate gradient", {"solver": "cg", "iterations": 100_000}),
        _preset("Adam", {"solver": "adam", "learning_rate": 0.001, "iterations": 2000}),
        _preset("Ridge", {"solver": "ridge"}),
    ),
)
