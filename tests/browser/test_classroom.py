"""Many visitors on one server."""

from concurrent.futures import ThreadPoolExecutor

from tests.browser.classroom import attend, marker
from tests.browser.wire import WireVisitor

VISITORS = 8


def test_each_visitor_gets_their_own_results_and_downloads_and_nobody_elses(server):
    with ThreadPoolExecutor(VISITORS) as pool:
        together = list(pool.map(lambda number: attend(server.url, number), range(VISITORS)))
    for number, visit in enumerate(together):
        for content in (visit.received, visit.triage_list):
            assert [n for n in range(VISITORS) if marker(n).encode() in content] == [number]
    assert len({str(visit.metrics) for visit in together}) == VISITORS
    assert together[3].metrics == attend(server.url, 3).metrics
    assert "Unexpected" not in server.log.read_text()


def test_a_download_outlasts_other_visitors_reruns(server):
    with WireVisitor(server.url) as visitor, WireVisitor(server.url) as other:
        visitor.go_to("features")
        weights = visitor.download("relief_csv", lambda: [other.go_to("") for _ in range(3)])
    assert len(weights.splitlines()) == 1 + 52
