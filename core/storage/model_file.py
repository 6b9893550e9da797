"""The model file: one JSON document, which holds numbers and text and never code."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from wardlight.core.errors import WardlightError
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.fitting.fitted import FittedMember
from wardlight.core.fitting.preparation import Preparation
from wardlight.core.models.kernels.predictor import KernelPredictor
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.trees.predictor import TreePredictor
from wardlight.core.storage import arrays_as_json
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.storage.model_checks import check_saved_model
from wardlight.core.storage.upgrades import VERSION, upgrade
from wardlight.core.triage.saved.saved_model import SavedModel

FORMAT = "wardlight-model"
SUFFIX = ".wardlight"
MOST_BYTES = 400_000_000
SHAPES: dict[str, type[Any]] = {
    "linear": LinearPredictor,
    "network": NetworkPredictor,
    "kernel": KernelPredictor,
    "trees": TreePredictor,
}


class _Heading(msgspec.Struct):
    format: str
    version: int


class _Document(_Heading):
    sha256: str
    content: msgspec.Raw


class _Member(msgspec.Struct):
    preparation: Preparation
    shape: str
    predictor: Any
    calibrator: Calibrator


class _Content(msgspec.Struct):
    about: SavedModel  # without its members, whose predictors are of several shapes
    members: list[_Member]


def to_bytes(saved: SavedModel, include_patient_rows: bool = False) -> bytes:
    if saved.holds_patient_rows and not include_patient_rows:
        raise WardlightError(
            "This model holds its patients' own values, so its file would too. Choose another "
            "model, or use --include-patient-rows and guard the file as you would the cohort."
        )
    content = msgspec.json.encode(_content(saved), enc_hook=arrays_as_json.encode)
    document = _Document(FORMAT, VERSION, _checksum(content), msgspec.Raw(content))
    data = msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"
    if len(data) > MOST_BYTES:
        raise WardlightError(f"This model is over {MOST_BYTES // 10**6} MB. Choose a smaller one.")
    return data


def write(path: str | Path, saved: SavedModel, include_patient_rows: bool = False) -> None:
    write_atomically(path, to_bytes(saved, include_patient_rows))


def from_bytes(data: bytes) -> SavedModel:
    if len(data) > MOST_BYTES:
        raise WardlightError(f"A model file is at most {MOST_BYTES // 10**6} MB. This is larger.")
    if FORMAT.encode() not in data:
        raise WardlightError(
            f"This is not a Wardlight model file. One ends in {SUFFIX}, and is saved from the "
            "Triage page or by train --save."
        )
    try:
        heading = msgspec.json.decode(data, type=_Heading)
        if heading.format != FORMAT or heading.version < 1:
            raise ValueError("Its heading is wrong.")
        saved = _decode(data) if heading.version <= VERSION else None
    except (ValueError, RecursionError) as error:
        raise WardlightError(
            f"The model file is damaged or incomplete, so ask for a new copy. ({error})"
        ) from error
    if saved is None:
        raise WardlightError(
            f"The model file is in format {heading.version}, from a later Wardlight. This one "
            f"reads up to format {VERSION}: update it."
        )
    return saved


def _checksum(content: bytes | msgspec.Raw) -> str:
    """Without the layout, which an editor or Git may change."""
    return hashlib.sha256(msgspec.json.format(content, indent=-1)).hexdigest()


def _content(saved: SavedModel) -> _Content:
    shapes = {shape: name for name, shape in SHAPES.items()}
    members = [
        _Member(each.preparation, shapes[type(each.predictor)], each.predictor, each.calibrator)
        for each in saved.model.members
    ]
    return _Content(replace(saved, model=replace(saved.model, members=())), members)


def _decode(data: bytes) -> SavedModel:
    document = msgspec.json.decode(data, type=_Document)
    if _checksum(document.content) != document.sha256:
        raise ValueError("Its content has changed since it was saved.")
    stored = msgspec.json.decode(document.content)
    upgrade(stored, document.version)
    content = msgspec.convert(stored, _Content, dec_hook=arrays_as_json.decode)
    members = tuple(map(_fitted, content.members))
    saved = replace(content.about, model=replace(content.about.model, members=members))
    check_saved_model(saved)
    return saved


def _fitted(member: _Member) -> FittedMember:
    if member.shape not in SHAPES:
        raise ValueError("A predictor is of an unknown shape.")
    shape = SHAPES[member.shape]
    predictor = msgspec.convert(member.predictor, shape, dec_hook=arrays_as_json.decode)
    return FittedMember(member.preparation, predictor, member.calibrator)
