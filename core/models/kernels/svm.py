"""Support vector machines for classification and regression."""

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.models.base import BinaryClassifier, Estimator, Regressor, TrainingData
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, ModelEntry, Preset, builder
from wardlight.core.models.kernels.controls import WIDTHS
from wardlight.core.models.kernels.functions import Kernel, radius
from wardlight.core.models.kernels.predictor import HIGHEST_DEGREE, KernelPredictor
from wardlight.core.models.kernels.svm_solvers import Problem, solve
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.scoring_function import ScoringFunction

KERNELS: dict[str, Kernel] = {"linear": "linear", "polynomial": "polynomial", "rbf": "gaussian"}
DEFAULT_SCALE = 2.5  # in radii of the training rows
# The interquartile range of a normal distribution, in standard deviations.
NORMAL_IQR = 1.349


class _SVM(Estimator):
    kernel: str
    C: float | None
    degree: int
    scale: float | None
    random_state: int

    def _train(
        self,
        X: Floats,
        target: Floats,
        shares: Floats,
        epsilon: float | None = None,
        centre: float = 0.0,
        unit: float = 1.0,
    ) -> tuple[ScoringFunction, TrainingDiagnostics]:
        """Fit `target`, each row costing C times its share. Scores are `centre + unit` × that."""
        kernel, size = KERNELS[self.kernel], radius(X)
        scale = DEFAULT_SCALE * size if self.scale is None else self.scale
        # The linear kernel has no scale of its own, so its default C makes up for the inputs'.
        C = self.C or (1 / size**2 if kernel == "linear" else 1.0)
        # exp(−d²/scale²) is a Gaussian of width scale/√2.
        width = float(scale / np.sqrt(2) if kernel == "gaussian" else scale)
        degree = int(self.degree) if kernel == "polynomial" else 1
        problem = Problem(X, target, C * shares, epsilon, kernel, width, degree)
        solution = solve(problem, self.random_state)

        weights, bias = unit * solution.weights, centre + unit * solution.bias
        facts = {"C": C, **solution.facts}
        predictor: ScoringFunction
        if solution.centres is None:
            predictor = LinearPredictor(weights, bias)
        elif kernel == "linear":
            predictor = LinearPredictor(weights @ solution.centres, bias)
        else:
            predictor = KernelPredictor(solution.centres, weights, bias, width, kernel, degree)
            facts["Kernel scale"] = scale
        if epsilon is not None:
            facts["Epsilon, in the outcome's units"] = epsilon * unit
        return predictor, TrainingDiagnostics(facts, solution.stopped, notes=solution.notes)


class SVMClassifier(_SVM, BinaryClassifier):
    def __init__(
        self,
        kernel: str = "rbf",
        C: float | None = None,
        degree: int = 2,
        scale: float | None = None,
        balance: str = "outcomes",
        random_state: int = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.degree = degree
        self.scale = scale
        self.balance = balance
        self.random_state = random_state

    def train(self, data: TrainingData) -> tuple[ScoringFunction, TrainingDiagnostics]:
        X, target = data.X, data.target
        shares = np.ones(len(X))
        # Unweighted, the cheapest answer to a rare event is "never", which ranks nobody.
        if self.balance == "outcomes":
            events = np.mean(target > 0)
            shares = 0.5 / np.where(target > 0, events, 1 - events)
        return self._train(X, target, shares)


class SVMRegressor(_SVM, Regressor):
    """C and epsilon are in robust standard deviations of the outcome, so its unit is immaterial."""

    def __init__(
        self,
        kernel: str = "rbf",
        C: float | None = None,
        degree: int = 2,
        scale: float | None = None,
        epsilon: float = 0.1,
        random_state: int = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.degree = degree
        self.scale = scale
        self.epsilon = epsilon
        self.random_state = random_state

    def train(self, data: TrainingData) -> tuple[ScoringFunction, TrainingDiagnostics]:
        X, target = data.X, data.target
        low, centre, high = np.quantile(target, [0.25, 0.5, 0.75], method="hazen").tolist()
        unit = (high - low) / NORMAL_IQR or float(target.std()) or 1.0
        return self._train(X, (target - centre) / unit, np.ones(len(X)), self.epsilon, centre, unit)


def _preset(label: str, **settings: str | float) -> Preset:
    return Preset(
        f"SVM, {label}", "severity", {**settings, "C": 1.0, "balance": "patients"}, "range"
    )


ENTRY = ModelEntry(
    name="svm",
    title="Support vector machine",
    description="Draws the widest boundary that it can between outcomes, straight or curved.",
    outcomes=("binary", "continuous"),
    hyperparameters=(
        Hyperparameter(
            "kernel",
            "Kernel",
            "The boundary's shape: flat, gently curved, or free to follow the patients.",
            "rbf",
            choices={"linear": "Linear", "polynomial": "Polynomial", "rbf": "RBF"},
        ),
        Hyperparameter(
            "C",
            "C",
            "The price of a training error: high fits closely, low keeps the model simple.",
            None,
            steps=(0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000),
        ),
        Hyperparameter(
            "degree",
            "Degree",
            "How many findings may be multiplied together: 2 is quadratic, 3 cubic.",
            2,
            steps=tuple(range(1, HIGHEST_DEGREE + 1)),
            when={"kernel": ("polynomial",)},
        ),
        Hyperparameter(
            "scale",
            "Kernel scale",
            "Inputs are divided by this: small bends the boundary more, large flattens it.",
            None,
            steps=WIDTHS,
            when={"kernel": ("polynomial", "rbf")},
        ),
        Hyperparameter(
            "epsilon",
            "Epsilon",
            "Errors smaller than this, in standard deviations of the outcome, are ignored.",
            0.1,
            steps=(0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2),
            when={"outcome": ("continuous",)},
        ),
        Hyperparameter(
            "balance",
            "Weighting",
            "Weighing the two outcomes equally stops a rare event from being ignored.",
            "outcomes",
            choices={"outcomes": "Outcomes weigh the same", "patients": "Patients weigh the same"},
            when={"outcome": ("binary",)},
        ),
    ),
    build=builder(binary=SVMClassifier, continuous=SVMRegressor),
    presets=(
        _preset("linear kernel", kernel="linear"),
        _preset("polynomial kernel", kernel="polynomial", degree=2, scale=1.0),
        _preset("RBF kernel", kernel="rbf", scale=1.0),
    ),
)
