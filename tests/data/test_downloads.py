import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from core.errors import WardlightError
from data.downloads import Download

CONTENT = b"age,died\n60,1\n"
HASH = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A loopback address for a file in `tmp_path`, with an empty cache."""
    monkeypatch.delenv("WARDLIGHT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    (tmp_path / "cohort.csv").write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as s:
        threading.Thread(target=s.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{s.server_port}/cohort.csv"
        s.shutdown()


def test_a_download_is_kept_for_next_time(served, tmp_path):
    assert Download(served, HASH)() == CONTENT
    (tmp_path / "cohort.csv").unlink()
    assert Download(served, HASH)() == CONTENT


def test_a_changed_file_is_refused(served):
    with pytest.raises(WardlightError, match="not the published file"):
        Download(served, "0" * 64)()


def test_a_failure_says_where_to_get_the_file(served, tmp_path):
    (tmp_path / "cohort.csv").unlink()
    with pytest.raises(WardlightError, match=f"could not be downloaded. Get it from {served}"):
        Download(served, HASH)()


def test_a_local_copy_is_used_first_and_checked(served, tmp_path, monkeypatch):
    monkeypatch.setenv("WARDLIGHT_DATA", str(tmp_path))
    assert Download(served, HASH)() == CONTENT
    assert not (tmp_path / "cache").exists()
    with pytest.raises(WardlightError, match="in WARDLIGHT_DATA is not the published"):
        Download(served, "0" * 64)()
