"""The tab that says what the model is."""

from wardlight.core.validation.evaluation import Evaluation
from wardlight.pages.shared.description import show_description
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current


def show_the_model(_: Evaluation) -> None:
    wanted = current().description()
    if found := result_or_progress("cohort/description", wanted, "Fitting the whole cohort"):
        show_description(found, "the_model", current().saved_model().get)
