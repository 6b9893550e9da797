import pytest

import wardlight
from wardlight.core.validation.verdict_item import VerdictItem, overall
from wardlight.data import simulated


@pytest.mark.parametrize(
    ("statuses", "status", "words"),
    [
        ("good good good note", "good", "passes its checks"),
        ("good caution good caution", "caution", "doubt on 2 of its 4 checks"),
        ("poor caution good note", "poor", "fails 1 of its 3 checks"),
        ("good good good pending", "pending", "no verdict yet"),
        ("poor pending pending pending", "poor", "Do not rely"),
    ],
)
def test_the_overall_verdict_is_the_worst_of_its_answers(statuses, status, words):
    found, sentence = overall(VerdictItem("", each, "", "") for each in statuses.split())
    assert found == status
    assert words in sentence


def test_python_gives_the_sentence_for_a_result_and_for_a_saved_model(tmp_path):
    frame = simulated.simulated_cohort(60)  # far too few for its 52 findings
    analysis = wardlight.Analysis(frame, outcome=simulated.OUTCOME, event=simulated.EVENT)
    result = analysis.evaluate("logistic")
    assert result.overall.startswith("Do not rely on this model yet")
    assert result.overall in repr(result)
    assert result.to_dict()["overall"] == result.overall
    analysis.fit("logistic").save(tmp_path / "model.wardlight")
    model = wardlight.load(tmp_path / "model.wardlight")
    assert model.overall == result.overall
    assert model.verdict["headline"].equals(result.verdict["headline"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3, 8))
def test_the_opening_example_does_not_owe_its_verdict_to_its_seed(seed):
    frame = simulated.simulated_admissions(seed=seed)
    analysis = wardlight.Analysis(frame, outcome=simulated.OUTCOME, event=simulated.EVENT)._core
    assert overall(analysis.confirming().with_(model="logistic").verdict().get())[0] == "good"
