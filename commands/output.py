"""What the commands print: results to standard output, progress to standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from core.work import Progress


def print_json(result: object) -> None:
    """Print one object. NaN, which stands for undefined, becomes null."""
    encoded = msgspec.json.encode(result, enc_hook=lambda array: array.tolist())
    print(msgspec.json.format(encoded, indent=2).decode())


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    from tqdm import tqdm

    with tqdm(desc=label, delay=1, leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
