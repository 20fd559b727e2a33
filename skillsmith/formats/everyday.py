"""Plain values as dataclasses, where they plainly fit. That spares most files of cases the load of pydantic.

Whatever takes more thought, and so every fault, is left to `shapes`.
"""

from __future__ import annotations

import re
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

_types_of = cache(get_type_hints)


class Unusual(Exception):
    """The value may or may not fit."""


def shaped(shape: Any, value: Any) -> Any:
    """What `shapes.validator` would make of the value. Raises Unusual."""
    origin, parts = get_origin(shape), get_args(shape)
    if origin is UnionType and parts[1:] == (NoneType,):
        return None if value is None else shaped(parts[0], value)
    if isinstance(value, str) and (
        shape is str or (shape in (int, float) and re.fullmatch("[0-9]{1,9}", value))
    ):
        return shape(value)
    if isinstance(value, list) and origin in (list, tuple):
        return origin(shaped(parts[0], item) for item in value)
    if isinstance(value, dict) and origin is dict:
        return {shaped(parts[0], key): shaped(parts[1], item) for key, item in value.items()}
    if isinstance(value, dict) and is_dataclass(shape):
        return _record(shape, value)
    raise Unusual


def _record(shape: Any, values: dict[str, Any]) -> Any:
    required = {key.name for key in fields(shape) if key.default is key.default_factory is MISSING}
    unlimited = {key.name for key in fields(shape) if not key.metadata}
    if not required <= values.keys() <= unlimited:
        raise Unusual
    return shape(**{name: shaped(_types_of(shape)[name], value) for name, value in values.items()})
