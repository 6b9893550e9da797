"""The additive model: each kind of outcome's own regression, on a smooth curve of each finding."""

from collections.abc import Callable

from wardlight.core.dataset import OutcomeKind
from wardlight.core.models.base import Estimator
from wardlight.core.models.cox import Cox
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry, Settings
from wardlight.core.models.linear import LinearModel
from wardlight.core.models.logistic import ESTIMATORS
from wardlight.core.models.shrinkage import PENALTIES

_REGRESSIONS: dict[OutcomeKind, Callable[[], Estimator]] = {
    **ESTIMATORS,
    "continuous": LinearModel,
    "time-to-event": Cox,
}


def _build(settings: Settings, kind: OutcomeKind, seed: int) -> tuple[Member, ...]:
    estimator = _REGRESSIONS[kind]().set_params(**settings)
    return (Member(estimator, "rank", missing_indicators=True, bends=True),)


ENTRY = ModelEntry(
    name="additive",
    title="Additive model",
    description="A smooth curve for each finding, added up. It can follow a risk that rises at "
    "both ends, and the whole model can be drawn on one page.",
    outcomes=tuple(_REGRESSIONS),
    hyperparameters=(
        Hyperparameter(
            key="penalty",
            label="Penalty",
            help="Higher values make the curves flatter and straighter. Auto takes what the "
            "training rows favour.",
            default=None,
            steps=PENALTIES,
        ),
    ),
    build=_build,
)
