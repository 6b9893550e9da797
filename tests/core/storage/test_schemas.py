"""The stored layouts stay as their versions promise, and hold all that the code's classes do."""

from pathlib import Path

import msgspec
import pytest
from msgspec import inspect

from wardlight.core.analysis.choices import Choices
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.fitting.preparation import Preparation
from wardlight.core.storage import analysis_file, analysis_schema, model_file, model_schema
from wardlight.core.triage.saved.saved_model import SavedModel

LAYOUTS = Path(__file__).with_name("layouts")
FORMATS = [
    (model_file.FORMAT, {name: schema for name, (schema, _) in model_file.SHAPES.items()}),
    (analysis_file.FORMAT, {}),
]
COPIED = [
    (analysis_schema.Choices, Choices),
    (model_schema.About, SavedModel),
    (model_schema.Preparation, Preparation),
    (model_schema.Calibrator, Calibrator),
    *model_file.SHAPES.values(),
]


def leaves(info, path, as_stored):
    """Each place in a type, with what it may hold. The names of classes play no part."""
    match info:
        case inspect.StructType() | inspect.DataclassType():
            for field in info.fields:
                place = f"{path}.{field.encode_name if as_stored else field.name}"
                yield from leaves(field.type, place, as_stored)
                if as_stored and not field.required:
                    default = (
                        field.default_factory()
                        if callable(field.default_factory)
                        else field.default
                    )
                    yield place, f"absent, for {msgspec.json.encode(default).decode()}"
        case inspect.UnionType():
            for each in info.types:
                yield from leaves(each, path, as_stored)
        case inspect.TupleType():
            for place, each in enumerate(info.item_types):
                yield from leaves(each, f"{path}[{place}]", as_stored)
        case inspect.CollectionType():
            yield from leaves(info.item_type, f"{path}[]", as_stored)
        case inspect.DictType():
            yield from leaves(info.value_type, f"{path}.*", as_stored)
        case inspect.LiteralType():
            yield from ((path, repr(value)) for value in info.values)
        case inspect.CustomType():
            yield path, info.cls.__name__
        case _:
            yield path, type(info).__name__.removesuffix("Type").lower()


def layout(cls, root="", as_stored=False):
    found = {}
    for path, allowed in sorted(leaves(inspect.type_info(cls), root, as_stored)):
        found.setdefault(path.lstrip("."), []).append(allowed)
    return [f"{path}: {' | '.join(allowed)}" for path, allowed in found.items()]


@pytest.mark.parametrize(("form", "parts"), FORMATS, ids=[form.noun for form, _ in FORMATS])
def test_a_layout_changes_only_with_its_version(form, parts):
    lines = layout(form.schema, as_stored=True)
    for name, schema in parts.items():
        lines += layout(schema, f"({name})", as_stored=True)
    record = LAYOUTS / f"{form.noun}-{form.version}.txt"
    if not record.exists():
        record.write_text("\n".join(lines) + "\n")
        pytest.fail(f"Recorded {record.name}. Check it and commit it.")
    advice = "Add an upgrade step. Only if this version is unreleased, delete its record instead."
    assert lines == record.read_text().splitlines(), advice


@pytest.mark.parametrize(("schema", "cls"), COPIED, ids=lambda each: each.__name__)
def test_no_field_or_value_of_a_stored_class_is_left_out_of_its_schema(schema, cls):
    assert layout(schema) == [line for line in layout(cls) if not line.startswith("model.members")]
