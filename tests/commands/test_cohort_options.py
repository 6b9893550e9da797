from argparse import ArgumentParser

import pytest

from tests.core.intake.cohorts import DRAWS, predictors
from wardlight.api.cohort import cohort_options
from wardlight.api.method import analysis_of
from wardlight.api.options import words
from wardlight.api.reading import reading_options
from wardlight.commands.flags import given
from wardlight.commands.learning import add_cohort
from wardlight.core.errors import WardlightError


def arguments_for(cohort):
    return [cohort.name, *words(cohort_options(cohort) | reading_options(cohort.table.options))]


@pytest.fixture
def build(tmp_path, monkeypatch):
    (tmp_path / "draws.csv").write_text(DRAWS)
    monkeypatch.chdir(tmp_path)
    parser = ArgumentParser()
    add_cohort(parser)
    return lambda typed: analysis_of(typed[0], given(parser.parse_args(typed))).cohort


@pytest.mark.parametrize(
    "options",
    [
        "--outcome died",
        "--outcome DIED --event 0 --reduce last --window none --confirm-predictors",
        "--outcome died --patient= --exclude age --include drawn",
        "--outcome died --time= --only crp --filter age>=60 --window 6.5",
        "--outcome died --missing-likely --keep-all-rows --brackets negative",
        "--outcome died --trust-patient --blank missing --blank crp=no",
        "--outcome died --admission admitted --reduce last",
        "--outcome died --stay= --clock= --window none",
        "--outcome crp --continuous --reduce mean",
        "--outcome died --missing=-999 --missing crp=300 --rename crp=CRP --kind age=category",
        "--outcome died --separator comma --header-row 1 --decimal point --dates day-first",
    ],
)
def test_the_printed_options_make_the_same_cohort(build, options):
    cohort = build(["draws.csv", *options.split()])
    again = build(arguments_for(cohort))
    assert (again.digest, again.confirmed) == (cohort.digest, cohort.confirmed)


def test_options_reach_the_cohort(build):
    options = "draws.csv --outcome died --event 0 --only crp --reduce highest --window none"
    cohort = build(options.split())
    assert predictors(cohort) == ["crp"]
    assert (cohort.sample.X[:, 0].tolist(), cohort.sample.y.tolist()) == ([300, 9, 12], [0, 1, 1])


def test_the_window_starts_at_admission(build):
    # A's rows come 1, 13 and 23 hours after admission, and C's second comes after 25.
    options = "draws.csv --outcome died --only crp --admission admitted --reduce last"
    assert build(options.split()).values["crp"].dropna().tolist() == [60]


def test_the_printed_options_name_no_patient(build):
    cohort = build(["draws.csv", "--outcome", "died", "--filter", "patient_id!=B"])
    assert "patient_id!=WITHHELD" in arguments_for(cohort)


@pytest.mark.parametrize("option", ["--window=soon", "--window=-1", "--filter=age"])
def test_a_bad_option_is_a_plain_error(build, option):
    with pytest.raises(WardlightError):
        build(["draws.csv", "--outcome", "died", option])
