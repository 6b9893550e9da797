"""Arrays inside JSON: a type, a shape, and the little-endian bytes in Base64."""

from math import prod
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
import numpy as np

_TYPES = {"float64": "<f8", "int64": "<i8"}


class _Array(msgspec.Struct):
    dtype: Literal["float64", "int64"]
    shape: Annotated[list[Annotated[int, msgspec.Meta(ge=0)]], msgspec.Meta(max_length=2)]
    data: bytes


def encode(value: object) -> object:
    """msgspec's `enc_hook`."""
    if isinstance(value, np.generic):
        return value.item()
    assert isinstance(value, np.ndarray)
    name: Any = "float64" if value.dtype.kind == "f" else "int64"
    return _Array(name, list(value.shape), value.astype(_TYPES[name]).tobytes())


def decode(annotation: Any, value: object) -> object:
    """msgspec's `dec_hook`, for fields declared as `Floats` or `Ints`."""
    stored = msgspec.convert(value, _Array)
    if get_origin(annotation) is not np.ndarray:
        raise ValueError("An array is out of place.")
    (wanted,) = get_args(get_args(annotation)[-1])
    if stored.dtype != np.dtype(wanted).name:
        raise ValueError(f"An array of {np.dtype(wanted).name} is stored as {stored.dtype}.")
    if len(stored.data) != 8 * prod(stored.shape):
        raise ValueError("An array's size does not match its shape.")
    array = np.frombuffer(stored.data, _TYPES[stored.dtype]).astype(wanted).reshape(stored.shape)
    if not np.isfinite(array).all():
        raise ValueError("An array holds a number that is not finite.")
    return array
