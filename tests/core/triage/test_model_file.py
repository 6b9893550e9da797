import base64
import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.remedies import offers
from tests.wards import CHOICES, admitted, patients, saved_from, saved_model, ward
from wardlight.core.errors import WardlightError
from wardlight.core.models.catalogue import choices_for, models_for
from wardlight.core.relief import Relief
from wardlight.core.storage import model_file
from wardlight.core.storage.model_file import from_bytes, to_bytes

FIXTURES = Path(__file__).with_name("fixtures")


def every_model():
    """Each catalogue model, under each value of its first choice."""
    for kind in ("binary", "continuous"):
        for entry in models_for(kind):
            first = next((p for p in entry.hyperparameters if p.choices and not p.when), None)
            for settings in [{first.key: c} for c in choices_for(first, kind)] if first else [{}]:
                name = "-".join([entry.name, kind, *settings.values()])
                yield pytest.param(entry.name, kind, settings, id=name)


def resealed(document):
    """With a fresh checksum, so that the checks behind it are reached."""
    content = msgspec.json.encode(document["content"])
    return msgspec.json.encode(document | {"sha256": hashlib.sha256(content).hexdigest()})


def stored(values, dtype="float64"):
    array = np.array(values, dtype)
    return {
        "dtype": dtype,
        "shape": array.shape,
        "data": base64.b64encode(array.tobytes()).decode(),
    }


def numbers_in(part):
    if isinstance(part, dict) and "dtype" in part:
        yield from np.frombuffer(base64.b64decode(part["data"]), part["dtype"]).tolist()
    elif isinstance(part, dict | list):
        for child in part.values() if isinstance(part, dict) else part:
            yield from numbers_in(child)
    elif isinstance(part, float):
        yield part


@pytest.mark.parametrize(("model", "kind", "settings"), list(every_model()))
@pytest.mark.slow
def test_every_model_predicts_the_same_after_saving(model, kind, settings):
    saved = saved_from(patients(70), CHOICES[kind], model, folds=2, **settings)
    data = to_bytes(saved, include_patient_rows=True)
    opened, X = from_bytes(data), admitted(ward()).X
    assert np.array_equal(opened.model.predict(X), saved.model.predict(X))
    for part in ("recipe", "validation", "threshold", "source", "schema", "bands", "card"):
        assert getattr(opened, part) == getattr(saved, part)
    assert to_bytes(opened, include_patient_rows=True) == data


def test_a_format_1_model_keeps_the_published_relief_and_truncates_nothing():
    document = json.loads((FIXTURES / "linear.wardlight").read_bytes())
    document["content"]["about"]["recipe"] |= {"neighbours": 7, "selection": 3}
    saved = from_bytes(resealed(document))
    assert (saved.recipe.relief, saved.recipe.scaling) == (Relief("classic", 7), "standard")
    steps = saved.summary.typical + np.outer([0, 1e6, 2e6], saved.summary.high > 1)
    near, far, farther = saved.model.member_scores(steps)[0]
    assert farther - far == pytest.approx(far - near, rel=1e-4)
    assert from_bytes(to_bytes(saved)).recipe == saved.recipe
    del document["content"]["about"]["recipe"]
    with pytest.raises(WardlightError, match="not laid out as format 1"):
        from_bytes(resealed(document))


def test_there_is_a_fixture_of_each_shape():
    documents = [json.loads(path.read_bytes()) for path in FIXTURES.glob("*.wardlight")]
    shapes = {member["shape"] for each in documents for member in each["content"]["members"]}
    assert shapes == set(model_file.SHAPES)


@pytest.mark.parametrize("model", ["grnn", "rbf", "svm"])
def test_patient_rows_are_saved_only_on_request(model, tmp_path):
    with pytest.raises(WardlightError, check=offers("--include-patient-rows")):
        model_file.write(tmp_path / "model", saved_model(model))
    assert not list(tmp_path.iterdir())


def test_names_used_as_a_predictor_need_the_request_too():
    frame = patients().assign(**{"patient name": [f"Name {n % 80}" for n in range(240)]})
    saved = saved_from(frame, replace(CHOICES["binary"], include=("patient name",)))
    with pytest.raises(WardlightError, check=offers("--include-patient-rows")):
        to_bytes(saved)


@pytest.mark.parametrize("kind", ["binary", "continuous"])
@pytest.mark.slow
def test_the_file_holds_no_identifier_outcome_or_prediction_of_a_patient(kind):
    frame = patients().assign(days=lambda each: each["days"] + np.pi * 1e-4)
    saved = saved_from(frame, CHOICES[kind], "recommended")
    data = to_bytes(saved)
    assert b"P0-" not in data
    own = [*saved.model.predict(admitted(frame, saved).X), *frame["days"]]
    assert not set(own) & set(numbers_in(json.loads(data)))
    assert saved.binned_outcomes.rows.min() >= 5


def test_without_rows_the_file_does_not_grow_with_the_cohort():
    small, large = (saved_from(patients(n), CHOICES["binary"]) for n in (1000, 8000))
    assert len(to_bytes(large)) < 1.1 * len(to_bytes(small))


@given(st.floats(0, 0.999))
def test_a_truncated_file_gets_a_plain_message(share):
    data = to_bytes(saved_model())
    with pytest.raises(WardlightError, match=r"damaged or incomplete|not a Wardlight model"):
        from_bytes(data[: int(share * len(data))])


def test_a_later_format_is_named():
    with pytest.raises(WardlightError, match="format 3, from a later Wardlight"):
        from_bytes(b'{"format": "wardlight-model", "version": 3, "anything": []}')


@pytest.mark.parametrize("data", [b"", b"age,crp\n61,2", b"\x80\x04cos\nsystem\n.", b"PK\x03\x04"])
def test_another_kind_of_file_is_named_as_such(data):
    with pytest.raises(WardlightError, match="not a Wardlight model"):
        from_bytes(data)


def test_a_changed_digit_is_noticed_but_changed_line_ends_do_no_harm():
    data = to_bytes(saved_model())
    assert from_bytes(data.replace(b"\n", b"\r\n")).card == saved_model().card
    with pytest.raises(WardlightError, match="changed since it was saved"):
        from_bytes(data.replace(b'"slope": 1.0', b'"slope": 7.0'))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("members", []),
        ("members.0.shape", "pickle"),
        ("members.0.predictor.weights", stored([1.0])),
        ("members.0.predictor.weights", stored([np.nan] * 6)),
        ("members.0.predictor.weights.shape", [10**12]),
        ("members.0.preparation.source", stored([0, 1, 2, 3, 4, 99], "int64")),
        ("members.0.preparation.source", stored(range(6))),
        ("members.0.preparation.level", stored([5] * 6, "int64")),
        ("members.0.preparation.scale", stored([0] * 6)),
        ("members.0.calibrator", {"link": "none", "intercept": 50.0}),
        ("about.summary.typical", stored([7] * 6)),
        ("about.summary.likeness.features", stored([-9], "int64")),
        ("about.record.rows", stored([1])),
        ("about.bands.low", 0.99),
        ("about.bands.high", 7),
        ("about.bands", {"high": 0.1, "low": 0.5, "lowest_first": True}),
        ("about.memory.features", []),
        ("about.memory.reading.columns", []),
        ("about.card.development.stored", {"luck": [1, 1, 1]}),
    ],
)
def test_parts_that_do_not_fit_are_refused(path, value):
    document = json.loads(to_bytes(saved_model()))
    from_bytes(resealed(document))
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    part = document["content"]
    for step in steps:
        part = part[step]
    part[last] = value
    with pytest.raises(WardlightError, match="damaged"):
        from_bytes(resealed(document))


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_is_full(handle):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.wardlight"
    path.write_bytes(b"the old model")
    monkeypatch.setattr(os, "fsync", disk_is_full)
    with pytest.raises(WardlightError, match="No space left"):
        model_file.write(path, saved_model())
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"the old model"
