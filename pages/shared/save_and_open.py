"""Save and Open, in the header of every page."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.source import Source
from wardlight.core.errors import WardlightError
from wardlight.core.phrases import listed
from wardlight.core.storage import analysis_file
from wardlight.core.storage.recognising import names_of
from wardlight.core.storage.saved_analysis import Reopened, WithheldError
from wardlight.data.later_cohorts import files_of_example
from wardlight.pages.server.downloads import download
from wardlight.pages.server.failures import explain, show_errors
from wardlight.pages.shared.state import Visitor, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.upload_box import empty_upload_boxes


@dataclass
class OpeningState:
    opened: int = 0  # renews the widgets, which closes the panel and lets go of its uploads
    notes: tuple[str, ...] = ()
    about: int = 0  # the hash of the cohort's file, with which the notes go
    refusal: WardlightError | None = None


def show_save_and_open() -> None:
    state = visitor()
    opening = state.page_state(OpeningState)
    with st.container(key="save_and_open", horizontal=True, gap="xxsmall", wrap=False):
        with st.popover("Save", key="save"):
            _offer_saving(state)
        with st.popover("Open", key=f"open_{opening.opened}"), show_errors():
            _offer_opening(state, opening)


def show_opening_notes() -> None:
    """They stay above every page until they are acknowledged."""
    state = visitor()
    opening = state.page_state(OpeningState)
    if opening.notes and opening.about == hash(state.analysis.files.cohort):
        with st.container(key="opening_notes", horizontal=True, wrap=False):
            st.warning("  \n".join(map(escape_markdown, opening.notes)))
            st.button("OK", key="notes_read", on_click=setattr, args=(opening, "notes", ()))


def _offer_saving(state: Visitor) -> None:
    def content(include_patient_rows: bool) -> bytes:
        # Taken on the click: a fragment may have changed a choice since the header was drawn.
        if state.cohort_change:
            state.cohort_change.finished.wait()
        return analysis_file.to_bytes(state.analysis, include_patient_rows)

    name = PurePath(state.analysis.files.cohort.name).stem
    download(
        "Save the analysis",
        lambda: content(include_patient_rows=False),
        f"{name}{analysis_file.SUFFIX}",
        key="save_analysis",
        primary=True,
    )
    st.caption("Every choice, pin and try, and no patients. Keep your data file to open it with.")
    download(
        "Save it with the patients",
        lambda: content(include_patient_rows=True),
        f"{name}-with-patients{analysis_file.SUFFIX}",
        key="save_with_patients",
    )
    st.caption("It then holds every file that you loaded, with any names. Guard it like them.")


def _offer_opening(state: Visitor, opening: OpeningState) -> None:
    def upload_arguments(key: str) -> dict[str, Any]:
        forget = {"on_change": setattr, "args": (opening, "refusal", None)}
        return {"key": f"{key}_{opening.opened}", **forget}

    file = st.file_uploader("A saved analysis", **upload_arguments("analysis_file"))
    if file is None:
        return
    saved = analysis_file.from_bytes(file.getvalue())
    files = state.analysis.files
    loaded = [each for each in (files.cohort, files.external, files.triage) if each]
    at_hand = list(filter(saved.knows, loaded))
    examples = files_of_example(saved.cohort_file.example)
    lacking = saved.lacking(at_hand)
    wanted = [each for each in lacking if each.name not in examples]
    names = escape_markdown(
        listed(dict.fromkeys(name for each in wanted for name in names_of(each)))
    )
    uploads = st.file_uploader(
        f"Its data: {names}" if wanted else "Its data is here. You may add a newer extract.",
        accept_multiple_files=True,
        help="A newer extract may take the place of the cohort's file.",
        **upload_arguments("analysis_data"),
    )
    given = [Source(each.name, each.getvalue()) for each in uploads]
    action, has_cohort = "Open it", saved.cohort_file not in wanted or bool(given)
    if not has_cohort and not files.cohort.example:
        action, has_cohort, given = f"Open it beside {files.cohort.name}", True, [files.cohort]
    if opening.refusal:
        st.error(explain(opening.refusal))
    without_withheld = isinstance(opening.refusal, WithheldError)

    def reopen() -> Reopened:
        fetched = [examples[each.name] for each in lacking if each.name in examples]
        sources = [*(Source(each.name, each.content()) for each in fetched), *at_hand, *given]
        return saved.beside(sources, without_withheld)

    st.button(
        "Open it without that choice" if without_withheld else escape_markdown(action),
        key="open_analysis",
        type="secondary" if without_withheld else "primary",
        disabled=not has_cohort,
        on_click=_open,
        args=(state, opening, reopen),
    )
    st.caption("It takes the place of the present analysis.")


def _open(state: Visitor, opening: OpeningState, reopen: Callable[[], Reopened]) -> None:
    def opened(before: Analysis) -> Analysis:
        try:
            reopened = reopen()
        except WardlightError as error:
            opening.refusal = error
            return before
        state.jobs.drop_all()
        state.unread, opening.refusal = None, None
        opening.notes, opening.about = reopened.notes, hash(reopened.analysis.files.cohort)
        opening.opened += 1
        return reopened.analysis

    state.change_cohort("Opening the analysis", opened)
    if not opening.refusal:
        empty_upload_boxes()
