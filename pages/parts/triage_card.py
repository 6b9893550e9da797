"""The model card, saving the model, and restoring the settings that made it."""

from dataclasses import replace

import streamlit as st

from core.errors import WardlightError
from core.intake.read import read_table
from core.recipe import Recipe
from core.triage import descriptions, model_file, wording
from core.triage.bands import MARKS, NAMES, RANKED
from core.triage.saved_model import SavedModel
from core.validation.finding import SIGNS
from pages.parts.binding import bind_field
from pages.parts.cohort_desk import Source
from pages.parts.cohort_desk import desk as cohort_desk
from pages.parts.downloads import download
from pages.parts.frame import link_to
from pages.parts.layout import metric_row
from pages.parts.state import visitor
from pages.parts.text import plain
from pages.parts.triage_bands import show_band_controls
from pages.parts.triage_desk import TriageDesk
from pages.parts.triage_model import OpenedModel
from pages.parts.ward_columns import show_expected


def show_card(desk: TriageDesk, saved: SavedModel, opened: OpenedModel) -> None:
    card, bands = saved.card, saved.bands_by(desk.rule)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{plain(descriptions.purpose(saved))}**", width="stretch")
        show_band_controls(desk, saved, bands, has_ward=False)
        offer_saving(desk, saved, primary=True)
    about = [*descriptions.provenance(saved), descriptions.interval_note(saved)]
    st.container(key="model_card").markdown(plain(" ".join(about)))
    trial = card.recalibration or card.development
    metric_row(trial.metrics)
    cut = "" if card.threshold is None else f", flagging from {wording.percent(card.threshold)}"
    st.caption(plain(f"From {trial.how}{cut}. Made on {card.made}."))
    verdict, band_results = st.columns([3, 2], gap="medium")
    with verdict:
        st.markdown(f"##### Its verdict{', before recalibration' * bool(card.recalibration)}")
        st.markdown(
            "  \n".join(
                f"**{SIGNS[each.status]} {plain(each.headline)}.** {plain(each.sentence)}"
                for each in card.verdict
            )
        )
    with band_results:
        st.markdown("##### Its bands")
        st.markdown(
            "  \n".join(
                f"**{MARKS[band]} {NAMES[band]}**, "
                + plain(f"{descriptions.band_range(saved.outcome, bands, band)}. ")
                + f" {plain(descriptions.band_record(saved, bands, band))}"
                for band in RANKED
            )
        )
    st.markdown("##### What it needs")
    show_expected(saved)
    if opened.saved:
        with st.expander("For whoever made this model"):
            st.markdown(plain(f"The method: {card.method}."))
            _offer_restoring(saved)
            st.button(
                "Close it, and use the Model page's model",
                key="close_model",
                on_click=lambda: setattr(opened, "saved", None),
            )


def restore_beside_cohort(saved: SavedModel) -> None:
    """If the model's own cohort is loaded, set every page as it was when the model was made."""
    own = cohort_desk()
    if own.table is not None and own.table.digest == saved.origin.digest:
        try:
            _restore(saved)
        except WardlightError as error:
            st.toast(plain(f"The model's settings could not be restored. {error}"))
        else:
            is_whole = own.cohort and own.cohort.flow.patients == saved.card.development.patients
            rest = (
                ""
                if is_whole
                else " Set its filters on single patients again: no file keeps those."
            )
            st.toast(f"This model's cohort is loaded, so its settings were restored.{rest}")


def offer_saving(desk: TriageDesk, saved: SavedModel, primary: bool = False) -> None:
    saved = replace(saved, bands=saved.bands_by(desk.rule))
    if saved.holds_patient_rows:
        st.checkbox(
            "Include the patients' rows",
            help="This model holds its patients' values, so guard its file like the cohort's.",
            **bind_field(desk, "include_patient_rows"),
        )
        if not desk.include_patient_rows:
            st.button("Save the model", disabled=True, help="It cannot work without those rows.")
            return
    include = desk.include_patient_rows
    download(
        "Save the model",
        lambda: model_file.to_bytes(saved, include),
        f"model{model_file.SUFFIX}",
        key="save_model",
        help="One file with the model, its card and these bands, for a colleague or for later.",
        primary=primary,
    )


def _offer_restoring(saved: SavedModel) -> None:
    def open_cohort() -> None:
        if not (file := st.session_state["origin_file"]):
            return
        content, origin = file.getvalue(), saved.origin
        try:
            is_same = read_table(content, file.name, origin.options).digest == origin.digest
        except WardlightError:
            is_same = False
        if not is_same:
            st.toast(plain(f"That is not {origin.name} as the model knew it. Nothing has changed."))
            return
        cohort_desk().open(Source(file.name, lambda: content), origin.options)
        restore_beside_cohort(saved)

    table = cohort_desk().table
    if table is not None and table.digest == saved.origin.digest:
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
            plain(f"To restore the settings that made it, upload {saved.origin.name}"),
            key="origin_file",
            on_change=open_cohort,
            help="It takes the place of the cohort on the other pages.",
        )


def _restore(saved: SavedModel) -> None:
    state, recipe = visitor(), saved.recipe
    # Refuses a model or a setting that this release does not have, before anything changes.
    Recipe.of(recipe.model, saved.outcome.kind, dict(recipe.settings))
    cohort_desk().choose(saved.memory.choices)
    state.validation, state.threshold = saved.validation, saved.threshold
    state.use_recipe(recipe)
