"""What the commands print: results to standard output, progress to standard error."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec

from core.work import Progress

if TYPE_CHECKING:
    from core.validation.intervals import Estimate


def print_json(result: object) -> None:
    """Print one object. NaN, which stands for undefined, becomes null."""
    encoded = msgspec.json.encode(result, enc_hook=lambda array: array.tolist())
    print(msgspec.json.format(encoded, indent=2).decode())


def print_metrics(metrics: Mapping[str, "Estimate"]) -> None:
    from core.validation.metrics import METRICS

    for name, estimate in metrics.items():
        metric = METRICS[name]
        print(
            f"{metric.label:<12}{metric.format(estimate.value):>10}   {metric.interval(estimate)}"
        )


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    from tqdm import tqdm

    with tqdm(desc=label, delay=1, leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
