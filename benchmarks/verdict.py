"""How often the verdict, Compare's winner and the AUROC interval are wrong in simulation."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product
from math import sqrt
from zlib import crc32

import numpy as np

from benchmarks.harness import equal_threads, print_markdown
from benchmarks.verdict_runs import Frozen, Said, internal_run
from benchmarks.verdict_scenarios import External, Scenario, confirmation, development
from wardlight.core.errors import WardlightError

SETS = {"development": development, "confirmation": confirmation}
SIZES = (80, 300, 3000)
MOST_FALSE, MOST_UNCOVERED = 0.05, 0.10
# A scenario whose first runs come this near to a limit is run this many times as often in all.
NEAR, TIMES_IF_NEAR = 0.7, 4
TOPICS = {
    "calibration": "Calibration",
    "benefit": "Benefit",
    "baseline": "Against the baseline",
    "winner": "Clear winner",
    "sensitivity": "Wanted sensitivity",
}


@dataclass(frozen=True)
class Task:
    group: str
    name: str
    size: int
    runs: int
    seed: int

    @property
    def scenario(self) -> Scenario:
        return SETS[self.group](self.size)[self.name]

    @property
    def setting(self) -> str:
        kind = self.scenario.population.outcome.kind
        return f"{'external' if isinstance(self.scenario, External) else 'internal'}, {kind}"


@dataclass(frozen=True)
class Cell:
    """Every run of one finding, for one model and threshold, in one scenario at one size."""

    task: Task
    said: list[Said]

    @property
    def topic(self) -> str:
        return self.said[0].topic

    def share(self, status: str) -> float:
        return float(np.mean([each.status == status for each in self.said]))

    def falsely(self, status: str) -> float:
        return float(np.mean([each.is_false and each.status == status for each in self.said]))

    @property
    def of_limit(self) -> float:
        if self.topic == "auroc":
            return self.falsely("") / MOST_UNCOVERED
        return max(self.falsely("good"), self.falsely("poor")) / MOST_FALSE

    @property
    def bias(self) -> float:
        return float(np.nanmean([each.error for each in self.said]))

    def with_error(self, share: float) -> str:
        return f"{100 * share:.1f} ± {100 * sqrt(share * (1 - share) / len(self.said)):.1f}"


def simulate(task: Task) -> list[Cell]:
    said: dict[tuple[str, str], list[Said]] = defaultdict(list)
    with equal_threads():
        for runs in (range(task.runs), range(task.runs, TIMES_IF_NEAR * task.runs)):
            for each in _runs(task, runs):
                said[each.topic, each.case].append(each)
            cells = [Cell(task, each) for each in said.values()]
            if max(cell.of_limit for cell in cells) <= NEAR:
                break
    return cells


def _runs(task: Task, runs: range) -> Iterator[Said]:
    scenario, key = task.scenario, [task.seed, crc32(task.name.encode()), task.size]
    randoms = (np.random.default_rng([*key, run]) for run in runs)
    if isinstance(scenario, External):
        yield from Frozen(scenario).runs(task.size, randoms)
        return
    for random in randoms:
        try:
            yield from list(internal_run(scenario, task.size, random))
        except WardlightError as error:
            print(f"Refused, in {task.name} at {task.size}: {error}", file=sys.stderr)


def _by_size(cells: list[Cell], describe: Callable[[list[Cell]], str]) -> list[str]:
    parts = ([cell for cell in cells if cell.task.size == size] for size in SIZES)
    return [describe(part) if part else "" for part in parts]


def _worst(status: str) -> Callable[[list[Cell]], str]:
    def describe(cells: list[Cell]) -> str:
        worst = max(cells, key=lambda cell: cell.falsely(status))
        return worst.with_error(worst.falsely(status))

    return describe


def _findings(cells: list[Cell]) -> Iterator[tuple[str, list[Cell]]]:
    settings = dict.fromkeys(cell.task.setting for cell in cells)
    for setting, (topic, title) in product(settings, TOPICS.items()):
        if part := [c for c in cells if (c.task.setting, c.topic) == (setting, topic)]:
            yield f"{title} ({setting})", part


def print_errors(group: str, cells: list[Cell]) -> None:
    header = [f"Falsely {word}, {size:,}" for word in ("passed", "failed") for size in SIZES]
    rows = (
        [title, *_by_size(part, _worst("good")), *_by_size(part, _worst("poor"))]
        for title, part in _findings(cells)
    )
    print_markdown(f"The worst scenario, % of runs ({group})", ["Finding", *header], rows)


def print_power(cells: list[Cell]) -> None:
    def describe(found: list[Cell]) -> str:
        return f"{np.mean([bool(each.is_wanted) for cell in found for each in cell.said]):.0%}"

    rows = []
    for title, part in _findings([cell for cell in cells if cell.said[0].is_wanted is not None]):
        for name in dict.fromkeys(cell.task.name for cell in part):
            found = [cell for cell in part if cell.task.name == name]
            answer = "Passed" if found[0].task.scenario.shows[found[0].topic] else "Failed"
            rows.append([title, name, answer, *_by_size(found, describe)])
    print_markdown("Power", ["Finding", "Scenario", "Right answer", *map(str, SIZES)], rows)


def print_coverage(cells: list[Cell]) -> None:
    def describe(found: list[Cell]) -> str:
        worst = max(found, key=lambda cell: cell.of_limit)
        bias = max((cell.bias for cell in found), key=abs)
        return f"{worst.with_error(1 - worst.falsely(''))} ({bias:+z.3f})"

    scenarios: dict[str, list[Cell]] = defaultdict(list)
    for cell in (cell for cell in cells if cell.topic == "auroc"):
        is_external = isinstance(cell.task.scenario, External)
        scenarios[f"{cell.task.group}: {'external' if is_external else cell.task.name}"] += [cell]
    rows = ([name, *_by_size(part, describe)] for name, part in scenarios.items())
    title = "The AUROC interval's coverage, % (and the mean error), for the worst model"
    print_markdown(title, ["Scenario", *map(str, SIZES)], rows)


def print_cells(title: str, cells: list[Cell]) -> None:
    header = ("Scenario", "Size", "Finding", "Case", "Runs", "Passed", "Failed", "Falsely")
    rows = (
        [
            *(cell.task.name, str(cell.task.size), cell.topic, cell.said[0].case),
            *(str(len(cell.said)), f"{cell.share('good'):.0%}", f"{cell.share('poor'):.0%}"),
            cell.with_error(max(map(cell.falsely, ("good", "poor", "")))),
        ]
        for cell in cells
    )
    print_markdown(title, header, rows)


def tasks_for(groups: Iterable[str], runs: int, seed: int) -> Iterator[Task]:
    for group, size in product(groups, SIZES):
        for name, scenario in SETS[group](size).items():
            times = 4 if isinstance(scenario, External) else 1 if size < 1000 else 0.5
            yield Task(group, name, size, max(int(times * runs), 1), seed)


def report(cells: list[Cell], *, detail: bool) -> bool:
    """Whether every limit was met."""
    for group in dict.fromkeys(cell.task.group for cell in cells):
        print_errors(group, [cell for cell in cells if cell.task.group == group])
    print_power(cells)
    print_coverage(cells)
    if detail:
        print_cells("Every scenario", cells)
    if missed := [cell for cell in cells if cell.of_limit > 1 + 1e-9]:
        print_cells("Over the limit", missed)
    print(f"\n{len(missed)} of {len(cells):,} rates are over their limit.")
    return not missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    runs = "for each scenario: half this at 3,000 patients, and four times it if external"
    parser.add_argument("--runs", type=int, default=100, help=runs)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--jobs", type=int, help="processes; one for each core by default")
    parser.add_argument("--set", choices=SETS, action="append", dest="sets")
    parser.add_argument("--only", default="", help="scenarios whose name holds this")
    parser.add_argument("--detail", action="store_true", help="print every scenario's figures")
    given = parser.parse_args()
    tasks = tasks_for(given.sets or SETS, given.runs, given.seed)
    with ProcessPoolExecutor(given.jobs) as pool:
        done = pool.map(simulate, (task for task in tasks if given.only in task.name))
        cells = [cell for found in done for cell in found]
    return 0 if report(cells, detail=given.detail) else 1


if __name__ == "__main__":
    sys.exit(main())
