"""The wheel, installed in an empty environment outside the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest

from tests.browser import driver
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort, simulated_ward

# For each page, the key of something that it draws only if it works.
CONTENT = {
    "Cohort": "cohort_summary",
    "Features": "ranking",
    "Compare": "comparison_run",
    "Triage": "ward_file",
    "Report": "report",
    "Learn": "readouts",
}
# Run beside the user's own core.py and data.py, having imported one and not yet the other.
BESIDE_OWN_MODULES = """
import sys
import core
import wardlight.core.dataset
from wardlight import cli
path = list(sys.path)
assert cli.main(["rank", "cohort.csv", *sys.argv[1:]]) == 0
import data
assert (core.OWNER, data.OWNER) == ("user", "user")
assert sys.path == path
ours = [name for name, module in list(sys.modules.items())
        if (getattr(module, "__file__", None) or "").startswith(wardlight.__path__[0] + "/")]
assert len(ours) > 20 and all(name.split(".")[0] == "wardlight" for name in ours), ours
"""


def run(*words, cwd=None):
    done = subprocess.run([str(word) for word in words], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wardlight(tmp_path_factory):
    """The installed command. Its environment holds only what the wheel asks for."""
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "build", "--outdir", folder, driver.ROOT)
    venv.create(folder / "env")
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": folder / "env"}))
    pip = [sys.executable, "-m", "pip", "--python", folder / "env"]
    run(*pip, "install", "--no-compile", *folder.glob("*.whl"))
    return scripts / "wardlight"


def test_train_report_and_triage(wardlight, tmp_path):
    simulated_cohort(120).to_csv(tmp_path / "cohort.csv", index=False)
    simulated_ward().to_csv(tmp_path / "ward.csv", index=False)
    trained = run(
        *(wardlight, "train", "cohort.csv", "--outcome", OUTCOME, "--event", EVENT),
        *("--save", "model.wardlight", "--report", "report.html", "--json"),
        cwd=tmp_path,
    )
    assert json.loads(trained)["metrics"]["auroc"]["value"] > 0.75
    assert "TRIPOD" in (tmp_path / "report.html").read_text(encoding="utf-8")
    run(wardlight, "triage", "model.wardlight", "ward.csv", "--out", "list.csv", cwd=tmp_path)
    assert sorted(pd.read_csv(tmp_path / "list.csv")["row"]) == list(range(1, 31))


def test_a_users_own_modules_and_ours_never_collide(wardlight, tmp_path):
    simulated_cohort(80).to_csv(tmp_path / "cohort.csv", index=False)
    for name in ("core", "data"):
        (tmp_path / f"{name}.py").write_text("OWNER = 'user'")
    python, choices = wardlight.with_name("python"), ("--outcome", OUTCOME, "--event", EVENT)
    assert "The event is" in run(python, "-c", BESIDE_OWN_MODULES, *choices, cwd=tmp_path)


def test_the_dashboard_opens_with_its_theme_settings_and_pages(wardlight, browser, tmp_path):
    with driver.serve(tmp_path / "log.txt", [wardlight], cwd=tmp_path) as server:
        page = driver.visit(browser, server.url)
        assert "AUROC" in driver.keyed(page, "metrics").inner_text()
        assert page.evaluate("getComputedStyle(document.documentElement).fontSize") == "15px"
        for title in CONTENT:
            driver.go_to(page, title)
            assert page.get_by_test_id("stAlertContentError").count() == 0, title
            assert page.get_by_test_id("stException").count() == 0, title
            assert page.locator(f".st-key-{CONTENT[title]}").first.is_visible(), title
        page.context.close()
    log = server.log.read_text()
    assert "URL: http://127.0.0.1" in log
    assert "Unexpected" not in log
