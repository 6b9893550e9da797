"""Which of today's patients need attention first, and why?"""

import streamlit as st

from wardlight.core.analysis.source import OpenedModel, Source
from wardlight.core.clinical.scores import Score
from wardlight.core.errors import WardlightError
from wardlight.core.storage import model_file
from wardlight.core.triage.bands import Bands
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.data import past_lists
from wardlight.data.examples import EXAMPLES
from wardlight.pages.shared import matching_columns, matching_questions
from wardlight.pages.shared.binding import bind_field
from wardlight.pages.shared.frame import say_in_use, say_next
from wardlight.pages.shared.later_file import (
    PATIENCE_SECONDS,
    ask_for_file,
    offer_closing,
    use_file,
)
from wardlight.pages.shared.results import result_or_progress, saved_model_or_progress
from wardlight.pages.shared.score_form import pick_score
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.upload_box import upload_box
from wardlight.pages.triage.by_score import show_by_score, with_score_beside
from wardlight.pages.triage.card import offer_saving, show_card
from wardlight.pages.triage.check import show_check
from wardlight.pages.triage.model import hand_to_triage
from wardlight.pages.triage.patient import show_patient
from wardlight.pages.triage.ranked_list import show_list
from wardlight.pages.triage.restore import restore_beside_cohort
from wardlight.pages.triage.routine import daily_list
from wardlight.pages.triage.state import (
    ALONE,
    BESIDE,
    CARD,
    CHECK,
    FILE,
    LIST,
    PATIENT,
    TABS,
    TriagePageState,
)

# Each uploader on one line with its label, which leaves the screen to the list.
STYLE = """<style>
SOURCES :is([data-testid=stFileUploader], [data-testid=stSelectbox]) {
    display: flex; gap: .6rem; align-items: center;
}
SOURCES :is([data-testid=stFileUploader], [data-testid=stSelectbox]) > label {
    flex: none; margin: 0; gap: .3rem;
}
.st-key-triage_score [data-testid=stSelectbox] > div { flex: 1; min-width: 0; }
SOURCES .stVerticalBlock { gap: 0; }
SOURCES .stButton p { text-decoration: underline; }
SOURCES section { flex: 1; min-width: 0; min-height: 0; padding: .25rem .5rem; }
SOURCES [data-testid=stFileUploaderDropzoneInstructions] { display: none; }
</style>""".replace("SOURCES", ":is(.st-key-triage_sources, .st-key-check_sources)")


def show() -> None:
    page_state = visitor().page_state(TriagePageState)
    score = _show_sources(page_state)
    if score and page_state.score_use == ALONE:
        show_by_score(score)
        return
    files = current().files
    if files.model:
        say_in_use(f"{files.model.name} · {descriptions.in_brief(files.model.saved)}")
    if page_state.model_failure:
        st.error(escape_markdown(page_state.model_failure))
        st.button(
            "Go on with the model in use", on_click=setattr, args=(page_state, "model_failure", "")
        )
        return
    saved = files.model.saved if files.model else saved_model_or_progress()
    if saved is None:
        if current().problem:
            st.caption("Or upload a saved model above, which needs no cohort.")
        return
    page_state.use_features((*saved.model.features, *saved.schema.sources))
    tabs = st.tabs(TABS, **bind_field(page_state, "tab", "triage_tab"))
    with tabs[TABS.index(page_state.tab)]:
        if page_state.tab == CARD:
            show_card(saved, _bands_today(page_state))
        elif page_state.tab == CHECK:
            show_check(saved)
        elif files.triage is None and page_state.tab == PATIENT:
            show_patient(page_state, saved, None)
        elif files.triage is None:
            _show_welcome(page_state, saved, is_opened=files.model is not None)
        else:
            _show_ward(page_state, saved, score)


def _bands_today(page_state: TriagePageState) -> Bands | None:
    """Under a capacity, they depend on who is on the ward."""
    if not (current().bands.capacity and current().files.triage):
        return None
    triage = daily_list(page_state).or_none().get()
    return triage.bands if triage else None


def _show_sources(page_state: TriagePageState) -> Score | None:
    def start_on_list() -> None:
        page_state.tab = LIST

    st.html(STYLE)
    model, ward, bedside = st.container(key="triage_sources").columns([5, 5, 3])
    with model:
        _ask_for_model(page_state)
    with ward:
        help = "CSV, text, Excel, SPSS, Stata or SAS, as it is. Columns are matched for you."
        ask_for_file("triage", "Today's patients", "ward_file", help, start_on_list)
    with bedside:
        help = "Rank by a score such as NEWS2, with no model, or show it beside the model's answer."
        if score := pick_score("Bedside score", "triage_score", None, help=help):
            st.radio(
                "Use it",
                (ALONE, BESIDE),
                horizontal=True,
                label_visibility="collapsed",
                **bind_field(page_state, "score_use"),
            )
    return score


def _ask_for_model(page_state: TriagePageState) -> None:
    def open_model(file: Source | None) -> None:
        # A box is emptied before another file replaces its own, so that closes no model.
        page_state.model_failure, page_state.is_model_in_box = "", False
        if not file:
            return
        try:
            saved = model_file.from_bytes(file.content)
        except WardlightError as error:
            page_state.model_failure = str(error)
            return
        hand_to_triage(OpenedModel(saved, file.name))
        page_state.is_model_in_box = True
        restore_beside_cohort(saved)

    help = f"A {model_file.SUFFIX} file. Without one, the Model page's model is used."
    in_box = upload_box("Saved model", "model_file", help, open_model)
    if (opened := current().files.model) and not (in_box and page_state.is_model_in_box):
        label = f"{opened.name} is open. Close it, and use the Model page's model"
        offer_closing(label, "close_opened", lambda: hand_to_triage(None))


def _show_welcome(page_state: TriagePageState, saved: SavedModel, is_opened: bool) -> None:
    which = "The saved model" if is_opened else "The model from the Model page"
    st.markdown(f"**{which} is ready. Upload today's patients above to rank them.**")
    st.markdown(
        escape_markdown(" ".join([descriptions.question(saved), *descriptions.provenance(saved)]))
    )
    if warnings := descriptions.warnings(saved):
        st.warning(f"{escape_markdown(' '.join(warnings))} See the model card.")
    example = None if is_opened else EXAMPLES.get(current().files.cohort.example)
    with st.container(horizontal=True, vertical_alignment="center"):
        file = example.new_patients if example else None
        if file and st.button("Try the example's new patients", key="example_ward", type="primary"):
            use_file("triage", Source(file.name, file.content()))
            st.rerun()
        if past_lists.suits_example(saved) and st.button("Try a simulated ward's fourth day"):
            page_state.use_earlier(Source(*each) for each in past_lists.example_lists(saved, 3))
            use_file("triage", past_lists.example_day(4))
            st.rerun()
        st.button(
            "Type in one patient",
            help="No file is needed.",
            on_click=lambda: setattr(page_state, "tab", PATIENT),
        )
        matching_columns.offer_template(saved)
        if not is_opened:
            offer_saving(saved, current().bands)
    matching_columns.show_expected(saved)


def _show_ward(page_state: TriagePageState, saved: SavedModel, score: Score | None) -> None:
    patients = matching_columns.patients_or_failure("triage", saved)
    if patients is None:
        return
    if page_state.use_patients(patients):
        st.toast("This is another file, so what was typed or overruled for the last one is gone.")
    if page_state.tab == FILE:
        matching_columns.show_file("triage", saved, patients)
        return
    if matching_questions.ward_or_questions("triage") is None:
        return
    listed = daily_list(page_state)
    triage = result_or_progress(
        "triage/score", listed, "Scoring the patients", None, PATIENCE_SECONDS
    )
    if triage and page_state.tab == PATIENT:
        show_patient(page_state, saved, triage)
    elif triage:
        say_next(
            "print the handover sheet, and keep the CSV so that tomorrow's list can show what "
            "has changed."
        )
        show_list(
            page_state, with_score_beside(triage, score, page_state.entered) if score else triage
        )
