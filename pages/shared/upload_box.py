"""A box for one file, which never shows a file that is not the one in use."""

from collections.abc import Callable

import streamlit as st

from wardlight.core.analysis.source import Source
from wardlight.pages.shared.state import visitor

_EMPTIED = "upload_boxes_emptied"


def upload_box(label: str, key: str, help: str, take: Callable[[Source | None], None]) -> bool:
    """Whether it holds a file. `take` gets None when its file is removed."""
    own = f"{key}_{visitor().view.get(_EMPTIED, 0)}"

    def changed() -> None:
        file = st.session_state[own]
        take(Source(file.name, file.getvalue()) if file else None)

    return bool(st.container(key=key).file_uploader(label, key=own, on_change=changed, help=help))


def empty_upload_boxes() -> None:
    """Only a new key can empty one."""
    view = visitor().view
    view[_EMPTIED] = view.get(_EMPTIED, 0) + 1
