"""Many visitors on one server."""

from concurrent.futures import ThreadPoolExecutor

from tests.browser.classroom import attend, marker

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
