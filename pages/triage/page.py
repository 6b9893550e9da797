"""Which of today's patients need attention first, and why?"""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wardlight.core.errors import WardlightError
from wardlight.core.storage import model_file
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.data.examples import EXAMPLES
from wardlight.pages.cohort.state import page_state as cohort_desk
from wardlight.pages.shared import matching_columns as ward_columns
from wardlight.pages.shared import matching_questions as ward_questions
from wardlight.pages.shared.binding import bind_field
from wardlight.pages.shared.frame import say_in_use
from wardlight.pages.shared.matching_state import WardFile
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.card import offer_saving, show_card
from wardlight.pages.triage.model import OpenedModel, hand_to_triage, saved_model_or_progress
from wardlight.pages.triage.patient import show_patient
from wardlight.pages.triage.ranked_list import show_list
from wardlight.pages.triage.restore import restore_beside_cohort
from wardlight.pages.triage.state import CARD, FILE, LIST, PATIENT, TABS, TriagePageState

# Each uploader on one line with its label, which leaves the screen to the list.
STYLE = """<style>
.st-key-triage_sources [data-testid=stFileUploader] {
    display: flex; gap: .6rem; align-items: center;
}
.st-key-triage_sources [data-testid=stFileUploader] > label { flex: none; margin: 0; gap: .3rem; }
.st-key-triage_sources .stVerticalBlock { gap: 0; }
.st-key-triage_sources .stButton p { text-decoration: underline; }
.st-key-triage_sources section { flex: 1; min-width: 0; min-height: 0; padding: .25rem .5rem; }
.st-key-triage_sources [data-testid=stFileUploaderDropzoneInstructions] { display: none; }
</style>"""


def show() -> None:
    page_state, opened = visitor().own(TriagePageState), visitor().own(OpenedModel)
    _show_sources(page_state, opened)
    if opened.failure:
        st.error(escape_markdown(opened.failure))
        st.button("Go on with the model in use", on_click=lambda: setattr(opened, "failure", ""))
        return
    saved = opened.saved or saved_model_or_progress()
    if saved is None:
        if visitor().cohort is None:
            st.caption("Or upload a saved model above, which needs no cohort.")
        return
    page_state.use_model(saved)
    if opened.saved:
        say_in_use(f"{opened.name} · {descriptions.in_brief(saved)}")
    tabs = st.tabs(TABS, **bind_field(page_state, "tab", "triage_tab"))
    with tabs[TABS.index(page_state.tab)]:
        if page_state.tab == CARD:
            show_card(page_state, saved, opened)
        elif page_state.file is None and page_state.tab == PATIENT:
            show_patient(page_state, saved, None)
        elif page_state.file is None:
            _show_welcome(page_state, saved, is_opened=opened.saved is not None)
        else:
            _show_ward(page_state, saved)


def _show_sources(page_state: TriagePageState, opened: OpenedModel) -> None:
    def open_ward() -> None:
        file = st.session_state["ward_file"]
        page_state.use_file(WardFile(file.name, file.getvalue()) if file else None)
        page_state.use_patients(None)
        page_state.tab = LIST

    def open_model() -> None:
        opened.saved, opened.failure = None, ""
        if file := st.session_state["model_file"]:
            try:
                saved = model_file.from_bytes(file.getvalue())
            except WardlightError as error:
                opened.failure = str(error)
            else:
                hand_to_triage(saved, file.name)
                restore_beside_cohort(saved)

    st.html(STYLE)
    model, ward = st.container(key="triage_sources").columns(2)
    model.file_uploader(
        "Saved model",
        key="model_file",
        on_change=open_model,
        help=f"A {model_file.SUFFIX} file. Without one, the Model page's model is used.",
    )
    if opened.saved and not st.session_state["model_file"]:
        label = f"{opened.name} is open. Close it, and use the Model page's model"
        _offer_closing(model, label, "close_opened", lambda: setattr(opened, "saved", None))
    ward.file_uploader(
        "Today's patients",
        key="ward_file",
        on_change=open_ward,
        help="CSV, text, Excel, SPSS, Stata or SAS, as it is. Columns are matched by name.",
    )
    if page_state.file and not st.session_state["ward_file"]:
        _offer_closing(ward, f"{page_state.file.name} is open. Close it", "close_ward", open_ward)


def _offer_closing(place: DeltaGenerator, label: str, key: str, close: Callable[[], None]) -> None:
    """A box forgets its file on a page switch, and with it the way to remove the file."""
    place.button(escape_markdown(label), key=key, type="tertiary", size="small", on_click=close)


def _show_welcome(page_state: TriagePageState, saved: SavedModel, is_opened: bool) -> None:
    which = "The saved model" if is_opened else "The model from the Model page"
    st.markdown(f"**{which} is ready. Upload today's patients above to rank them.**")
    st.markdown(
        escape_markdown(" ".join([descriptions.purpose(saved), *descriptions.provenance(saved)]))
    )
    if warnings := descriptions.warnings(saved):
        st.warning(f"{escape_markdown(' '.join(warnings))} See the model card.")
    example = None if is_opened else EXAMPLES.get(cohort_desk().source.example or "")
    with st.container(horizontal=True, vertical_alignment="center"):
        file = example.new_patients if example else None
        if file and st.button("Try the example's new patients", key="example_ward", type="primary"):
            page_state.use_file(WardFile(file.name, file.content()))
            st.rerun()
        st.button(
            "Type in one patient",
            help="No file is needed.",
            on_click=lambda: setattr(page_state, "tab", PATIENT),
        )
        ward_columns.offer_template(saved)
        if not is_opened:
            offer_saving(page_state, saved)
    ward_columns.show_expected(saved)


def _show_ward(page_state: TriagePageState, saved: SavedModel) -> None:
    patients = ward_columns.patients_or_failure(page_state)
    if patients is None:
        return
    page_state.use_patients(patients)
    if page_state.tab == FILE:
        ward_columns.show_file(page_state, patients)
        return
    ward = ward_questions.ward_or_questions(page_state, patients)
    triage = page_state.list_or_progress(ward) if ward else None
    if triage and page_state.tab == PATIENT:
        show_patient(page_state, saved, triage)
    elif triage:
        show_list(page_state, triage)
