"""The tab that says what the model is."""

from wardlight.core.validation.evaluation import Evaluation
from wardlight.pages.model.results import show_diagnostics
from wardlight.pages.model.tried import show_tried
from wardlight.pages.shared.description import show_description
from wardlight.pages.shared.layout import fold
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current

FOLDS = {
    "solver_details": ("Solver details", show_diagnostics),
    "settings_tried": ("Settings tried", show_tried),
}


def show_the_model(evaluation: Evaluation) -> None:
    wanted = current().description()
    if found := result_or_progress("cohort/description", wanted, "Fitting the whole cohort"):
        show_description(found, "the_model", current().saved_model().get)
    for key, (label, show) in FOLDS.items():
        if place := fold(label, key):
            with place:
                show(evaluation)
