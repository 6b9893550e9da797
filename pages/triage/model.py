"""The Triage page's model: the present recipe's, or one that was opened or handed in."""

from wardlight.core.analysis.source import OpenedModel
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.shared.state import change, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.state import TriagePageState


def hand_to_triage(model: OpenedModel | None) -> None:
    """With None, it goes back to the Model page's."""
    page_state = visitor().page_state(TriagePageState)
    page_state.model_failure, page_state.is_model_in_box = "", False
    change(lambda analysis: analysis.with_opened(model))


def failed_checks(saved: SavedModel) -> str:
    """Markdown to stand beside any answer of the model's. Empty if it failed none."""
    failed = escape_markdown(" ".join(descriptions.warnings(saved)))
    return f":red[**✗ {failed}**] See the model card." if failed else ""
