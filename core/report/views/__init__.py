"""How each kind of outcome is shown, the same on a page and in the report."""

from wardlight.core.dataset import Outcome, OutcomeKind
from wardlight.core.report.views.base import OutcomeView
from wardlight.core.report.views.binary import BinaryView
from wardlight.core.report.views.classes import ClassesView
from wardlight.core.report.views.continuous import ContinuousView
from wardlight.core.report.views.ordered import OrderedView
from wardlight.core.report.views.time_to_event import TimeToEventView

VIEWS: dict[OutcomeKind, type[OutcomeView]] = {
    "binary": BinaryView,
    "continuous": ContinuousView,
    "classes": ClassesView,
    "ordered": OrderedView,
    "time-to-event": TimeToEventView,
}


def view_of(outcome: Outcome) -> OutcomeView:
    return VIEWS[outcome.kind](outcome)
