"""Hand a tab's work to the session that its reload starts, and to no other.

Streamlit keeps its session's id only in the page's memory, so a reload always starts a new one.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

T = TypeVar("T")

# The tab's random name is in sessionStorage only between one page and the next, so Duplicate Tab
# has none to copy. It reaches the server as one more subprotocol, which Streamlit passes over.
_SCRIPT = b"""<script>(() => {
    const key = "wardlight-tab";
    const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
    const name = (isReload && sessionStorage.getItem(key))
        || `${key}-${crypto.getRandomValues(new Uint32Array(8)).join("-")}`;
    const withdraw = () => sessionStorage.removeItem(key);
    withdraw();
    addEventListener("pageshow", withdraw);
    addEventListener("pagehide", () => sessionStorage.setItem(key, name));
    window.WebSocket = class extends WebSocket {
        constructor(url, protocols) { super(url, [...protocols, name]); }
    };
})()</script>"""
_TAB_NAME = re.compile(r"wardlight-tab(?:-\d+){8}")
_WOULD_SPOIL_THE_PAGE = (b"accept-encoding", b"if-none-match", b"if-modified-since", b"range")


@dataclass
class _Tab:
    work: Any


# Only its sessions hold a tab, so it is forgotten with the last of them.
_tabs: WeakValueDictionary[bytes, _Tab] = WeakValueDictionary()


def kept_across_reloads(begin: Callable[[], T]) -> T:
    """What this user had in this tab before its reload, or else what `begin` gives."""
    headers = st.context.headers
    name = _TAB_NAME.search(headers.get("Sec-WebSocket-Protocol", ""))
    if name is None:
        return begin()
    # A proxy's login arrives as a header, and Streamlit's own as st.user.
    owner = (name[0], headers.get("Authorization"), st.user.to_dict())
    key = hashlib.sha256(repr(owner).encode()).digest()
    tab = st.session_state["tab"] = _tabs[key] = _tabs.get(key) or _Tab(begin())
    work: T = tab.work
    return work


class NamedTabs:
    """Adds the script to Streamlit's page, where it runs before the page connects."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in Headers(scope=scope).get("accept", ""):
            await self.app(scope, receive, send)
            return
        is_page = False

        async def send_with_script(message: Message) -> None:
            nonlocal is_page
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if is_page := headers.get("content-type", "").startswith("text/html"):
                    del headers["content-length"]
            elif is_page and not message.get("more_body"):
                message["body"] = message.get("body", b"") + _SCRIPT
            await send(message)

        plain = [pair for pair in scope["headers"] if pair[0] not in _WOULD_SPOIL_THE_PAGE]
        await self.app({**scope, "headers": plain}, receive, send_with_script)
