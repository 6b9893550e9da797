"""Retake the guide's pictures, all of simulated patients: `python -m docs.images.retake`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.browser import driver
from tests.browser.driver import choose, click, go_to, keyed
from wardlight.data.simulated import EVENT, OUTCOME, PATIENT, simulated_cohort

FINDINGS = "Age|Sex|Confusion|Urea|Respiratory rate|Systolic|Diastolic|Oxygen|CRP"


def take(page, name, part=None):
    page.mouse.move(0, 0)
    driver.settle(page)
    picture = Image.open(io.BytesIO((part or page).screenshot())).convert("RGB")
    small = picture.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    small.save(Path(__file__).with_name(f"{name}.png"), optimize=True)


def opening_example(page):
    take(page, "model")
    go_to(page, "Report")
    take(page, "report")
    go_to(page, "Triage")
    click(page, "Try a simulated ward's fourth day")
    take(page, "triage")
    go_to(page, "Learn")
    take(page, "lesson")


def uploaded_cohort(page, path):
    cohort = simulated_cohort(600).filter(regex=f"^({PATIENT}|{FINDINGS}|{OUTCOME})")
    cohort.dropna().to_csv(path, index=False)
    go_to(page, "Cohort")
    driver.upload(page, "cohort_file", path)
    driver.predict(page, OUTCOME)
    choose(page, "event", EVENT)
    driver.open_step(page, 4)
    take(page, "cohort")
    driver.confirm(page)
    go_to(page, "Model")
    click(page, "Pin for Compare")
    go_to(page, "Compare")
    choose(page, "compare_source", "Only those pinned")
    choose(page, "rival_score", "CURB-65")
    click(page, "Add CURB-65")
    click(page, "Run 1")
    cut_off = keyed(page, "practice_0").get_by_label("Cut-off")
    cut_off.fill("1")
    cut_off.press("Enter")
    take(page, "compare", keyed(page, "practice_0"))


if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        driver.serve(Path(folder, "log.txt"), env=driver.AS_SHIPPED) as server,
        driver.chromium() as browser,
    ):
        page = driver.visit(browser, server.url, height=800)
        opening_example(page)
        uploaded_cohort(page, Path(folder, "simulated.csv"))
