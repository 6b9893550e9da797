import time

import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import click, download, keyed, nudge


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log.txt"
    with driver.serve(log, env=driver.AS_SHIPPED) as server:
        yield server


def test_it_says_what_it_is_passes_its_verdict_and_fits_one_screen(visit):
    page = visit()
    expect(page.get_by_role("heading", name="Wardlight")).to_be_in_viewport(ratio=1)
    expect(keyed(page, "in_use")).to_contain_text("Simulated admissions")
    expect(keyed(page, "overall")).to_contain_text("passes its checks")
    for key in ("model", "threshold", "metrics", "confusion", "top_features", "verdict"):
        expect(keyed(page, key)).to_be_in_viewport(ratio=1)
    metrics = keyed(page, "metrics")
    labels = [x.strip() for x in metrics.get_by_test_id("stMetricLabel").all_inner_texts()]
    assert labels == ["Sensitivity", "Specificity", "PPV (precision)", "NPV", "AUROC"]
    for quieter in ("Accuracy", "F-score", "G-mean", "Brier score"):
        expect(metrics).to_contain_text(quieter)

    nudge(page, "threshold", 3)
    cells = keyed(page, "confusion").locator(".heatmap-label text")
    cleared, alarms, missed, found = (
        int(cells.filter(has_text=name).text_content().split(name)[0])
        for name in ("rightly", "false", "missed", "found")
    )
    values = [x.strip() for x in metrics.get_by_test_id("stMetricValue").all_inner_texts()]
    assert values[2:4] == [f"{found / (found + alarms):.1%}", f"{cleared / (cleared + missed):.1%}"]

    click(page, "Use your own patients")
    expect(keyed(page, "cohort_file")).to_be_in_viewport()


def test_solver_details_fold_away_and_stay_as_they_were_left(visit):
    page = visit()
    click(page, "The model", "tab")
    stopped = expect(page.get_by_text("Newton's method converged"))
    stopped.to_have_count(0)
    page.get_by_text("Solver details").click()
    stopped.to_be_visible()
    nudge(page, "threshold")
    stopped.to_be_visible()


def test_the_next_steps_lead_from_the_cohort_to_a_list(visit, tmp_path):
    page = visit("cohort")
    for reached in ("metrics", "compare_source", "ward_file"):
        keyed(page, "onward").get_by_role("link").click()
        keyed(page, reached).wait_for()
        driver.settle(page)
    click(page, "Try the example's new patients")
    expect(keyed(page, "onward")).to_contain_text("print the handover sheet")
    (tmp_path / "other.csv").write_text("Age (years),Sex\n71,Male\n64,Female\n")
    driver.upload(page, "ward_file", tmp_path / "other.csv")
    expect(keyed(page, "onward")).to_contain_text("answer anything that is asked")


def test_the_report_leads_with_the_verdict_and_its_command_can_be_copied(visit, tmp_path):
    page = visit("report")
    report = download(page, "report").rename(tmp_path / "report.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(report.as_uri())
    expect(page.get_by_text("This model passes its checks")).to_be_visible()
    page.get_by_role("button", name="Copy the command").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith("wardlight train simulated")


def test_the_command_opens_a_browser_and_prints_only_its_address(tmp_path):
    at_a_desk = (
        "import os; os.environ['HOME'] = os.getcwd(); sys.argv[-1] = 'false'\n"
        "from streamlit import cli_util\n"
        "cli_util.open_browser = lambda url: print('Opened', url, flush=True)"
    )
    with driver.serve_changed(tmp_path, at_a_desk) as server:
        deadline = time.monotonic() + driver.TIMEOUT_MS / 1000
        while "Opened" not in server.log.read_text() and time.monotonic() < deadline:
            time.sleep(0.1)
    said = server.log.read_text()
    assert said.count(f"Opened {server.url}\n") == 1
    assert "streamlit" not in said.lower()
