import os
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cohorts():
    """The folder of real public cohorts."""
    folder = os.environ.get("WARDLIGHT_DATA")
    if not folder:
        pytest.skip("WARDLIGHT_DATA is unset, so the real cohorts are not at hand")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _still_clock(monkeypatch):
    """An export says when it was made, so two in one test would differ as the minute turned."""
    now = datetime.now()
    monkeypatch.setattr("wardlight.core.triage.export.datetime", SimpleNamespace(now=lambda: now))


def pytest_itemcollected(item):
    if item.path.parent.name == "browser":
        item.add_marker("browser")
