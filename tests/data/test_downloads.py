"""Downloads, from a loopback server that each test starts."""

import hashlib
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wardlight.core.errors import WardlightError
from wardlight.core.work import Cancelled, cancellable
from wardlight.data import downloads
from wardlight.data.downloads import Download

CONTENT = b"age,died\n60,1\n"
HASH = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """The path's first part names the method that answers."""

    def do_GET(self):
        self.server.requests += 1
        with suppress(ConnectionError):
            getattr(self, self.path.split("/")[1])()

    def begin(self, length):
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def whole(self):
        self.begin(len(CONTENT))
        self.wfile.write(CONTENT)

    def absent(self):
        self.send_error(404)

    def forbidden(self):
        self.send_error(403)

    def cut(self):
        self.begin(len(CONTENT))
        self.wfile.write(CONTENT[:5])

    def silent(self):
        self.server.over.wait()

    def stalled(self):
        self.cut()
        self.silent()

    def trickle(self):
        self.begin(10**9)
        while not self.server.over.wait(0.05):
            self.wfile.write(b"0")

    def endless(self):
        self.begin(10**12)
        while not self.server.over.is_set():
            self.wfile.write(b"0" * 10_000)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("WARDLIGHT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def server(cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.over = 0, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def download(server, answer="whole", sha256=HASH):
    return Download(f"http://127.0.0.1:{server.server_port}/{answer}/cohort.csv", sha256)


def test_a_download_is_kept_for_next_time(server):
    file = download(server)
    assert not file.is_at_hand
    assert file() == CONTENT
    assert file.is_at_hand
    assert file() == CONTENT
    assert server.requests == 1


def test_a_damaged_copy_is_fetched_again(server, cache):
    cache.mkdir()
    (cache / "cohort.csv").write_bytes(CONTENT[:5])
    assert not download(server).is_at_hand
    assert download(server)() == (cache / "cohort.csv").read_bytes() == CONTENT


def test_a_download_works_with_nowhere_to_keep_it(server, cache):
    cache.touch()
    assert download(server)() == CONTENT


def test_a_changed_file_is_refused_and_not_kept(server, cache):
    with pytest.raises(WardlightError, match="not the published file"):
        download(server, sha256="0" * 64)()
    assert not list(cache.glob("*"))


@pytest.mark.parametrize("answer", ["absent", "forbidden", "cut", "silent", "stalled", "trickle"])
def test_a_refusal_or_a_hang_says_where_to_get_the_file(server, cache, monkeypatch, answer):
    monkeypatch.setattr(downloads, "_TIMEOUT_SECONDS", 0.3)
    if answer == "trickle":
        monkeypatch.setattr(downloads, "_MOST_SECONDS", 0.5)
    file = download(server, answer)
    with pytest.raises(WardlightError, match=f"could not be downloaded. Get it from {file.url}"):
        file()
    assert not list(cache.glob("*"))


def test_a_refused_connection_says_where_to_get_the_file(cache):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, but never listening
        file = Download(f"http://127.0.0.1:{closed.getsockname()[1]}/cohort.csv", HASH)
        with pytest.raises(WardlightError, match="could not be downloaded"):
            file()


def test_an_endless_answer_is_cut_off(server, monkeypatch):
    monkeypatch.setattr(downloads, "_MOST_BYTES", 100_000)
    with pytest.raises(WardlightError, match="not the published file"):
        download(server, "endless")()


def test_a_hanging_download_can_be_cancelled(server):
    cancel = threading.Event()
    threading.Timer(0.1, cancel.set).start()
    with cancellable(cancel), pytest.raises(Cancelled):
        download(server, "silent")()


def test_a_local_copy_is_used_first_and_checked(server, tmp_path, monkeypatch):
    (tmp_path / "cohort.csv").write_bytes(CONTENT)
    monkeypatch.setenv("WARDLIGHT_DATA", str(tmp_path))
    assert download(server)() == CONTENT
    with pytest.raises(WardlightError, match="in WARDLIGHT_DATA is not the published"):
        download(server, sha256="0" * 64)()
    assert server.requests == 0
