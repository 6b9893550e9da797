"""The ensembles' place in the catalogue."""

from core.models.entry import Hyperparameter, Member, ModelEntry, Settings
from core.models.trees.adaboost import AdaBoostM1
from core.models.trees.bag import Bag, BagRegressor
from core.models.trees.gentleboost import GentleBoost
from core.sample import OutcomeKind

_METHODS = {"gentleboost": GentleBoost, "adaboost": AdaBoostM1, "bag": Bag}
_BOOST = {"method": ("gentleboost", "adaboost")}


def _build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    own = dict(settings)
    method = _METHODS[str(own.pop("method"))]
    estimator = (method if kind == "binary" else BagRegressor)(**own)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    return (Member(estimator),)


ENTRY = ModelEntry(
    name="ensemble",
    title="Tree ensemble",
    description="Many small decision trees that vote.",
    outcomes=("binary", "continuous"),
    hyperparameters=(
        Hyperparameter(
            "method",
            "Method",
            "How the trees are combined.",
            "gentleboost",
            choices={"gentleboost": "GentleBoost", "adaboost": "AdaBoostM1", "bag": "Bag"},
            only_for={"gentleboost": "binary", "adaboost": "binary"},
        ),
        Hyperparameter("trees", "Trees", "The most trees to grow.", 100, steps=(1, 10, 100, 1000)),
        Hyperparameter(
            "splits", "Splits", "Questions in each tree.", 5, steps=(1, 5, 50), when=_BOOST
        ),
        Hyperparameter(
            "learning_rate",
            "Learning rate",
            "Each tree's step.",
            0.1,
            steps=(0.01, 0.1, 1.0),
            when=_BOOST,
        ),
    ),
    build=_build,
)
