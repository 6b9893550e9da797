"""Set the other pages as they were when a saved model was made."""

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.recipe import Recipe
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.cohort.state import Source
from wardlight.pages.cohort.state import page_state as cohort_desk
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

_NOT_KEPT = " Set again any filter or event that names a patient or a rare value: no file keeps it."


def restore_beside_cohort(saved: SavedModel) -> None:
    """If the model's own cohort is loaded, set every page as it was when the model was made."""
    own = cohort_desk()
    if saved.source.matches(own.source.content()):
        try:
            _restore(saved)
        except WardlightError as error:
            st.toast(escape_markdown(f"The model's settings could not be restored. {error}"))
        else:
            is_whole = own.cohort and own.cohort.flow.patients == saved.card.development.patients
            rest = "" if is_whole else _NOT_KEPT
            st.toast(f"This model's cohort is loaded, so its settings were restored.{rest}")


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
        cohort_desk().open(Source(file.name, lambda: content), source.options)
        restore_beside_cohort(saved)

    if saved.source.matches(cohort_desk().source.content()):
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


def _restore(saved: SavedModel) -> None:
    state, recipe = visitor(), saved.recipe
    # Refuses a model or a setting that this release does not have, before anything changes.
    Recipe.of(recipe.model, saved.outcome.kind, dict(recipe.settings))
    if (table := cohort_desk().table) is None or table.options != saved.source.options:
        cohort_desk().open(cohort_desk().source, saved.source.options)
    cohort_desk().choose(saved.schema.choices)
    state.validation, state.threshold = saved.validation, saved.threshold
    state.use_recipe(recipe)
