"""How long a class waits, against the released commit; and what one example costs a class."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.classroom import PATIENTS, VISITORS
from benchmarks.harness import duration, print_markdown
from benchmarks.released import CHECKOUT, COMMIT, released
from tests.browser import driver
from tests.browser.wire import WireVisitor
from wardlight.core.models.catalogue import CATALOGUE

TARGET = 3
# Each commit attends its own lesson, since the pages ask different questions on the way.
_CLASS = f"""
import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from tests.browser import driver
from tests.browser.classroom import attend
with driver.serve(sys.argv[1]) as server, ThreadPoolExecutor({VISITORS}) as pool:
    attend(server.url, 99, {PATIENTS})
    print(median(pool.map(lambda n: attend(server.url, n, {PATIENTS}).seconds, range({VISITORS}))))
"""


def median_wait(checkout: Path, prefix: str, log: Path) -> float:
    # Or its server would compile the kernels during the lesson.
    subprocess.run([sys.executable, "-m", f"{prefix}core.warm_up"], cwd=checkout, check=True)
    return float(subprocess.check_output([sys.executable, "-c", _CLASS, log], cwd=checkout))


def own_files(log: Path) -> list[str]:
    with released() as release:
        then, now = median_wait(release, "", log), median_wait(CHECKOUT, "wardlight.", log)
    verdict = f"{TARGET}×, {'met' if then / now >= TARGET else '**missed**'}"
    return [duration(now), duration(then), f"{then / now:.2f}×", verdict]


def one_example(log: Path) -> list[str]:
    """Everyone chooses the recommended model. A new seed makes it new work."""

    def attend(seed: int) -> float:
        started = perf_counter()
        with WireVisitor(server.url) as visitor:
            visitor.go_to("")
            visitor.enter_number("seed", seed)
            visitor.choose("model", CATALOGUE["recommended"].title)
        return perf_counter() - started

    with driver.serve(log) as server, ThreadPoolExecutor(VISITORS) as pool:
        attend(1)
        alone, together = attend(2), median(pool.map(attend, [3] * VISITORS))
    return [duration(alone), duration(together), f"{together / alone:.1f}×"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.txt"
        title = f"The median wait in a class of {VISITORS}"
        header = ("One visitor", "The class", "Ratio")
        print_markdown(f"{title}, all on one example", header, [one_example(log)])
        header = ("Now", COMMIT, "Times as fast", "Target")
        print_markdown(f"{title}, each with a simulated file", header, [own_files(log)])


if __name__ == "__main__":
    main()
