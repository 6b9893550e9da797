import zipfile
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import click, download, go_to, keyed


def saved(page, chart, form):
    chart.hover()
    with page.expect_download() as started:
        chart.get_by_role("button", name=form).click()
    return Path(started.value.path()).read_bytes()


def test_a_chart_saves_for_paper_from_a_dark_page_and_from_the_report(visit, tmp_path):
    page = visit(dark=True)
    chart = keyed(page, "calibration").locator(".js-plotly-plot")
    drawing = saved(page, chart, "SVG").decode()
    assert "Smooth, with 95% band</text>" in drawing
    assert "rgb(20, 32, 43)" in drawing
    assert saved(page, chart, "PNG").startswith(b"\x89PNG")
    go_to(page, "Report")
    page.goto(download(page, "report").replace(tmp_path / "report.html").as_uri())
    chart = page.get_by_label("Flow of patients")
    assert b"rows in the file" in saved(page, chart, "SVG")
    assert saved(page, chart, "PNG").startswith(b"\x89PNG")


def test_the_reviewers_tab_the_bundle_and_the_predictions(visit):
    page = visit()
    click(page, "For reviewers", "tab")
    expect(page.get_by_text("Of those flagged,").first).to_be_visible()
    keyed(page, "detail").get_by_text("Flow of patients").click()
    expect(page.get_by_text("rows in the file").first).to_be_visible()
    go_to(page, "Report")
    assert list(pd.read_csv(download(page, "predictions")))[:4] == [
        "row",
        "fold",
        "outcome",
        "risk",
    ]
    with zipfile.ZipFile(download(page, "bundle")) as archive:
        assert {"report.docx", "figures/03-roc-curve.svg"} < set(archive.namelist())
