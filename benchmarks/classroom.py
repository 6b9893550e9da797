"""One server under thirty visitors at once, and under one visitor who never stops tuning."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.harness import duration, print_markdown
from benchmarks.memory import megabytes, peak_memory
from tests.browser import driver
from tests.browser.classroom import attend, marker
from tests.browser.wire import WireVisitor

VISITORS = 30
PATIENTS = 400
# The dashboard's own is two minutes, which would only lengthen the wait.
SESSION_SECONDS = 5


def lessons(server: driver.Server) -> Iterator[list[str]]:
    attend(server.url, 99, PATIENTS)
    alone = attend(server.url, 98, PATIENTS).seconds
    yield ["One visitor uploads, tunes and triages", duration(alone), megabytes(server.process.pid)]
    for lesson in ("A class", "A second class"):
        with peak_memory(server.process.pid) as peak, ThreadPoolExecutor(VISITORS) as pool:
            visits = list(pool.map(lambda n: attend(server.url, n, PATIENTS), range(VISITORS)))
        for number, visit in enumerate(visits):
            seen = visit.received + visit.triage_list
            if [n for n in range(VISITORS) if marker(n).encode() in seen] != [number]:
                raise SystemExit(f"Visitor {number} did not see their own file alone.")
        times = sorted(visit.seconds for visit in visits)
        spread = ", ".join(map(duration, (times[0], median(times), times[-1])))
        yield [f"{lesson} of {VISITORS}: first, median, last", spread, f"{peak()} at the peak"]
        time.sleep(SESSION_SECONDS + 35)
        yield ["Once they have left", "", megabytes(server.process.pid)]


def tuning(server: driver.Server) -> Iterator[list[str]]:
    with WireVisitor(server.url) as visitor:
        visitor.go_to("")
        stops = list(visitor.widget("logistic_penalty").options)
        started = time.perf_counter()
        for change in range(1, 501):
            # A new seed for each pass along the slider, so that no setting is met twice.
            if change % len(stops) == 0:
                visitor.enter_number("seed", change)
            else:
                visitor.choose_all("logistic_penalty", stops[change % len(stops)])
            visitor.received.clear()
            if change in (100, 300, 500):
                seconds = duration(time.perf_counter() - started)
                yield [f"After {change} changes of setting", seconds, megabytes(server.process.pid)]


def main() -> None:
    env = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(SESSION_SECONDS)}
    with tempfile.TemporaryDirectory() as folder:
        for title, rows in (("A classroom, simulated files", lessons), ("One visitor", tuning)):
            with driver.serve(Path(folder) / "log.txt", env=env) as server:
                print_markdown(title, ("", "Time", "The server's memory"), rows(server))


if __name__ == "__main__":
    main()
