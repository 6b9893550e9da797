"""Download buttons that cannot hand one visitor another's file."""

import hashlib
import secrets
from collections.abc import Callable
from pathlib import PurePath

import streamlit as st


def download(
    label: str,
    content: bytes | Callable[[], bytes],
    name: str,
    *,
    key: str,
    help: str | None = None,
    primary: bool = False,
) -> None:
    """Offer `content` as `name`. A callable runs only on the click, outside the page."""
    # Streamlit tells large files apart by name, length and a few samples, so the name must differ.
    mark = secrets.token_hex(8) if callable(content) else hashlib.sha256(content).hexdigest()[:16]
    path = PurePath(name)
    st.download_button(
        label,
        content,
        file_name=f"{path.stem}-{mark}{path.suffix}",
        key=key,
        help=help,
        on_click="ignore",
        type="primary" if primary else "secondary",
    )
