"""Someone who holds only a saved model checks it, and then recalibrates it."""

import re

import pytest
from playwright.sync_api import expect

import wardlight
from tests.browser.driver import click, download, keyed, settle, upload, uploading
from wardlight.data import ward_month
from wardlight.data.ward_month import SimulatedMonth

INPUTS = ["Age (years)", "CRP (mg/L)", "Oxygen saturation (%)"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, month = tmp_path_factory.mktemp("month"), SimulatedMonth()
    cohort = ward_month.earlier_patients()[[*INPUTS, "Outcome"]]
    model = wardlight.Analysis(cohort, "Outcome", event="Died", folds=3).fit("logistic")
    model.save(folder / "ward.wardlight")
    for day in range(1, 31):  # spread over 13 weeks, which gives the longest table
        ward = month.day(day)[["Patient ID", *INPUTS]]
        overrule = {ward["Patient ID"][0]: {"high": "looks unwell"}}
        options = {"leave_out": INPUTS[1]} if day > 24 else {}
        listed = model.triage(
            ward, at=month.made(3 * day).isoformat(), overrule=overrule, **options
        )
        listed.to_csv(folder / f"list{day}.csv", index=False)
    outcomes = (
        month.outcomes(30).drop(columns="Outcome date").rename(columns={"Patient ID": "Record"})
    )
    outcomes.to_csv(folder / "outcomes.csv", index=False)
    month.stays[[*INPUTS, "Outcome"]].to_csv(folder / "others.csv", index=False)
    return folder


def test_from_past_lists_to_a_recalibrated_model(visit, folder):
    page = visit("triage", height=1100)
    upload(page, "model_file", folder / "ward.wardlight")
    click(page, "Check this model", "tab")
    with uploading(page):
        box = keyed(page, "past_lists").locator("input[type=file]")
        box.set_input_files(sorted(folder.glob("list*.csv")))
    expect(keyed(page, "close_past_lists")).to_contain_text("30 lists")
    upload(page, "outcomes_file", folder / "outcomes.csv")
    expect(page.get_by_text("The lists know patients by Patient ID")).to_be_visible()
    keyed(page, "audit_outcome_id").locator("input").click()
    click(page, "Record", "option")
    expect(keyed(page, "audit_findings")).to_contain_text("More events than the model expected")
    page.screenshot(path=folder / "check.png")

    (folder / "check.html").write_bytes(download(page, "audit_report").read_bytes())
    printed = page.context.new_page()
    printed.goto((folder / "check.html").as_uri())
    expect(printed.locator(".main-svg").first).to_be_visible()
    printed.screenshot(path=folder / "report.png", full_page=True)
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", printed.pdf(format=paper))) == 1
    printed.close()

    page.get_by_text("A file of other patients").click()
    settle(page)
    upload(page, "local_file", folder / "others.csv")
    expect(page.get_by_text(re.compile(r"On these \d+ patients AUROC"))).to_be_visible()
    assert b"External validation: others.csv" in download(page, "validation_report").read_bytes()
    page.screenshot(path=folder / "others.png")

    page.get_by_text("Its past lists").click()
    settle(page)
    click(page, "Recalibrate")
    expect(page.get_by_text("Recalibrated, it flags")).to_be_visible()
    page.screenshot(path=folder / "recal.png")
    click(page, "Use it for triage")
    click(page, "Check this model", "tab")
    expect(page.get_by_text("Different models are involved")).to_be_visible()


def test_the_example_needs_no_file(visit, folder):
    page = visit("triage", height=1100)
    click(page, "Check this model", "tab")
    click(page, "Try a simulated ward's first 11 days")
    expect(keyed(page, "audit_findings")).to_contain_text("Too early to tell")
    page.screenshot(path=folder / "example.png")
    click(page, "List", "tab")
    click(page, "Try a simulated ward's fourth day")
    expect(keyed(page, "since")).to_contain_text("SIM-STAY")
