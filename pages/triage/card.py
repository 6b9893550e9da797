"""The model card, and saving the model."""

from dataclasses import replace

import streamlit as st

from wardlight.core.equation.description import Description
from wardlight.core.report.views import view_of
from wardlight.core.storage import model_file
from wardlight.core.triage.bands import HIGH, MARKS, RANKED, BandRule, Bands
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.description import show_description
from wardlight.pages.shared.matching_columns import show_expected
from wardlight.pages.shared.metrics import show_metrics
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.verdict import list_findings, show_overall
from wardlight.pages.triage.bands import show_band_controls
from wardlight.pages.triage.model import hand_to_triage
from wardlight.pages.triage.restore import offer_restoring

_INSIDE = "show_saved_model"
_CONSENT = "include_patient_rows"


def show_card(saved: SavedModel, today: Bands | None) -> None:
    card, bands = saved.card, today or saved.bands_by(current().bands)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{escape_markdown(descriptions.question(saved))}**", width="stretch")
        show_band_controls(saved, bands, has_ward=False)
        offer_saving(saved, current().bands, primary=True)
    about = [*descriptions.provenance(saved), descriptions.interval_note(saved)]
    st.container(key="model_card").markdown(escape_markdown(" ".join(about)))
    trial = card.recalibration or card.development
    show_metrics(trial.metrics)
    cut = view_of(saved.outcome).flagging(card.threshold)
    st.caption(escape_markdown(f"From {trial.how}{cut}. Made on {card.made}."))
    verdict, band_results = st.columns([3, 2], gap="medium")
    with verdict:
        st.markdown(f"##### {escape_markdown(card.verdict_title)}")
        show_overall(card.verdict)
        list_findings(card.verdict)
    with band_results:
        st.markdown("##### Its bands" + ", at today's capacity" * bool(today))
        names = descriptions.band_names(saved, bands)
        st.markdown(
            "  \n".join(
                f"**{MARKS[band]} {names[band]}**, "
                + escape_markdown(f"{descriptions.band_range(saved.outcome, bands, band)}. ")
                + f" {escape_markdown(descriptions.band_record(saved, bands, band))}"
                for band in RANKED
            )
        )
    st.markdown("##### What it needs")
    show_expected(saved)
    is_open = visitor().view.get(_INSIDE, False)
    keep = bind(_INSIDE, is_open, lambda on: visitor().view.update({_INSIDE: on}))
    if st.toggle("Show what the model is", **keep):
        description = current().cache.derive(Description.of, saved).get()
        show_description(description, "saved_model", lambda: saved)
    if current().files.model:
        with st.expander("For whoever made this model"):
            st.markdown(escape_markdown(f"The method: {card.method}."))
            offer_restoring(saved)
            st.button(
                "Close it, and use the Model page's model",
                key="close_model",
                on_click=lambda: hand_to_triage(None),
            )


def offer_saving(saved: SavedModel, rule: BandRule, primary: bool = False) -> None:
    # Consent is for one model's rows, so the view holds that model.
    view, model = visitor().view, saved.model
    include = view.get(_CONSENT) is model
    saved = replace(saved, bands=saved.bands_by(rule))
    if rule.capacity:
        high = escape_markdown(descriptions.band_range(saved.outcome, saved.bands, HIGH))
        st.caption(f"The capacity is not saved. The file's high band is {high}.", width=220)
    if saved.holds_patient_rows:
        st.checkbox(
            "Include the patients' rows",
            help="This model holds its patients' values, so guard its file like the cohort's.",
            **bind(_CONSENT, include, lambda on: view.update({_CONSENT: model if on else None})),
        )
        if not include:
            st.button("Save the model", disabled=True, help="It cannot work without those rows.")
            return
    download(
        "Save the model",
        lambda: model_file.to_bytes(saved, include),
        f"model{model_file.SUFFIX}",
        key="save_model",
        help="One file with the model, its card and these bands, for a colleague or for later.",
        primary=primary,
    )
