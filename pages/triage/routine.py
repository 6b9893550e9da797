"""The list as the ward keeps it: its names and groups, and what has changed since earlier ones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from wardlight.core.analysis.derived import Derived
from wardlight.core.analysis.source import Source
from wardlight.core.errors import WardlightError
from wardlight.core.triage.routine.bedside import Overrule
from wardlight.core.triage.routine.naming import ListChoices
from wardlight.core.triage.routine.past_list import PastList, read_list
from wardlight.core.triage.routine.since import Since, compare
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.triage_list import TriageList
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.later_file import PATIENCE_SECONDS, later_file
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.triage.rows import show_rows
from wardlight.pages.triage.state import PATIENT, TYPED_IN, TriagePageState

_MOST_IN_FRONT = 10
_MOST_GONE = 30


def daily_list(page_state: TriagePageState) -> Derived[TriageList]:
    ranked = later_file("triage").triage_list(current().bands, page_state.entered)
    return current().cache.derive(_as_kept, ranked, page_state.naming, page_state.overruled, keep=1)


def _as_kept(
    triage: TriageList, naming: ListChoices, overruled: Mapping[int, Overrule]
) -> TriageList:
    return replace(triage, choices=naming).with_overruled(overruled)


def _read(source: Source, saved: SavedModel, identifier: str) -> PastList:
    return read_list(source.content, source.name, saved, identifier)


def since_or_refusal(page_state: TriagePageState, triage: TriageList) -> Since | None:
    """The list goes on without a comparison that is refused."""

    def refuse(error: WardlightError) -> None:
        st.warning(f"**Not compared with the earlier lists.** {escape_markdown(error.message)}")
        if error.code == "other_model":
            allow = (page_state, "any_model", True)
            st.button("Compare all the same", key="any_model", on_click=setattr, args=allow)
        elif error.code == "only_a_bed":
            name = triage.ward.patients.identified_by
            choose = (page_state, "naming", replace(page_state.naming, identifier=name))
            st.button("Compare all the same", key="by_bed", on_click=setattr, args=choose)

    if not page_state.earlier:
        return None
    cache, saved, count = current().cache, triage.ward.saved, len(page_state.earlier)
    read = [
        cache.derive(_read, x, saved, triage.naming.heading, keep=count) for x in page_state.earlier
    ]
    wanted = cache.derive(
        compare, daily_list(page_state), cache.gather(read), page_state.any_model, keep=1
    )
    since = result_or_progress("triage/since", wanted, "Comparing", None, PATIENCE_SECONDS, refuse)
    return replace(since, triage=triage) if since else None


def show_changes(page_state: TriagePageState, since: Since) -> None:
    """Above the list, so that a rise cannot hide below those who are steady at a higher risk."""
    with st.container(border=True, key="since", gap="xsmall"):
        gone = escape_markdown(since.gone_in_words(_MOST_GONE))
        st.markdown(f"**{escape_markdown(since.headline())}** {gone}")
        if cautions := "  \n".join(map(escape_markdown, since.cautions())):
            st.warning(cautions)
        if len(worse := since.worse):
            show_rows(page_state, since.triage, worse[:_MOST_IN_FRONT], since, in_front=True)
        if len(worse) > _MOST_IN_FRONT:
            st.caption(
                f"{len(worse) - _MOST_IN_FRONT:,} more are worse. Download the changes to see all."
            )


def show_controls(page_state: TriagePageState, triage: TriageList) -> None:
    def add_patient() -> None:
        page_state.look_at(TYPED_IN)
        page_state.tab = PATIENT

    count = len(page_state.earlier)
    label = f"Earlier lists ({count})" if count else "Add an earlier list"
    with st.popover(label, key="earlier", type="tertiary", size="small"):
        _ask_for_lists(page_state)
    with st.popover("Label and group", key="naming", type="tertiary", size="small"):
        _ask_for_naming(page_state, triage)
    st.button(
        "Add a patient",
        key="add_patient",
        type="tertiary",
        size="small",
        icon=":material/add:",
        on_click=add_patient,
    )


def _ask_for_lists(page_state: TriagePageState) -> None:
    # The box is emptied at once, since it would forget its files on leaving the tab.
    key = f"earlier_files_{page_state.earlier_uploads}"

    def take() -> None:
        added = (Source(file.name, file.getvalue()) for file in st.session_state[key])
        page_state.use_earlier((*page_state.earlier, *added))

    st.container(key="earlier_files").file_uploader(
        "Lists that you downloaded here, as CSV or Excel. Several give each patient a trend.",
        accept_multiple_files=True,
        key=key,
        on_change=take,
    )
    for place, source in enumerate(page_state.earlier):
        st.button(
            escape_markdown(f"Remove {source.name}"),
            key=f"remove_earlier_{place}",
            type="tertiary",
            on_click=page_state.use_earlier,
            args=([each for each in page_state.earlier if each is not source],),
        )


def _ask_for_naming(page_state: TriagePageState, triage: TriageList) -> None:
    def store(**changes: Any) -> None:
        page_state.naming = replace(page_state.naming, **changes)

    patients, naming = triage.ward.patients, page_state.naming
    names = [column.name for column in patients.table.columns]
    st.multiselect(
        "Label each patient by",
        names,
        placeholder="Their identifier",
        **bind("list_labels", list(naming.labels), lambda chosen: store(labels=tuple(chosen))),
    )
    st.selectbox(
        "Group the list and the sheet by",
        names,
        index=None,
        placeholder="No groups",
        **bind("list_group", naming.group or None, lambda name: store(group=name or "")),
    )
    st.selectbox(
        "Know patients from day to day by",
        names,
        index=None,
        placeholder=patients.identified_by or "Nothing in the file",
        help="A hospital number is best. A bed counts only if the age, name or birth date agrees.",
        **bind("list_id", naming.identifier or None, lambda name: store(identifier=name or "")),
    )
    st.datetime_input(
        "This list is for",
        value=None,
        help="Leave it blank for now. Set it if you are ranking an earlier day's file.",
        **bind("list_made", naming.made, lambda moment: store(made=moment)),
    )
