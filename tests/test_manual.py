"""The manual's commands run, its links lead somewhere, and the options that it names exist."""

import os
import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wardlight.cli import COMMANDS, HOME, main

MANUAL = [HOME / "README.md", *sorted(HOME.glob("docs/*/*.md"))]
EVERY_PAGE = [*MANUAL, HOME / "CHANGELOG.md", *sorted(HOME.glob("docs/*.md"))]
PUBLIC_COHORT = re.compile(r"time_series_|processed\.|(heart_failure|montefiore|ktas|hcv)\.csv")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    """Each as a file and an anchor."""
    targets = (link.partition("#") for link in re.findall(r"\]\((?!http)(\S+?)\)", prose(page)))
    return [((page.parent / to).resolve() if to else page, anchor) for to, _, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(page):
    """Those that serve the dashboard are run by the browser tests."""
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    lines = re.findall(r"^ *wardlight ([a-z].*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def simulated(count, seed):
    random = np.random.default_rng(seed)
    illness = random.normal(size=count)

    def finding(usual, spread, decimals=0):
        return (usual + spread * (0.6 * illness + random.normal(0, 0.8, count))).round(decimals)

    died = (1.5 * illness + random.logistic(size=count) > 1).astype(int)
    columns = {
        "patient_id": [f"SIM-{seed}-{number:03}" for number in range(count)],
        "age": finding(62, 10),
        "sex": random.choice(["F", "M"], count),
        "weight": finding(78, 10),
        "height": random.normal(170, 8, count).round(),
        "respiration": finding(20, 3),
        "spo2": finding(95, -2).clip(max=100),
        "systolic": finding(125, -15),
        "pulse": finding(88, 14),
        "temperature": finding(37.4, 0.6, 1),
        "avpu": np.where(finding(0, 1, 1) > 1.3, "V", "A"),
        "level": finding(3, -1).clip(1, 5),
        "doctor": finding(30, 12).clip(1, 99),
        "los": random.poisson(6, count),
        "icu": (finding(0, 1, 1) > 1).astype(int),
        "died": died,
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A folder of simulated patients, under the names that the manual gives its files."""
    folder = tmp_path_factory.mktemp("manual")
    cohort, today = simulated(150, seed=1), simulated(20, seed=2)
    admitted = pd.Timestamp("2025-03-01") + pd.to_timedelta(cohort.index, "D")
    draws = [
        cohort[["patient_id", "age", "died"]].assign(
            admitted=admitted, taken=admitted + pd.Timedelta(hours=hour), pulse=cohort.pulse + hour
        )
        for hour in (1, 9, 30)
    ]
    tables = {
        "cohort": cohort,
        "other": simulated(120, seed=3),
        "today": today.drop(columns=["los", "died"]),
        "draws": pd.concat(draws).sort_values(["patient_id", "taken"]),
        "admissions": cohort[["patient_id", "age", "sex"]],
        "results": cohort[["patient_id", "pulse", "spo2"]],
        "outcomes": pd.concat([cohort, today])[["patient_id", "died"]],
    }
    with chdir(folder):
        for name, table in tables.items():
            table.to_csv(f"{name}.csv", index=False)
        Path("lists").mkdir()
        for line in (
            "train cohort.csv --outcome died --model logistic --save ward.wardlight",
            "triage ward.wardlight today.csv --out monday.csv --at 2025-03-31T08:00",
        ):
            assert main(line.split()) == 0
        shutil.copy("monday.csv", "lists")
    return folder


@pytest.mark.slow
@each([page for page in MANUAL if commands(page)])
def test_its_commands_run_in_order(page, files, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", "absent")  # drawing a bundle's figures takes seconds
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "files"))
    for words in commands(page):
        for name in filter(PUBLIC_COHORT.match, words):
            if not (folder := os.environ.get("WARDLIGHT_DATA")):
                pytest.skip("WARDLIGHT_DATA is unset, so the real cohorts are not at hand")
            shutil.copy(Path(HOME, folder, name), name)
        typed = [str(x) for word in words for x in (Path().glob(word) if "/*" in word else [word])]
        assert main(typed) == 0, shlex.join(words)


def test_every_option_that_it_names_exists(capsys):
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            main([command, "--help"])
    option = re.compile(r"(?<![\w-])--[a-z][\w.-]*\w")
    offered = set(option.findall(capsys.readouterr().out))
    for page in MANUAL:
        named = {name for name in option.findall(prose(page)) if not name.startswith("--server.")}
        assert not named - offered, page.name


@each(EVERY_PAGE)
def test_its_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_the_readme_lists_every_page():
    assert set(EVERY_PAGE[1:]) <= {target for target, _ in links(EVERY_PAGE[0])}
