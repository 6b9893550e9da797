"""The ensembles' place in the catalogue."""

from dataclasses import replace
from typing import Any

from wardlight.core.dataset import OutcomeKind
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry, Preset, Settings
from wardlight.core.models.trees.adaboost import AdaBoostM1
from wardlight.core.models.trees.bag import Bag, BagRegressor
from wardlight.core.models.trees.gentleboost import GentleBoost
from wardlight.core.models.trees.lpboost import LPBoost
from wardlight.core.models.trees.robustboost import RobustBoost
from wardlight.core.models.trees.rusboost import RUSBoost
from wardlight.core.models.trees.totalboost import TotalBoost

# Each class's name is its label, and its arguments are the keys below.
METHODS = {
    "lpboost": LPBoost,
    "gentleboost": GentleBoost,
    "adaboost": AdaBoostM1,
    "robustboost": RobustBoost,
    "totalboost": TotalBoost,
    "rusboost": RUSBoost,
    "bag": Bag,
}


def _for(*methods: str) -> dict[str, tuple[str, ...]]:
    return {"method": methods}


_SPLITS = Hyperparameter(
    "splits",
    "Splits",
    "The most questions in one tree. More can find interactions, and can memorise.",
    2,
    steps=(1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50),
    when=_for("lpboost", "gentleboost", "adaboost", "robustboost", "totalboost"),
)

_HYPERPARAMETERS = (
    Hyperparameter(
        "method",
        "Method",
        "Boosting aims each new tree at the patients still wrong; Bag averages independent trees.",
        "gentleboost",
        choices={name: method.__name__ for name, method in METHODS.items()},
        only_for={name: "binary" for name in METHODS if name != "bag"},
    ),
    Hyperparameter(
        "trees",
        "Trees",
        "The most trees to grow. Some methods stop sooner by themselves.",
        100,
        steps=(1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000),
    ),
    _SPLITS,
    replace(_SPLITS, default=5, when=_for("rusboost")),
    replace(
        _SPLITS,
        help="The most questions in one tree. Auto lets a tree grow until its leaves are smallest.",
        default=None,
        steps=(*_SPLITS.steps, 100, 300, 1000),
        when=_for("bag"),
    ),
    Hyperparameter(
        "learning_rate",
        "Learning rate",
        "How much of each tree's correction is taken. Smaller is steadier and needs more trees.",
        0.1,
        steps=(0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0),
        when=_for("gentleboost", "adaboost", "rusboost"),
    ),
    Hyperparameter(
        "ratio",
        "Sample size",
        "Patients drawn from each outcome for a tree, as a multiple of the rarer outcome's number.",
        0.5,
        steps=(0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0),
        when=_for("rusboost"),
    ),
    Hyperparameter(
        "precision",
        "Margin precision",
        "Training stops once no tree could widen the margin by more than this.",
        0.01,
        steps=(0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5),
        when=_for("lpboost", "totalboost"),
    ),
    Hyperparameter(
        "slack",
        "Slack",
        "The share of patients allowed inside the margin. Auto is twice the first tree's error.",
        None,
        steps=(0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
        when=_for("lpboost", "totalboost"),
    ),
    Hyperparameter(
        "error_goal",
        "Error goal",
        "The share of patients that it may give up on. Auto is half the first tree's error.",
        None,
        steps=(0.001, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4),
        when=_for("robustboost"),
    ),
    Hyperparameter(
        "margin_goal",
        "Margin goal",
        "How far on the right side a patient must be to count as settled. More grows more trees.",
        2.0,
        steps=(0.0, 0.25, 0.5, 1.0, 2.0, 3.0, 5.0),
        when=_for("robustboost"),
    ),
    Hyperparameter(
        "margin_sigma",
        "Margin softness",
        "How gradually a patient near the margin goal passes from wrong to right.",
        0.1,
        steps=(0.01, 0.03, 0.1, 0.3, 1.0),
        when=_for("robustboost"),
    ),
    Hyperparameter(
        "balance",
        "Equal weight for",
        "With equal weight for each outcome, a rare one cannot be written off as noise.",
        "outcomes",
        choices={"outcomes": "Each outcome", "patients": "Each patient"},
        when=_for("lpboost", "totalboost", "robustboost"),
    ),
    Hyperparameter(
        "min_leaf",
        "Smallest leaf",
        "The fewest rows behind any one answer of a tree. Auto grows with the cohort.",
        None,
        steps=(1, 2, 3, 5, 10, 20, 50, 100, 200),
        when=_for("bag"),
    ),
    Hyperparameter(
        "features_per_node",
        "Predictors per split",
        "How many predictors, drawn at random, each question may choose from.",
        None,
        steps=(1, 2, 3, 5, 8, 12, 20, 30, 50, 100, 300, 1000),
        when=_for("bag"),
    ),
)

# The paper gives the trees and splits. The rest are the defaults of MATLAB, which it ran on.
_HARD_MARGIN: Settings = {"precision": 0.01, "slack": 0.0, "balance": "patients"}
_PAPER: dict[str, Settings] = {
    "lpboost": _HARD_MARGIN,
    "gentleboost": {"learning_rate": 1.0},
    "adaboost": {"learning_rate": 1.0},
    "robustboost": {
        "error_goal": 0.1,
        "margin_goal": 0.0,
        "margin_sigma": 0.1,
        "balance": "patients",
    },
    "totalboost": _HARD_MARGIN,
    "rusboost": {"learning_rate": 1.0, "ratio": 1.0},
    "bag": {"min_leaf": 1},
}


def _build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    own = dict(settings)
    methods: Any = {"binary": METHODS, "continuous": {"bag": BagRegressor}}[kind]
    estimator = methods[own.pop("method")](**own)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    # Trees cut by order alone, so the choice of scaling would change nothing.
    return (Member(estimator, "robust"),)


ENTRY = ModelEntry(
    name="ensemble",
    title="Tree ensemble",
    description="Many small decision trees, each a few yes-or-no questions, that answer together.",
    outcomes=("binary", "continuous"),
    hyperparameters=_HYPERPARAMETERS,
    build=_build,
    presets=tuple(
        Preset(
            METHODS[name].__name__,
            "severity",
            {"method": name, "trees": 100, "splits": 5, **own},
            "range",
        )
        for name, own in _PAPER.items()
    ),
)
