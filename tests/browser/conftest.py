import os

import pytest

from tests.browser import driver


@pytest.fixture(scope="session")
def browser():
    if driver.CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with driver.serve(tmp_path_factory.mktemp("server") / "log.txt") as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens the dashboard, at an optional path, as a new visitor."""
    logged = server.log.stat().st_size
    yield lambda path="", **options: driver.visit(browser, f"{server.url}/{path}", **options)
    for context in browser.contexts:
        context.close()
    assert "Unexpected" not in server.log.read_bytes()[logged:].decode()
