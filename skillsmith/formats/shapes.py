"""Plain values as dataclasses, checked by pydantic's core.

`TypeAdapter` does the same, but takes 100 ms to load: more than a `check` of one skill.
"""

from __future__ import annotations

from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic_core import CoreSchema, SchemaValidator, core_schema

_SCALARS: dict[object, Any] = {
    str: core_schema.str_schema,
    bool: core_schema.bool_schema,
    int: core_schema.int_schema,
    float: core_schema.float_schema,
}


@cache
def validator(shape: object) -> SchemaValidator:
    """Unknown keys are faults. A field's `metadata` holds the limits of its number, such as `ge`."""
    return SchemaValidator(_schema(shape))


def _schema(shape: Any, **limits: float) -> CoreSchema:
    origin, parts = get_origin(shape), get_args(shape)
    if origin in (Union, UnionType):
        (inner,) = (part for part in parts if part is not NoneType)
        return core_schema.nullable_schema(_schema(inner, **limits))
    if origin is Literal:
        return core_schema.literal_schema(list(parts))
    if origin is list:
        return core_schema.list_schema(_schema(parts[0]))
    if origin is tuple:
        return core_schema.tuple_schema([_schema(parts[0])], variadic_item_index=0)
    if origin is dict:
        return core_schema.dict_schema(*map(_schema, parts))
    if isinstance(shape, type) and is_dataclass(shape):
        return _record(shape)
    scalar: CoreSchema = _SCALARS[shape](**limits)
    return scalar


def _record(shape: Any) -> CoreSchema:
    types = get_type_hints(shape)
    keys = {
        key.name: core_schema.typed_dict_field(
            _schema(types[key.name], **key.metadata), required=key.default is key.default_factory is MISSING
        )
        for key in fields(shape)
    }
    given = core_schema.typed_dict_schema(keys, extra_behavior="forbid")
    return core_schema.no_info_after_validator_function(lambda values: shape(**values), given)
