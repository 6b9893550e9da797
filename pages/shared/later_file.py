"""Taking a later file, for triage or for external validation, and changing what is said of it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from wardlight.core.analysis.later import LaterChoices, LaterFile
from wardlight.core.analysis.setup import LaterRole
from wardlight.core.analysis.source import Source
from wardlight.pages.shared.joining import offer_joining
from wardlight.pages.shared.state import change, current, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.upload_box import upload_box

PATIENCE_SECONDS = 0.5


def later_file(role: LaterRole) -> LaterFile:
    later = current().later(role)
    assert later is not None
    return later


def use_file(role: LaterRole, source: Source | None) -> None:
    visitor().jobs.drop_all(f"{role}/")
    change(lambda analysis: analysis.with_later(role, source))


def decide(role: LaterRole, decision: Callable[[LaterChoices], LaterChoices]) -> None:
    change(lambda now: now.with_(**{role: decision(getattr(now.choices, role))}))


def fix(role: LaterRole, **fixes: Any) -> None:
    decide(role, lambda choices: choices.fixed(**fixes))


def map_columns(role: LaterRole, mapping: dict[str, str]) -> None:
    decide(role, lambda choices: choices.mapped(mapping))


def ask_for_file(
    role: LaterRole, label: str, key: str, help: str, then: Callable[[], None] = lambda: None
) -> None:
    def take(file: Source | None = None) -> None:
        use_file(role, file)
        then()

    in_box = upload_box(label, key, help, take)
    if (source := getattr(current().files, role)) and not in_box:
        offer_closing(f"{source.name} is open. Close it", f"close_{key}", take)
    if source:
        offer_joining(source, f"join_{key}", take)


def offer_closing(label: str, key: str, close: Callable[[], None]) -> None:
    """A box forgets its file when it goes out of view, and with it the way to remove the file."""
    st.button(escape_markdown(label), key=key, type="tertiary", size="small", on_click=close)
