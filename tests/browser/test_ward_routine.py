import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import choose, click, download, keyed, settle, upload
from tests.browser.test_triage_page import open_model, type_into, written
from tests.wards import ranked, saved_model, ward
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.triage.export import list_table


def exported(page):
    return pd.read_csv(io.BytesIO(download(page, "list_csv").read_bytes())).set_index("id")


def test_what_is_typed_and_overruled_reaches_the_list_and_the_comparison(visit, tmp_path):
    page = open_model(visit, tmp_path, saved_model())
    upload(page, "ward_file", written(tmp_path / "ward.csv", ward(12).assign(Ward=["A", "B"] * 6)))
    (tmp_path / "yesterday.csv").write_bytes(to_csv(list_table(ranked(ward(12)))))
    first = exported(page)
    mildest = first.index[-1]

    click(page, mildest)
    type_into(page, "value_5", "86")
    click(page, "Next")
    click(page, "Overrule the band")
    page.get_by_role("textbox", name="Reason").fill("*new* confusion")
    page.get_by_role("button", name="Overrule", exact=True).click()
    settle(page)
    page.keyboard.press("Escape")
    expect(keyed(page, "remarks")).to_contain_text("Overruled: *new* confusion")
    click(page, "Back to the list")
    click(page, "Add a patient")
    type_into(page, "value_0", "70")
    keyed(page, "new_identifier").locator("input").fill("Walk-in")
    click(page, "Add to the list")
    click(page, "Back to the list")

    click(page, "Add an earlier list")
    upload(page, "earlier_files", tmp_path / "yesterday.csv")
    page.keyboard.press("Escape")
    expect(keyed(page, "worse_rows")).to_contain_text(f"{mildest}")
    expect(keyed(page, "worse_rows")).to_contain_text("→ 86")
    click(page, "Label and group")
    choose(page, "list_group", "Ward")
    expect(keyed(page, "triage_rows")).to_contain_text("Ward: B")
    listed = exported(page)
    assert listed.loc[mildest, ["used_saturation", "since"]].tolist() == [86, "rising"]
    assert listed.loc["Walk-in", ["used_age", "since"]].tolist() == [70, "new"]
    assert listed["overruled_because"].dropna().tolist() == ["*new* confusion"]

    click(page, "Walk-in")
    click(page, "Take off the list")
    assert "Walk-in" not in exported(page).index
    upload(page, "ward_file", written(tmp_path / "other.csv", ward(12)))
    assert exported(page)[["typed_in", "overruled_because"]].isna().all(axis=None)


def test_lists_known_only_by_bed_are_compared_when_asked(visit, tmp_path):
    beds = ward(12).drop(columns="id").assign(Bed=range(101, 113))
    (tmp_path / "yesterday.csv").write_bytes(to_csv(list_table(ranked(beds))))
    page = open_model(visit, tmp_path, saved_model())
    upload(page, "ward_file", written(tmp_path / "ward.csv", beds))
    click(page, "Add an earlier list")
    upload(page, "earlier_files", tmp_path / "yesterday.csv")
    page.keyboard.press("Escape")
    expect(keyed(page, "since")).to_have_count(0)
    click(page, "Compare all the same")
    expect(keyed(page, "since")).to_contain_text("0 new, 0 gone")
    expect(keyed(page, "since")).to_contain_text("known only by Bed")


def test_a_cleared_limit_is_the_models_own_and_the_card_follows_a_capacity(visit, tmp_path):
    page = open_model(visit, tmp_path, saved_model())
    upload(page, "ward_file", written(tmp_path / "ward.csv", ward()))
    headline = keyed(page, "triage_headline").inner_text()
    click(page, "Set the bands")
    type_into(page, "band_high", "80")
    type_into(page, "band_high", "")
    expect(keyed(page, "triage_headline")).to_have_text(headline)
    page.get_by_text("Capacity", exact=True).click()
    settle(page)
    page.keyboard.press("Escape")
    limit = keyed(page, "triage_headline").inner_text().rpartition(": ")[2].removesuffix(").")
    click(page, "Model card", "tab")
    expect(page.get_by_text(f"High, {limit}")).to_be_visible()
    expect(page.get_by_text("The capacity is not saved")).to_be_visible()
