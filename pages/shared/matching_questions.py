"""What must be decided before a list: columns that are absent, or unlike the cohort's."""

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.matching.matched_file import MOST_SUGGESTED, MatchedFile, spare_columns
from wardlight.core.triage.matching.shift import Shift
from wardlight.pages.cohort.changes import change_question
from wardlight.pages.server.failures import explain
from wardlight.pages.shared.later_file import (
    PATIENCE_SECONDS,
    LaterRole,
    fix,
    later_file,
    map_columns,
)
from wardlight.pages.shared.matching_columns import offer_template, offer_undo
from wardlight.pages.shared.matching_units import offer_changes, offer_conversion
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown


def ward_or_questions(role: LaterRole) -> MatchedFile | None:
    """A ward that is ready; or None, having drawn what is still to be decided."""

    def show_refusal(error: WardlightError) -> None:
        st.error(explain(error))
        offer_undo(role)

    matched, label = later_file(role).matched(), "Checking the columns"
    ward = result_or_progress(f"{role}/match", matched, label, None, PATIENCE_SECONDS, show_refusal)
    if ward is None or ward.is_ready:
        return ward
    _show_questions(role, ward)
    return None


def _show_questions(role: LaterRole, ward: MatchedFile) -> None:
    if ward.absent:
        _ask_about_absent(role, ward)
    else:
        count = counted(len(ward.shifts), "column")
        st.warning(
            f"**First decide about {count} unlike the cohort's. Until then there is no answer.**"
        )
        for place, shift in enumerate(ward.shifts[:MOST_SUGGESTED]):
            with st.container(border=True, key=f"shift_{place}"):
                _ask_about_shift(role, ward, shift)
    offer_undo(role)


def _ask_about_absent(role: LaterRole, ward: MatchedFile) -> None:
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
            on_click=map_columns,
            args=(role, mapping),
        )
        st.button(
            f"Go on without {'it' if len(names) == 1 else f'these {len(names):,}'}",
            key="leave_out_absent",
            help="They count as missing, and anyone left with too little is not ranked.",
            on_click=lambda: fix(
                role, left_out=later_file(role).choices.fixes.left_out | set(names)
            ),
        )
        _offer_retraining(role, ward)
        offer_template(ward.saved)


def _offer_retraining(role: LaterRole, ward: MatchedFile) -> None:
    """A model that needs only what the file has is sounder than one with its inputs missing."""
    if role != "external" and current().files.model:
        return
    schema, absent = ward.saved.schema, set(ward.patients.absent)
    features = enumerate(schema.features)
    present = {
        each.name for place, each in features if absent.isdisjoint(schema.inputs_of([place]))
    }
    if present:
        st.button(
            f"Retrain on the {counted(len(present), 'predictor')} in this file",
            key="retrain",
            help="Unticks the others on the Cohort page, where “Reset ticks” brings them back.",
            on_click=lambda: change_question(lambda now: now.with_predictors(present)),
        )


def _ask_about_shift(role: LaterRole, ward: MatchedFile, shift: Shift) -> None:
    name, decided = shift.column, later_file(role).choices.fixes
    feature = next(each for each in ward.saved.schema.inputs if each.name == name)
    already = f" That is after {decided.converted[name]}." if name in decided.converted else ""
    st.markdown(escape_markdown(shift.sentence + already))
    if shift.changes:
        with st.container(horizontal=True):
            offer_changes(role, name, shift.changes)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if feature.is_categorical:
            _offer_recoding(role, shift, feature.levels)
        else:
            offer_conversion(role, ward.patients.table.column(name))
        st.button(
            "Leave it out",
            key=f"leave_out {name!r}",
            help="Take it as missing for everyone.",
            on_click=lambda: fix(role, left_out=decided.left_out | {name}),
        )
        st.button(
            "Accept it as it is",
            key=f"accept {name!r}",
            help="Only if these values are right. The model was never tested on their like.",
            on_click=lambda: fix(role, accepted=decided.accepted | {name}),
        )


def _offer_recoding(role: LaterRole, shift: Shift, levels: tuple[str, ...]) -> None:
    name, recoded = shift.column, later_file(role).choices.fixes.recoded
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
        on_click=lambda: fix(role, recoded={**recoded, name: {**recoded.get(name, {}), **pairs}}),
    )
