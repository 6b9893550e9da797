"""The released commit, for targets that are ratios to it."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMIT = "59a08cb"
CHECKOUT = Path(__file__).parents[1]


@contextmanager
def released() -> Iterator[Path]:
    """A temporary folder with that commit's files. Its modules are `core.…`, with no prefix."""
    archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", COMMIT])
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        # Without it, any installed package of that name would be found first.
        Path(folder, "tests", "__init__.py").touch()
        yield Path(folder)
