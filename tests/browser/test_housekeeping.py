"""What the server does with no page open. These need no browser."""

import re
import shlex
import socket
import time
from urllib.parse import urlsplit

import pytest
import requests
from websockets.sync.client import connect

from tests.browser import driver
from tests.browser.wire import WireVisitor

QUICK_SWEEPS = """
import wardlight.pages.server.housekeeping as chores, types
chores.SECONDS_BETWEEN_SWEEPS = 0.3
chores.subprocess = types.SimpleNamespace(Popen=lambda *_, **__: None)
"""
FAULTS = {
    "nothing goes wrong": "",
    "no process can be started": "chores.subprocess = None",
    "the first sweep fails": """
real, faults = chores._forget_departed_visitors, [OSError()]
def faulty(sessions):
    if faults: raise faults.pop()
    real(sessions)
chores._forget_departed_visitors = faulty
""",
    "a session cannot be closed": "chores.SessionState = None",
    "Streamlit drops the session first": """
from streamlit.runtime.memory_session_storage import MemorySessionStorage
MemorySessionStorage.save = lambda *_: None
""",
}
# The look-ups only report themselves, and the server stays on loopback whatever it is told.
CONFINED = """
from streamlit import net_util
from streamlit.web.server.starlette import starlette_server as server
net_util.get_external_ip = net_util.get_internal_ip = lambda: print("LOOKED UP", flush=True)
bind = server._bind_server_socket
server._bind_server_socket = lambda _, __, *rest: bind("127.0.0.1", "127.0.0.1", *rest)
"""


def wait_until(is_done):
    deadline = time.monotonic() + 30
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_download_goes_with_its_visitor(tmp_path, monkeypatch, fault):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "1")
    with driver.serve_changed(tmp_path, QUICK_SWEEPS + fault) as server, requests.Session() as http:
        http.trust_env, fetched = False, []
        with WireVisitor(server.url) as visitor:
            visitor.go_to("features")
            visitor.http.hooks["response"] = [lambda response, **_: fetched.append(response.url)]
            # Several sweeps pass between the click and the fetch.
            assert visitor.download("relief_csv", meanwhile=lambda: time.sleep(1))
        wait_until(lambda: http.get(fetched[-1]).status_code == 404)


def documented_flags(host):
    manual = (driver.ROOT / "docs" / "reference" / "privacy.md").read_text(encoding="utf-8")
    return shlex.split(re.search(f"^wardlight (.*{host}.*)$", manual, re.MULTILINE)[1])


def serve_with(folder, flags):
    return driver.serve_changed(folder, f"{CONFINED}\nsys.argv += {flags!r}")


@pytest.mark.parametrize(
    ("flags", "hosts"),
    [
        (documented_flags("lectern"), ["lectern.example.edu"]),
        (["--server.address", "0.0.0.0"], ["localhost", "127.0.0.1"]),
        ([], ["127.0.0.1"]),
    ],
)
def test_no_address_is_looked_up_and_each_one_printed_is_accepted(tmp_path, flags, hosts):
    with serve_with(tmp_path, flags) as server:
        wait_until(lambda: "URL" in server.log.read_text())
        urls = [urlsplit(url) for url in re.findall(r"URL: (\S+)", server.log.read_text())]
        assert [url.hostname for url in urls] == hosts
        for url in urls:
            # The name goes only in the headers: the socket is already open, on loopback.
            loopback = socket.create_connection(("127.0.0.1", url.port))
            address = f"ws://{url.netloc}/_stcore/stream"
            with connect(address, sock=loopback, origin=url.geturl(), proxy=None):
                pass
    assert "LOOKED UP" not in server.log.read_text()


def test_behind_a_proxy_no_address_is_offered_that_would_be_refused(tmp_path):
    with serve_with(tmp_path, documented_flags("wardlight.example.org")) as server:
        wait_until(lambda: "answers only to wardlight.example.org" in server.log.read_text())
    assert "URL" not in server.log.read_text()
