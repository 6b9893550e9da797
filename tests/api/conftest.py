import re
from pathlib import Path

import pytest

import wardlight

MANUAL = Path(wardlight.__file__).with_name("docs") / "reference" / "python.md"


@pytest.fixture(scope="session")
def examples():
    return re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def names(examples, tmp_path, monkeypatch):
    """The manual's simulated `cohort`, `other` and `today`, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples[0], names)
    return names
