"""Every public cohort with a binary outcome, read and prepared as a user's upload would be."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from wardlight.core.dataset import Dataset
from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import ReadOptions
from wardlight.data.examples import EXAMPLES


@dataclass(frozen=True)
class Source:
    file: str
    choices: CohortChoices  # an outcome of "" is the last column
    options: ReadOptions = field(default_factory=ReadOptions)


def _example(key: str) -> Source:
    return Source(EXAMPLES[key].file.name, EXAMPLES[key].choices)


_NO_HEADER = ReadOptions(header_row=0)
_AFTER_TRIAGE = (
    "KTAS_RN", "Diagnosis in ED", "Disposition", "Error_group", "Length of stay_min",
    "KTAS duration_min", "mistriage",
)  # fmt: skip
_CTG_CLASSES = ("CLASS", "A", "B", "C", "D", "E", "AD", "DE", "LD", "FS", "SUSP")
_LIVER_DISEASE = ("1=Hepatitis", "2=Fibrosis", "3=Cirrhosis")

SOURCES = {
    "tongji": _example("tongji"),
    "heart_failure": Source(
        "heart_failure.csv", CohortChoices("Death_Event", ("1",), exclude=("Time",))
    ),
    "ovarian": Source("ovarian.csv", CohortChoices("TYPE", ("0",), exclude=("Row",))),
    "montefiore": Source(
        "montefiore.csv",
        CohortChoices("Death", ("1",), exclude=("LOS", "LOS_Y", "Derivation cohort", "Severity")),
    ),
    "tongji_later": _example("tongji_later"),
    "gisby": _example("gisby"),
    "ktas": Source("ktas.csv", CohortChoices("KTAS_expert", ("<=3",), exclude=_AFTER_TRIAGE)),
    "hcv": Source("hcv.csv", CohortChoices("Category", _LIVER_DISEASE)),
    "cleveland": Source("processed.cleveland.data", CohortChoices("", (">0",)), _NO_HEADER),
    "va": Source("processed.va.data", CohortChoices("", (">0",)), _NO_HEADER),
    "ionosphere": Source("ionosphere.data", CohortChoices("", ("b",)), _NO_HEADER),
    "ctg": Source(
        "CTG.xls",
        CohortChoices(
            "NSP",
            (">1",),
            patient="FileName",
            reduction="rows",
            exclude=("Date", "SegFile", "b", "e", *_CTG_CLASSES),
        ),
        ReadOptions(sheet="Raw Data"),
    ),
    "gusto": Source("gusto.csv", CohortChoices("day30", ("1",), exclude=("regl", "grpl", "grps"))),
}


def load(name: str) -> Dataset:
    folder = os.environ.get("WARDLIGHT_DATA")
    if not folder:
        raise SystemExit("Set WARDLIGHT_DATA to the folder that holds the public cohorts.")
    source = SOURCES[name]
    table = read_table((Path(folder) / source.file).read_bytes(), source.file, source.options)
    outcome = source.choices.outcome or table.columns[-1].name
    return build_cohort(table, replace(source.choices, outcome=outcome)).sample
