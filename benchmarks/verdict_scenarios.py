"""The simulated settings in which the verdict is tried. Many sit on the edge of a claim."""

from dataclasses import dataclass, field
from math import sqrt

from benchmarks.known_truth import Population
from wardlight.core.models.entry import Settings
from wardlight.core.validation.splits import Validation

Model = tuple[str, Settings]

GRNN: Model = ("grnn", {})
SVM: Model = ("svm", {})
RBF: Model = ("rbf", {})
NETWORK: Model = ("mlp", {"epochs": 100})
BOOSTED: Model = ("ensemble", {"trees": 40, "splits": 3})
BAGGED: Model = ("ensemble", {"method": "bag", "trees": 20})
UNPENALISED: Model = ("logistic", {"penalty": 0.01})
LEAST_SQUARES: Model = ("linear", {"solver": "lls"})


@dataclass(frozen=True)
class Internal:
    """A cohort on which the baseline and `models` are validated. The last one shows the power."""

    population: Population
    models: tuple[Model, ...]
    # The findings that have a plain right answer here: True to pass, False to fail.
    shows: dict[str, bool] = field(default_factory=dict)
    validation: Validation = field(default_factory=Validation)


@dataclass(frozen=True)
class External:
    """A frozen model: the true risks or amounts, distorted to this slope and level."""

    population: Population
    slope: float = 1.0  # 0 gives predictions that have nothing to do with the outcome
    level: float | None = None  # observed : expected, or the mean error in the outcome's SDs
    wave: float = 0.0  # added to the true risk in alternate bands, which bends the curve
    breaks_even: bool = False  # the threshold is where the net benefit is just under nothing
    shortfall: float = 0.0  # of the true sensitivity from the wanted one
    shows: dict[str, bool] = field(default_factory=dict)


Scenario = Internal | External


def _shrunk(model: str, *penalties: float) -> tuple[Model, ...]:
    return tuple((model, {"penalty": penalty}) for penalty in penalties)


def development(size: int) -> dict[str, Scenario]:
    """The rules were worked out on these."""
    # A signal that shrinks with the standard error stays on the edge at every size.
    faint = sqrt(80 / size)
    # Kernel models take seconds on the largest cohorts.
    svm, grnn, rbf = (SVM, GRNN, RBF) if size < 1000 else (BOOSTED, UNPENALISED, LEAST_SQUARES)
    flexible = GRNN if size < 1000 else BOOSTED
    # The interactions at which the flexible model is truly the better in about half of the runs.
    tie, amount_tie = (1.1, 0.67) if size < 100 else (0.55, 0.42) if size < 1000 else (0.44, 0.26)
    risks, amounts = Population(0.3, 8, 1.5), Population(None, 8, 0.8)
    sound = {"calibration": True, "benefit": True}
    better = {"baseline": True, "winner": True}
    useless = {"benefit": False}
    overfitted = {"calibration": False, "baseline": False}
    return {
        "noise": Internal(Population(0.3, 8), (svm,), useless),
        "faint signal": Internal(Population(0.3, 8, 0.6 * faint), (grnn,)),
        "slope at its limits": Internal(
            risks, (*_shrunk("logistic", 0.025 * size, 0.07 * size), ("logistic", {})), sound
        ),
        "near tie": Internal(Population(0.3, 4, 1.0, tie), (flexible,)),
        "interaction": Internal(Population(0.3, 4, 0.7, 2.5), (flexible,), better),
        "overfitted": Internal(Population(0.3, 30, 0.8 * faint**0.5), (UNPENALISED,), overfitted),
        "network": Internal(Population(0.75, 15, 1.0), (NETWORK,) if size < 1000 else ()),
        "hold-out": Internal(
            Population(0.4, 6, 1.2, 0.6), (BOOSTED,), validation=Validation("holdout")
        ),
        "amount: noise": Internal(Population(None, 8), (rbf, ("linear", {})), useless),
        "amount: faint signal": Internal(Population(None, 8, 0.4 * faint), (LEAST_SQUARES,)),
        "amount: slope at its limits": Internal(
            amounts, (*_shrunk("linear", 0.15 * size, 0.47 * size), ("linear", {})), sound
        ),
        "amount: near tie": Internal(Population(None, 4, 0.6, amount_tie), (BAGGED,)),
        "amount: interaction": Internal(
            Population(None, 4, 0.5, 1.2), (GRNN if size < 1000 else BAGGED,), better
        ),
        "amount: overfitted": Internal(
            Population(None, 30, 0.5 * faint), (LEAST_SQUARES,), overfitted
        ),
        "true risks": External(risks, shows=sound),
        "level and slope nearly wrong": External(risks, 1 / 1.14, 1.14),
        "level just not right": External(risks, level=1 / 1.46),
        "slope just not right": External(risks, 1.46),
        "groups nearly wrong": External(risks, wave=0.05),
        "risks far too high": External(risks, level=0.55, shows={"calibration": False}),
        "sensitivity short": External(risks, shortfall=0.15, shows={"sensitivity": False}),
        "useless risks": External(risks, 0, shows=useless),
        "slight gain": External(Population(0.3, 8, 0.262)),
        "breaks even": External(Population(0.3, 8, 0.6), 0.4, breaks_even=True),
        "true amounts": External(amounts, shows=sound),
        "amounts nearly wrong": External(amounts, 1 / 1.14, 0.098),
        "mean just not right": External(amounts, level=0.255),
        "amounts' slope just not right": External(amounts, 1 / 1.46),
        "amounts far too high": External(amounts, level=0.45, shows={"calibration": False}),
        "useless amounts": External(amounts, 0, shows=useless),
        "amounts break even": External(amounts, 0.495),
        "slight R²": External(Population(None, 8, 0.147)),
    }


def confirmation(size: int) -> dict[str, Scenario]:
    """Other event rates, predictors, models and splits, to check rules set on the first."""
    faint = sqrt(80 / size)
    is_small = size < 1000
    rare, common = Population(0.1, 5, 1.2, is_skewed=True), Population(0.75, 15, 1.0)
    skewed = Population(None, 12, 0.6, is_skewed=True)
    # Holding out each patient in turn is for small cohorts.
    fine = Validation(folds=size if size < 100 else 20)
    return {
        "rare noise": Internal(Population(0.12, 20), (BAGGED if is_small else UNPENALISED,)),
        "rare, skewed": Internal(rare, (RBF if is_small else BOOSTED,)),
        "common event": Internal(common, (SVM if size < 100 else UNPENALISED,)),
        "noise, many folds": Internal(Population(0.45, 3), (), validation=fine),
        "faint, repeated": Internal(
            Population(0.5, 12, 0.8 * faint), (UNPENALISED,), validation=Validation("folds", 5, 3)
        ),
        "a quarter held out": Internal(
            Population(0.6, 10, 1.0, is_skewed=True),
            (("mlp", {"trainer": "scg"}), GRNN if is_small else BAGGED),
            validation=Validation("holdout", test_share=0.25),
        ),
        "three rows each": Internal(Population(0.35, 6, 1.0, rows_each=3), (UNPENALISED,)),
        "amount: skewed, five models": Internal(
            skewed,
            (LEAST_SQUARES, *_shrunk("linear", 0.5 * size), *((GRNN, RBF) if is_small else ())),
        ),
        "amount: three rows each": Internal(
            Population(None, 6, 0.4 * faint, rows_each=3), (LEAST_SQUARES,)
        ),
        "rare: true risks": External(rare),
        "rare: nearly wrong": External(rare, 1.14, 1 / 1.14),
        "rare: level just not right": External(rare, level=1.46),
        "common: slope just not right": External(common, 1 / 1.46),
        "common: breaks even": External(Population(0.6, 3, 0.5), 0.3, breaks_even=True),
        "skewed amounts nearly wrong": External(skewed, 1.14, -0.098),
        "skewed amounts just not right": External(skewed, level=-0.255),
        "skewed amounts break even": External(skewed, 0.495),
    }
