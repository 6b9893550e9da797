"""Taking a later file, for triage or for external validation, and changing what is said of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import streamlit as st

from wardlight.core.analysis.later import LaterChoices, LaterFile
from wardlight.core.analysis.source import Source
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.shared.joining import offer_joining
from wardlight.pages.shared.state import change, current, visitor
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.upload_box import upload_box

PATIENCE_SECONDS = 0.5
LaterRole = Literal["external", "triage", "local"]


@dataclass
class LocalFile:
    """On which the Triage page's model is validated. That model need not be the analysis's."""

    saved: SavedModel | None = None
    source: Source | None = None
    choices: LaterChoices = field(default_factory=LaterChoices)
    recalibrate: bool = False

    def use(self, saved: SavedModel | None, source: Source | None) -> None:
        if saved is not self.saved or source is not self.source:
            self.saved, self.source = saved, source
            self.choices, self.recalibrate = LaterChoices(), False


def local_file() -> LocalFile:
    return visitor().page_state(LocalFile)


def source_of(role: LaterRole) -> Source | None:
    return local_file().source if role == "local" else getattr(current().files, role)


def later_file(role: LaterRole) -> LaterFile:
    if role == "local":
        own = local_file()
        assert own.saved
        assert own.source
        return replace(LaterFile.beside(own.saved, own.source, own.choices), cache=current().cache)
    later = current().later(role)
    assert later is not None
    return later


def use_file(role: LaterRole, source: Source | None) -> None:
    visitor().jobs.drop_all(f"{role}/")
    if role != "local":
        change(lambda analysis: analysis.with_later(role, source))
        return
    if before := local_file().source:
        current().cache.forget(before)
    local_file().use(local_file().saved, source)


def decide(role: LaterRole, decision: Callable[[LaterChoices], LaterChoices]) -> None:
    if role == "local":
        local_file().choices = decision(local_file().choices)
    else:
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
    if source := source_of(role):
        with st.container(horizontal=True, vertical_alignment="center"):
            if not in_box:
                offer_closing(f"{source.name} is open. Close it", f"close_{key}", take)
            offer_joining(source, f"join_{key}", take)


def offer_closing(label: str, key: str, close: Callable[[], None]) -> None:
    """A box forgets its file when it goes out of view, and with it the way to remove the file."""
    st.button(escape_markdown(label), key=key, type="tertiary", size="small", on_click=close)
