"""Every check that runs on request, declared once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wardlight.core.validation.checks.by_group import held_out_groups, subgroups
from wardlight.core.validation.checks.importance import importance
from wardlight.core.validation.checks.learning_curve import learning_curve
from wardlight.core.validation.checks.missing_data import missing_data
from wardlight.core.validation.checks.relief_stability import relief_stability
from wardlight.core.validation.checks.stability import stability

if TYPE_CHECKING:
    from wardlight.core.report.check_sections import Check


@dataclass(frozen=True)
class CheckEntry:
    title: str
    question: str
    run: "Callable[..., Check]"
    # What `run` takes, before its progress: any of the inputs that `Analysis.check` names.
    takes: tuple[str, ...]

    @property
    def needs_column(self) -> bool:
        return "groups" in self.takes


CHECKS = {
    "learning-curve": CheckEntry(
        "Learning curve",
        "Would more patients help? The model is fitted again to smaller shares of the cohort.",
        learning_curve,
        ("study", "recipe"),
    ),
    "subgroups": CheckEntry(
        "Subgroups",
        "Does it serve every kind of patient equally well?",
        subgroups,
        ("evaluation", "groups"),
    ),
    "sites": CheckEntry(
        "Sites or periods",
        "Would it work in a place or at a time that it has never seen? Each is held out in turn.",
        held_out_groups,
        ("study", "recipe", "groups"),
    ),
    "stability": CheckEntry(
        "Stability",
        "Would each patient get the same answer had other patients been recruited?",
        stability,
        ("dataset", "recipe"),
    ),
    "importance": CheckEntry(
        "Importance",
        "Which features does it lean on? Each is shuffled among patients that it has not seen.",
        importance,
        ("study", "recipe"),
    ),
    "missing-data": CheckEntry(
        "Missing data",
        "Does it matter how missing values are handled? The default is set beside multiple "
        "imputation and complete cases.",
        missing_data,
        ("study", "recipe"),
    ),
    "relief-stability": CheckEntry(
        "Relief's stability",
        "Would other patients give the same ranking, and which weights are more than luck? "
        "Relief is run again on random halves of the cohort, and with the outcome shuffled.",
        relief_stability,
        ("dataset", "relief", "seed"),
    ),
}
