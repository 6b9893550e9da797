"""A saved model, to and from its file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from wardlight.core.errors import WardlightError
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.fitting.fitted import FittedMember
from wardlight.core.fitting.preparation import Preparation
from wardlight.core.models.kernels.predictor import KernelPredictor
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.trees.predictor import TreePredictor
from wardlight.core.storage import model_schema as stored
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.storage.document import Format, Schema, copied, parsed
from wardlight.core.storage.model_checks import check_saved_model
from wardlight.core.storage.upgrades import from_format_1
from wardlight.core.triage.saved.saved_model import SavedModel

SUFFIX = ".wardlight"
FORMAT = Format(
    "model",
    f"One ends in {SUFFIX}, and is saved from the Triage page or by the train command.",
    stored.Content,
    upgrades=(from_format_1,),
)
SHAPES: dict[Any, tuple[type[Schema], type[Any]]] = {
    "linear": (stored.Linear, LinearPredictor),
    "network": (stored.Network, NetworkPredictor),
    "kernel": (stored.Kernel, KernelPredictor),
    "trees": (stored.Trees, TreePredictor),
}


def to_bytes(saved: SavedModel, include_patient_rows: bool = False) -> bytes:
    if saved.holds_patient_rows and not include_patient_rows:
        raise WardlightError(
            "This model holds its patients' own values, so its file would too. Choose another "
            "model, or allow them and guard the file as you would the cohort.",
            "patient_rows",
            {"include_patient_rows": True},
        )
    about = copied(replace(saved, model=replace(saved.model, members=())), stored.About)
    return FORMAT.encode(stored.Content(about, tuple(map(_stored, saved.model.members))))


def write(path: str | Path, saved: SavedModel, include_patient_rows: bool = False) -> None:
    write_atomically(path, to_bytes(saved, include_patient_rows))


def from_bytes(data: bytes) -> SavedModel:
    return FORMAT.decode(data, _saved_model)


def _saved_model(content: stored.Content) -> SavedModel:
    about = copied(content.about, SavedModel)
    saved = replace(about, model=replace(about.model, members=tuple(map(_fitted, content.members))))
    check_saved_model(saved)
    return saved


def _stored(member: FittedMember) -> stored.Member:
    shape = next(name for name, (_, cls) in SHAPES.items() if type(member.predictor) is cls)
    return stored.Member(
        copied(member.preparation, stored.Preparation),
        shape,
        copied(member.predictor, SHAPES[shape][0]),
        copied(member.calibrator, stored.Calibrator),
        member.split,
    )


def _fitted(member: stored.Member) -> FittedMember:
    schema, cls = SHAPES[member.shape]
    return FittedMember(
        copied(member.preparation, Preparation),
        copied(parsed(member.predictor, schema), cls),
        copied(member.calibrator, Calibrator),
        member.split,
    )
