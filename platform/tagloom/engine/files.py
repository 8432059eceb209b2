"""Models as safetensors files: named arrays and nothing that could run."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

Model = TypeVar("Model")


def dumps(model: Any) -> bytes:
    """Store a dataclass whose fields are arrays, numbers, texts or further such dataclasses."""
    return safetensors.numpy.save(dict(_arrays(model, "")))


def loads(kind: type[Model], data: bytes) -> Model:
    return _build(kind, safetensors.numpy.load(data), "")


def _arrays(model: Any, prefix: str) -> Iterator[tuple[str, NDArray[Any]]]:
    for field in fields(model):
        value = getattr(model, field.name)
        if is_dataclass(value):
            yield from _arrays(value, f"{prefix}{field.name}.")
        elif isinstance(value, str):
            yield prefix + field.name, np.frombuffer(value.encode(), np.uint8)
        else:
            yield prefix + field.name, np.asarray(value, order="C")


def _build(kind: type[Model], arrays: Mapping[str, NDArray[Any]], prefix: str) -> Model:
    def value(name: str, hint: Any) -> Any:
        if isinstance(hint, type) and is_dataclass(hint):
            return _build(hint, arrays, f"{name}.")
        if hint is str:
            return arrays[name].tobytes().decode()
        return hint(arrays[name]) if hint in (bool, int, float) else arrays[name]

    return kind(**{name: value(prefix + name, hint) for name, hint in get_type_hints(kind).items()})
