"""The Triage page's model: the current recipe's, or one that was opened or handed in."""

from dataclasses import dataclass

from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.results import cohort_or_prompt, evaluation_or_progress
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.verdict import published_in_use


@dataclass
class OpenedModel:
    saved: SavedModel | None = None
    name: str = ""
    failure: str = ""  # why the latest file did not open


def hand_to_triage(saved: SavedModel, name: str) -> None:
    """Have the Triage page use `saved`, called `name`, until the user goes back to the recipe."""
    opened = visitor().own(OpenedModel)
    opened.saved, opened.name, opened.failure = saved, name, ""


def saved_model_or_progress() -> SavedModel | None:
    """The current recipe fitted on the whole cohort; or None, having drawn why not yet."""
    cohort = cohort_or_prompt()
    evaluation = evaluation_or_progress() if cohort else None
    if cohort is None or evaluation is None:
        return None
    state, published = visitor(), published_in_use()
    study, threshold, everyone = state.study(), state.threshold, state.everyone()
    job: Job[SavedModel] = state.jobs.start(
        "cohort/final fit",
        (evaluation, threshold, published, cohort.confirmed),
        lambda _: build_saved_model(cohort, study, evaluation, threshold, everyone, published),
    )
    return wait_for(job, "Fitting the model on the whole cohort")


def failed_checks(saved: SavedModel) -> str:
    """Markdown to stand beside any answer of the model's. Empty if it failed none."""
    failed = escape_markdown(" ".join(descriptions.warnings(saved)))
    return f":red[**✗ {failed}**] See the model card." if failed else ""
