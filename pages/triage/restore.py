"""Set the other pages as they were when a saved model was made."""

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.source import Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown

_NOT_KEPT = " Set again any filter or event that names a patient or a rare value: no file keeps it."


def restore_beside_cohort(saved: SavedModel, source: Source | None = None) -> None:
    """If the model's own cohort is loaded, or is `source`, set every page as it was."""
    if source is None and not current().is_cohort_of(saved):
        return
    said: list[str] = []

    def restore(analysis: Analysis) -> Analysis:
        try:
            if source:
                analysis = analysis.with_source(source, CohortChoices(""), saved.source.options)
            analysis = analysis.restoring(saved)
        except WardlightError as error:
            said.append(f"The model's settings could not be restored. {error}")
            return analysis
        patients = None if analysis.problem else analysis.cohort.flow.patients
        rest = "" if patients == saved.card.development.patients else _NOT_KEPT
        said.append(f"This model's cohort is loaded, so its settings were restored.{rest}")
        return analysis

    visitor().change_cohort("Restoring the model's settings", restore)
    for sentence in said:
        st.toast(escape_markdown(sentence))


def offer_restoring(saved: SavedModel) -> None:
    def open_cohort() -> None:
        if not (file := st.session_state["origin_file"]):
            return
        content, source = file.getvalue(), saved.source
        if not source.matches(content):
            st.toast(
                escape_markdown(
                    f"That is not {source.name} as the model knew it. Nothing has changed."
                )
            )
            return
        restore_beside_cohort(saved, Source(file.name, content))

    if current().is_cohort_of(saved):
        st.button(
            "Restore its settings",
            key="restore",
            help="Set the Cohort, Features and Model pages as they were when it was made.",
            on_click=restore_beside_cohort,
            args=(saved,),
        )
        link_to("model", "Go to the Model page")
    else:
        st.file_uploader(
            escape_markdown(f"To restore the settings that made it, upload {saved.source.name}"),
            key="origin_file",
            on_change=open_cohort,
            help="It takes the place of the cohort on the other pages.",
        )
