"""Every kind of outcome, declared once. Code reaches one as `outcome.type`."""

from wardlight.core.dataset import OutcomeKind
from wardlight.core.outcomes.base import OutcomeType
from wardlight.core.outcomes.binary import Binary
from wardlight.core.outcomes.classes import Classes
from wardlight.core.outcomes.continuous import Continuous
from wardlight.core.outcomes.ordered import Ordered
from wardlight.core.outcomes.time_to_event import TimeToEvent

__all__ = ["OUTCOME_TYPES", "OutcomeType"]

OUTCOME_TYPES: dict[OutcomeKind, type[OutcomeType]] = {
    "binary": Binary,
    "continuous": Continuous,
    "classes": Classes,
    "ordered": Ordered,
    "time-to-event": TimeToEvent,
}
