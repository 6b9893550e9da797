"""Where visitors find the server, worked out from its settings without asking the network."""

import socket
import threading

import streamlit as st
from streamlit import cli_util
from streamlit.web.server.server_util import get_url
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

_EVERY_INTERFACE = (None, "", "0.0.0.0", "::")


def announce() -> None:
    """Streamlit opens no browser for an `st.App`."""
    print(where_to_open(), flush=True)
    if not st.get_option("server.headless") and (urls := _urls()):
        # Off the server's thread, since some browsers are waited for.
        threading.Thread(target=cli_util.open_browser, args=(urls[0],), daemon=True).start()


def _urls() -> list[str]:
    """Only those that the server both listens on and accepts."""
    address, allowed = st.get_option("server.address"), st.get_option("server.allowedHosts")
    names = [address]
    if address in _EVERY_INTERFACE:
        names = [*(name for name in allowed if "*" not in name), socket.gethostname(), "localhost"]
    hosts = (f"[{name}]" if ":" in name else name for name in dict.fromkeys(names))
    return [get_url(host) for host in hosts if is_host_allowed(host)]


def where_to_open() -> str:
    address, allowed = st.get_option("server.address"), st.get_option("server.allowedHosts")
    if urls := _urls():
        return "\n".join(["Open Wardlight in your browser.", *(f"URL: {url}" for url in urls)])
    return (
        f"Wardlight listens on {address}, port {st.get_option('server.port')}, and answers only to "
        f"{' or '.join(allowed)} (--server.allowedHosts)."
    )
