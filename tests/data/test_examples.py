import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from wardlight.core.intake.new_patients import cohort_schema, read_patients
from wardlight.data.examples import EXAMPLES
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort


@pytest.mark.parametrize(
    ("key", "patients", "events", "predictors"),
    [
        ("simulated_admissions", 1000, 338, 12),
        ("simulated", 400, 135, 52),
        ("simulated_ordered", 400, None, 52),
        ("simulated_classes", 400, 152, 52),
        ("simulated_survival", 400, 107, 52),
        ("breast_cancer", 569, 212, 30),
        ("diabetes", 442, None, 10),
        ("parkinsons", 42, None, 18),
        ("tongji", 375, 174, 75),
        ("tongji_later", 110, 13, 3),
        ("gisby", 55, 27, 12),
    ],
)
def test_every_example_is_ready_to_train(request, key, patients, events, predictors):
    example = EXAMPLES[key]
    if not example.offline:
        # Without the local copy, loading would go to the network.
        assert (request.getfixturevalue("cohorts") / example.file.name).is_file()
    cohort = example.load()
    assert (cohort.flow.patients, cohort.flow.events) == (patients, events)
    assert len(cohort.sample.features) == predictors
    assert cohort.confirmed


def test_the_simulated_ward_fits_the_simulated_cohort():
    example = EXAMPLES["simulated"]
    file = example.new_patients
    ward = read_patients(file.content(), file.name, cohort_schema(example.load()))
    assert (len(ward), ward.absent, ward.y, ward.unseen.any()) == (30, (), None, False)


def test_the_simulated_outcome_is_predictable_but_not_perfectly():
    sample = EXAMPLES["simulated"].load().sample
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=0.1))
    assert 0.9 < cross_val_score(model, sample.X, sample.y, scoring="roc_auc").mean() < 0.97


def test_the_generator_is_seeded_and_resembles_its_paper():
    pd.testing.assert_frame_equal(simulated_cohort(50, 3), simulated_cohort(50, 3))
    assert not simulated_cohort(50, 3).equals(simulated_cohort(50, 4))
    frame = simulated_cohort(20_000)
    medians = frame.groupby(frame[OUTCOME] == EVENT).median(numeric_only=True)
    for name, published in {
        "Age (years)": [44, 71],
        "CRP (mg/L)": [12.9, 69.7],
        "Lymphocytes (10⁹/L)": [1.2, 0.8],
        "Myoglobin (ng/mL)": [35, 56],
    }.items():
        assert medians[name].tolist() == pytest.approx(published, rel=0.3)


@pytest.mark.slow
def test_the_first_screen_needs_neither_scikit_learn_nor_pooch():
    code = (
        "import sys; from wardlight.data.examples import EXAMPLES; EXAMPLES['simulated'].load();"
        "assert not {'sklearn', 'pooch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
