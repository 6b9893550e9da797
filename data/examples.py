"""The example cohorts, each ready to train."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from wardlight.core.intake.cohort import Cohort, CohortChoices, Filter, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import Table
from wardlight.data import simulated
from wardlight.data.downloads import Download


@dataclass(frozen=True)
class ExampleFile:
    name: str
    content: Callable[[], bytes]


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    source: str
    licence: str
    file: ExampleFile
    choices: CohortChoices
    new_patients: ExampleFile | None = None

    @property
    def offline(self) -> bool:
        return not isinstance(self.file.content, Download)

    def table(self) -> Table:
        return read_table(self.file.content(), self.file.name)

    def load(self) -> Cohort:
        return replace(build_cohort(self.table(), self.choices), name=self.title)


def _generated(name: str, make: Callable[[], pd.DataFrame]) -> ExampleFile:
    return ExampleFile(name, lambda: make().to_csv(index=False, lineterminator="\n").encode())


def _published(url: str, sha256: str) -> ExampleFile:
    download = Download(url, sha256)
    return ExampleFile(download.file_name, download)


def _breast_cancer() -> pd.DataFrame:
    from sklearn.datasets import load_breast_cancer

    cohort = load_breast_cancer(as_frame=True)
    frame: pd.DataFrame = cohort.data.assign(diagnosis=cohort.target_names[cohort.target])
    return frame


def _diabetes() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes

    frame: pd.DataFrame = load_diabetes(as_frame=True, scaled=False).frame
    names = {
        "bp": "blood pressure", "s1": "total cholesterol", "s2": "LDL", "s3": "HDL",
        "s4": "cholesterol to HDL ratio", "s5": "log triglycerides", "s6": "glucose",
        "target": "progression",
    }  # fmt: skip
    return frame.rename(columns=names)


def _simulated(topic: str, question: str, outcome: str, file_name: str, **choices: Any) -> Example:
    return Example(
        f"Simulated COVID-19 cohort{topic and ': '}{topic}",
        f"400 simulated patients with 52 findings on admission. {question}",
        "Simulated by Wardlight, shaped after Cao et al., PLoS ONE (2020). No row is a real person",
        "Free to use",
        _generated(file_name, partial(simulated.simulated_cohort, outcome=outcome)),
        CohortChoices(outcome, patient=simulated.PATIENT, confirmed=True, **choices),
        _generated("simulated_ward.csv", simulated.simulated_ward),
    )


_GITHUB = "https://raw.githubusercontent.com"
_TONGJI = f"{_GITHUB}/HAIRLAB/Pre_Surv_COVID_19/c5befb16fd9a7e5fc9d92a9afba83c3c3148600f/data"
_TONGJI_SOURCE = "Yan et al., Nature Machine Intelligence 2:283 (2020)"
_TONGJI_CHOICES = CohortChoices(
    "outcome", ("1",), patient="PATIENT_ID", confirmed=True, label="death in hospital"
)
_TONGJI_LATER = _published(
    f"{_TONGJI}/time_series_test_110_preprocess_en.xlsx",
    "8fe296c0e778cc4485f4ea31d625f467398d2a0bb1f7eb41e001291c037192ef",
)
TONGJI_MARKERS = ("Lactate dehydrogenase", "High sensitivity C-reactive protein", "(%)lymphocyte")

OPENING = "simulated_admissions"

EXAMPLES = {
    OPENING: replace(
        _simulated("", "", simulated.OUTCOME, "", events=(simulated.EVENT,)),
        title="Simulated admissions",
        description="1,000 simulated patients with COVID-19 and 12 routine findings on admission. "
        "Who becomes severely ill?",
        file=_generated("simulated_admissions.csv", simulated.simulated_admissions),
    ),
    "simulated": _simulated(
        "",
        "Who becomes severely ill?",
        simulated.OUTCOME,
        "simulated_covid19.csv",
        events=(simulated.EVENT,),
    ),
    "simulated_ordered": _simulated(
        "severity levels",
        "Will the illness be mild, moderate, severe or critical?",
        simulated.SEVERITY,
        "simulated_severity.csv",
        kind="ordered",
        levels=simulated.LEVELS,
    ),
    "simulated_classes": _simulated(
        "complications",
        "Which organ fails, if any?",
        simulated.COMPLICATION,
        "simulated_complications.csv",
        kind="classes",
        urgent=("Heart injury", "Respiratory failure"),
    ),
    "simulated_survival": _simulated(
        "time to death",
        "Who dies in hospital within 21 days? Some go home, and some are still in hospital.",
        simulated.STATUS,
        "simulated_follow_up.csv",
        events=(simulated.DIED,),
        follow_up=(simulated.FOLLOW_UP,),
        horizon=21.0,
        competing=(simulated.DISCHARGED,),
        censored=(simulated.CENSORED,),
    ),
    "breast_cancer": Example(
        "Breast cancer (Wisconsin)",
        "569 breast masses, with 30 measures of their cell nuclei. Which are malignant?",
        "Wolberg, Street and Mangasarian; UCI Machine Learning Repository, through scikit-learn",
        "CC BY 4.0",
        _generated("breast_cancer.csv", _breast_cancer),
        CohortChoices("diagnosis", ("malignant",), confirmed=True),
    ),
    "diabetes": Example(
        "Diabetes progression",
        "442 patients with ten baseline findings. How far has the disease gone a year later?",
        "Efron et al., Annals of Statistics (2004), through scikit-learn",
        "None stated for the data; distributed with scikit-learn (BSD 3-Clause)",
        _generated("diabetes.csv", _diabetes),
        CohortChoices("progression", confirmed=True, worse="high"),
    ),
    "parkinsons": Example(
        "Parkinson's telemonitoring",
        "5,875 voice recordings of 42 patients. What is the total UPDRS score? "
        "The motor score is a part of the total, so it is left out.",
        "Tsanas et al., IEEE Transactions on Biomedical Engineering 57:884 (2010); UCI",
        "CC BY 4.0",
        _published(
            "https://archive.ics.uci.edu/ml/machine-learning-databases/parkinsons/"
            "telemonitoring/parkinsons_updrs.data",
            "f2c7d5025dec4e92e7feae367a5f7ccf58789a10ac6b54bdf15976c599f9dd39",
        ),
        CohortChoices(
            "total_UPDRS",
            patient="subject#",
            exclude=("motor_UPDRS",),
            confirmed=True,
            worse="high",
        ),
    ),
    "tongji": Example(
        "Tongji Hospital COVID-19",
        "6,120 blood draws from 375 patients. From the first day's results, who dies? "
        "The 110 later patients have only LDH, CRP and the share of lymphocytes.",
        _TONGJI_SOURCE,
        "MIT",
        _published(
            f"{_TONGJI}/time_series_375_prerpocess_en.xlsx",
            "a9b4f468ca2d9d99fa5d943512d932b722797aba6ee1025cc1811c5b749c6cdf",
        ),
        _TONGJI_CHOICES,
        _TONGJI_LATER,
    ),
    "tongji_later": Example(
        "Tongji Hospital COVID-19, later patients",
        "110 later patients with three blood markers, of whom 13 died.",
        _TONGJI_SOURCE,
        "MIT",
        _TONGJI_LATER,
        _TONGJI_CHOICES,
    ),
    "gisby": Example(
        "COVID-19 in dialysis patients",
        "55 patients with COVID-19; the controls are filtered out. From the first sample, "
        "who becomes severely or critically ill?",
        "Gisby et al., eLife 64827",
        "CC BY 4.0",
        _published(
            f"{_GITHUB}/jackgisby/longitudinal_olink_proteomics/"
            "fc6c74d49240fa3058e97e231ad771775ceb63c4/data/plasma_sample_level.csv",
            "311e33438af092bc9cfc9327803ad5a9edfbd3468e81acc5d76f86c6d516d73b",
        ),
        CohortChoices(
            "WHO_Severity_Peak",
            ("severe", "critical"),
            patient="Individual_ID",
            exclude=("WHO_Severity_Contemporaneous",),
            filters=(Filter("Case_Control", "=", "POSITIVE"),),
            confirmed=True,
        ),
    ),
}
