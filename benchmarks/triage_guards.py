"""How often triage declines to answer for ordinary patients, and how often it spots a wrong unit.

Each cohort is split by patient. The model learns from two thirds, and the rest are the wards.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.binary_cohorts import SOURCES
from benchmarks.harness import print_markdown
from wardlight.core.arrays import Bools, Floats
from wardlight.core.dataset import Dataset
from wardlight.core.intake.cohort import Cohort, build_cohort
from wardlight.core.intake.conversion import AS_IT_IS, NAMED, Conversion, known_changes
from wardlight.core.intake.new_patients import read_patients
from wardlight.core.intake.read import read_table
from wardlight.core.recipe import Recipe
from wardlight.core.triage.assessment import assess
from wardlight.core.triage.matching.matched_file import match_to_model
from wardlight.core.triage.matching.unit_questions import unit_shifts
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.data.examples import EXAMPLES, TONGJI_MARKERS

WARDS = 20
WARD_SIZES = (5, 12, 30, 100)
SMALL_WARDS = (1, 5, 10)
MOST_ROWS = 6_000
CHANGES = {
    "×88.4": Conversion(88.4),
    "÷88.4": Conversion(1 / 88.4),
    "×18": Conversion(18),
    "×10": Conversion(10),
    "×0.1": Conversion(0.1),
    "÷100": Conversion(0.01),
    "°F": NAMED["c-to-f"],
}


def _content(file: str) -> bytes:
    return (Path(os.environ["WARDLIGHT_DATA"]) / file).read_bytes()


def cohort_named(name: str, **choices: object) -> Cohort:
    if name not in SOURCES:
        return EXAMPLES[name].load()
    source = SOURCES[name]
    table = read_table(_content(source.file), source.file, source.options)
    outcome = source.choices.outcome or table.columns[-1].name
    return build_cohort(table, replace(source.choices, outcome=outcome, **choices))


def trained(cohort: Cohort) -> SavedModel:
    study = Study(cohort.sample, Validation(folds=2))
    evaluation = study.evaluate(Recipe.of("recommended", cohort.sample.outcome.kind))
    return build_saved_model(cohort, study, evaluation, Threshold())


def split(name: str) -> tuple[SavedModel, Dataset]:
    cohort = cohort_named(name)
    sample = cohort.sample
    place = np.random.default_rng(1).permutation(sample.patients.max() + 1)[sample.patients]
    count = min(sample.patient_count, MOST_ROWS)
    learnt = place < 2 * count // 3
    held_out = sample.take(~learnt & (place < count))
    return trained(replace(cohort, sample=sample.take(learnt))), held_out


def _amounts(saved: SavedModel) -> list[int]:
    return [place for place in saved.by_importance if not saved.model.features[place].levels]


def _stopped(saved: SavedModel, X: Floats, ward: Dataset) -> set[int]:
    """The columns of amounts that stop the list."""
    whose = ward.patients if ward.patient_count < len(ward) else None
    return set(unit_shifts(saved, X, X, _amounts(saved), (), whose))


def _is_caught(saved: SavedModel, place: int, change: Conversion, ward: Dataset) -> bool:
    X = ward.X.copy()
    X[:, place] = change.apply(X[:, place])
    return place in _stopped(saved, X, ward)


def _wards(pool: Dataset, sizes: tuple[int, ...]) -> Iterator[Dataset]:
    random, patients = np.random.default_rng(0), np.unique(pool.patients)
    for size in sizes * (WARDS // len(sizes)):
        yield pool.take(np.isin(pool.patients, random.permutation(patients)[:size]))


def _false_alarms(saved: SavedModel, pool: Dataset, sizes: tuple[int, ...] = WARD_SIZES) -> str:
    stopped = [bool(_stopped(saved, ward.X, ward)) for ward in _wards(pool, sizes)]
    return f"{sum(stopped)} of {len(stopped)}"


def _is_sicker(saved: SavedModel, pool: Dataset) -> Bools:
    return pool.y > (0 if saved.outcome.kind == "binary" else np.median(pool.y))


def ordinary_row(name: str, saved: SavedModel, held_out: Dataset) -> list[str]:
    assessment = assess(saved, held_out.X)
    is_sicker = _is_sicker(saved, held_out)
    return [
        name,
        f"{len(held_out):,} × {len(saved.by_importance)}",
        f"{assessment.too_little.mean():.1%}",
        f"{assessment.unlike.mean():.1%}",
        f"{assessment.unlike[is_sicker].mean():.1%}",
        *(
            _false_alarms(saved, pool)
            for pool in (held_out, held_out.take(is_sicker), held_out.take(~is_sicker))
        ),
    ]


def detection_row(name: str, saved: SavedModel, held_out: Dataset) -> list[str]:
    """Over every numeric column in turn, on wards of 30."""
    wards = list(_wards(held_out, (30,)))[:5]

    def share(change: Conversion) -> str:
        places = _amounts(saved)
        if change.offset:
            places = [place for place in places if 36 < saved.summary.nonzero[place, 1] < 38.5]
            places = [place for place in places if saved.summary.nonzero[place, 2] < 43]
        stops = [_is_caught(saved, place, change, ward) for place in places for ward in wards]
        return f"{np.mean(stops):.0%}" if stops else ""

    return [name, *map(share, CHANGES.values())]


def small_ward_row(name: str, saved: SavedModel, held_out: Dataset) -> list[str]:
    """Over each other unit that the catalogue knows for the eight most important columns."""
    slips = [
        (place, Conversion(1 / how.factor, -how.offset / how.factor))
        for place in _amounts(saved)[:8]
        for change in known_changes(saved.model.features[place].measure, with_rare=False)
        if (how := change.conversion) != AS_IT_IS and change.is_target_sure
    ]
    pools, cells = (held_out, held_out.take(_is_sicker(saved, held_out))), [name, str(len(slips))]
    for size in SMALL_WARDS:
        wards = list(_wards(held_out, (size,)))[:10]
        caught = [
            _is_caught(saved, place, slip, ward)
            for place, slip in slips
            for ward in wards
            if not np.isnan(ward.X[:, place]).all()
        ]
        cells.append(f"{np.mean(caught):.0%}" if caught else "")
        cells += [_false_alarms(saved, pool, (size,)) for pool in pools]
    return cells


def other_hospital_row(title: str, cohort: Cohort, later: str) -> list[str]:
    saved, source = trained(cohort), SOURCES[later]
    patients = read_patients(_content(source.file), source.file, saved.schema, {}, source.options)
    ward = match_to_model(saved, patients)
    assessment = assess(saved, ward.X)
    stopped = ", ".join(shift.column for shift in ward.shifts) or "none"
    shares = (assessment.too_little.mean(), assessment.unlike.mean())
    return [title, stopped, *(f"{share:.1%}" for share in shares)]


def main() -> None:
    names = [*SOURCES, "parkinsons"] if os.environ.get("WARDLIGHT_DATA") else []
    splits = {name: split(name) for name in [*names, "breast_cancer", "diabetes", "simulated"]}
    header = ("Cohort", "Held out", "Too little data", "Unlike anyone", "Unlike, of the sicker")
    print_markdown(
        "Held-out patients sent to assess by hand, and wards stopped by mistake",
        (*header, "Mixed wards", "Sicker only", "Healthier only"),
        (ordinary_row(name, *parts) for name, parts in splits.items()),
    )
    print_markdown(
        "Changes of unit that stop a ward of 30, over all numeric columns",
        ("Cohort", *CHANGES),
        (detection_row(name, *parts) for name, parts in splits.items()),
    )
    figures = ("caught", "false stops", "of the sicker")
    print_markdown(
        "Small wards: other known units that stop the list, and stops by mistake",
        ("Cohort", "Other units", *(f"{n}: {each}" for n in SMALL_WARDS for each in figures)),
        (small_ward_row(name, *parts) for name, parts in splits.items()),
    )
    if names:
        print_markdown(
            "Another period or hospital",
            ("Model and file", "Columns stopped", "Too little data", "Unlike anyone"),
            [
                other_hospital_row(
                    "Tongji, 375 → 110", cohort_named("tongji", only=TONGJI_MARKERS), "tongji_later"
                ),
                other_hospital_row("Cleveland → VA", cohort_named("cleveland"), "va"),
            ],
        )


if __name__ == "__main__":
    main()
