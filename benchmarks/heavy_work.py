"""Compare, and the recommended model on 100,000 simulated rows, against the released commit.

python -m benchmarks.heavy_work [100000] [montefiore] [gusto]

Each side fits the same one fold of ten, on one thread. The folds cost much the same.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.harness import duration, equal_threads, print_markdown
from benchmarks.released import CHECKOUT, released

WORKER = Path(__file__).with_name("heavy_work_worker.py")
# The target ratio, and the models if not the whole of Compare's usual list.
WORK = {"100000": (4, ["recommended"]), "montefiore": (5, []), "gusto": (5, [])}


def timed(checkout: Path, prefix: str, name: str) -> Any:
    command = [sys.executable, "-I", str(WORKER), prefix, name, *WORK[name][1]]
    with equal_threads():
        return json.loads(subprocess.check_output(command, cwd=checkout))


def cells(name: str, then: Any, now: Any) -> list[str]:
    if then["test"] != now["test"]:
        raise SystemExit(f"The two sides held out different rows of {name}.")
    row, seconds = [name], []
    for models in (then["models"], now["models"]):
        seconds.append(sum(each["seconds"] for each in models))
        best = min(each["brier"] for each in models)
        row += [str(len(models)), duration(seconds[-1]), f"{best:.4f}"]
    ratio, target = seconds[0] / seconds[1], WORK[name][0]
    return [*row, f"{ratio:.1f}×", f"{target}×, {'met' if ratio >= target else '**missed**'}"]


def main(names: list[str]) -> None:
    side = ("Time", "Best Brier")
    with released() as folder:
        print_markdown(
            "One fold of ten, against the released commit",
            ("Cohort", "Models then", *side, "Models now", *side, "Ratio", "Target"),
            (
                cells(name, timed(folder, "", name), timed(CHECKOUT, "wardlight.", name))
                for name in names or WORK
            ),
        )


if __name__ == "__main__":
    main(sys.argv[1:])
