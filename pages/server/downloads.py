"""Download buttons that cannot hand one visitor another's file."""

import hashlib
import secrets
import threading
from collections.abc import Callable
from pathlib import PurePath

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import add_script_run_ctx, get_script_run_ctx

from wardlight.core.errors import WardlightError, log_without_data

MIME = "application/octet-stream"
# A typed value reaches the server only as its box loses focus, which may be by the very click on
# a download. Such a click is made again once the page has run and caught up. Typing that changed
# nothing starts no run, so the wait for one ends after five seconds.
WAIT_FOR_TYPING = """<script>
if (!window.downloadsWait) {
    window.downloadsWait = true;
    let typed = false, ran = false;
    const isIdle = () => document.querySelector("[data-test-script-state=notRunning]");
    new MutationObserver(() => { ran ||= !isIdle(); }).observe(
        document.body, {subtree: true, attributeFilter: ["data-test-script-state"]}
    );
    document.addEventListener("input", (event) => {
        if (!event.target.matches("input[type=number], input[type=text]")) return;
        typed = true;
        ran = false;
    }, true);
    document.addEventListener("click", (event) => {
        const holder = event.target.closest(".stDownloadButton")?.closest("[class*=st-key-]");
        if (!holder || !typed) return;
        typed = false;
        event.stopPropagation();
        const key = [...holder.classList].find((name) => name.startsWith("st-key-"));
        const again = (tries) => {
            const button = document.querySelector(`.${key}:not([data-stale=true]) button`);
            if ((ran || tries < 550) && isIdle() && button) button.click();
            else if (tries) setTimeout(again, 100, tries - 1);
        };
        setTimeout(again, 300, 600);
    }, true);
}
</script>"""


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
    file_name = f"{path.stem}-{mark}{path.suffix}"
    st.download_button(
        label,
        _held_for_visitor(content, file_name, key) if callable(content) else content,
        file_name=file_name,
        mime=MIME,
        key=key,
        help=help,
        on_click="ignore",
        type="primary" if primary else "secondary",
    )


def _held_for_visitor(make: Callable[[], bytes], file_name: str, key: str) -> Callable[[], bytes]:
    """Streamlit deletes a file made on a click as soon as any two pages have been drawn.

    In a class that is before the browser has fetched it, so it is also filed under this visitor.
    """
    context = get_script_run_ctx()

    def make_and_hold() -> bytes:
        try:
            content = make()
        except Exception as error:
            # Streamlit would log the message, which may quote a cell.
            log_without_data(error)
            raise WardlightError("The file could not be made.") from None
        hold = threading.Thread(
            target=runtime.get_instance().media_file_mgr.add,
            args=(content, MIME, f"download.{key}", file_name),
            kwargs={"is_for_static_download": True},
        )
        add_script_run_ctx(hold, context).start()
        hold.join()
        return content

    return make_and_hold
