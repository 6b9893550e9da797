"""What must be decided before a list: columns that are absent, or unlike the cohort's."""

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.intake.roles import with_predictors
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.matching.conversion import Conversion
from wardlight.core.triage.matching.matched_file import MOST_SUGGESTED, MatchedFile, spare_columns
from wardlight.core.triage.matching.shift import Shift
from wardlight.pages.cohort.state import page_state as cohort_desk
from wardlight.pages.shared.matching_columns import offer_template, offer_undo
from wardlight.pages.shared.matching_state import MatchingState
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.model import OpenedModel


def ward_or_questions(page_state: MatchingState, patients: NewPatients) -> MatchedFile | None:
    """A ward that is ready; or None, having drawn what is still to be decided."""
    ward = page_state.match_or_progress(patients)
    if ward is None or ward.is_ready:
        return ward
    _show_questions(page_state, ward)
    return None


def _show_questions(page_state: MatchingState, ward: MatchedFile) -> None:
    if ward.absent:
        _ask_about_absent(page_state, ward)
    else:
        count = counted(len(ward.shifts), "column")
        st.warning(
            f"**First decide about {count} unlike the cohort's. Until then there is no answer.**"
        )
        for place, shift in enumerate(ward.shifts[:MOST_SUGGESTED]):
            with st.container(border=True, key=f"shift_{place}"):
                _ask_about_shift(page_state, ward, shift)
    offer_undo(page_state)


def _ask_about_absent(page_state: MatchingState, ward: MatchedFile) -> None:
    names, spare = [each.name for each in ward.absent], spare_columns(ward.patients)
    lacks = f"{ward.patients.table.name} lacks {listed(names, 5)}, which the model needs."
    st.warning(f"**{escape_markdown(lacks)}** Nothing is filled in unless you ask.")
    if len(names) == len(ward.saved.model.used_features):
        st.info("No column matches. If this file is meant for another model, open that one above.")
    actions, chosen = st.container(horizontal=True), {}
    columns = st.columns(3)
    for place, absent in enumerate(ward.absent[:MOST_SUGGESTED] if spare else ()):
        chosen[absent.name] = columns[place % 3].selectbox(
            escape_markdown(absent.name),
            spare,
            index=spare.index(absent.near) if absent.near else None,
            placeholder="Not in this file",
            help="The file's column that holds this finding. A near match is suggested.",
        )
    mapping = {name: column for name, column in chosen.items() if column}
    with actions:
        st.button(
            "Use the matches below",
            key="use_matches",
            type="primary",
            disabled=not mapping,
            on_click=page_state.map,
            args=(mapping,),
        )
        st.button(
            f"Go on without {'it' if len(names) == 1 else f'these {len(names):,}'}",
            key="leave_out_absent",
            help="They count as missing, and anyone left with too little is not ranked.",
            on_click=lambda: page_state.decide(left_out=page_state.fixes.left_out | set(names)),
        )
        _offer_retraining(ward)
        offer_template(ward.saved)


def _offer_retraining(ward: MatchedFile) -> None:
    """A model that needs only what the file has is sounder than one with its inputs missing."""
    own = cohort_desk()
    if own.cohort is None or ward.saved is visitor().own(OpenedModel).saved:
        return
    roles = own.cohort.roles
    present = {each.name for each in own.cohort.sample.features} - set(ward.patients.absent)
    if present:
        st.button(
            f"Retrain on the {counted(len(present), 'predictor')} in this file",
            key="retrain",
            help="Unticks the others on the Cohort page, where “Reset ticks” brings them back.",
            on_click=lambda: own.choose(with_predictors(own.choices, roles, present)),
        )


def _ask_about_shift(page_state: MatchingState, ward: MatchedFile, shift: Shift) -> None:
    name, decided = shift.column, page_state.fixes
    feature = next(each for each in ward.saved.model.features if each.name == name)
    already = f" That is after {decided.converted[name]}." if name in decided.converted else ""
    st.markdown(escape_markdown(shift.sentence + already))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if feature.is_categorical:
            _offer_recoding(page_state, shift, feature.levels)
        else:
            _offer_conversion(page_state, shift)
        st.button(
            "Leave it out",
            key=f"leave_out {name!r}",
            help="Take it as missing for everyone.",
            on_click=lambda: page_state.decide(left_out=decided.left_out | {name}),
        )
        st.button(
            "Accept it as it is",
            key=f"accept {name!r}",
            help="Only if these values are right. The model was never tested on their like.",
            on_click=lambda: page_state.decide(accepted=decided.accepted | {name}),
        )


def _offer_conversion(page_state: MatchingState, shift: Shift) -> None:
    name, converted = shift.column, page_state.fixes.converted
    text = st.text_input(
        "Conversion, as suggested" if shift.suggestion else "Conversion",
        str(converted.get(name) or shift.suggestion or ""),
        key=f"conversion {name!r}",
        placeholder="x10, /88.4, f-to-c",
        width=200,
        help="From the file's unit to the cohort's. Check any suggestion against the lab's report.",
    )
    if st.button("Convert", key=f"convert {name!r}", type="primary"):
        try:
            page_state.decide(converted={**converted, name: Conversion.parse(text)})
        except WardlightError as error:
            st.error(escape_markdown(error))
        else:
            st.rerun()


def _offer_recoding(page_state: MatchingState, shift: Shift, levels: tuple[str, ...]) -> None:
    name, recoded = shift.column, page_state.fixes.recoded
    chosen = {
        old: st.selectbox(
            escape_markdown(f"Read {old} as"),
            levels,
            index=None,
            key=f"recode {name!r} {old!r}",
            width=160,
            help="The cohort's category that means the same.",
        )
        for old in shift.unknown
    }
    pairs = {old: new for old, new in chosen.items() if new}
    st.button(
        "Recode",
        key=f"recode {name!r}",
        type="primary",
        disabled=not pairs,
        on_click=lambda: page_state.decide(
            recoded={**recoded, name: {**recoded.get(name, {}), **pairs}}
        ),
    )
