"""What a tool is: a class whose docstring, fields and `perform` are its description, input and work."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from mcp import types
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from skillsmith.findings import Finding, Unusable
from skillsmith.loop.result import Result
from skillsmith.store.library import Library

Effect = Literal["reads", "adds", "replaces", "runs"]

_RESULT_SCHEMA = {
    "type": "object",
    "required": ["ok", "findings"],
    "properties": {
        "ok": {"type": "boolean"},
        "findings": {
            "type": "array",
            "items": {"type": "object", "required": ["rule", "severity", "message", "hint"]},
        },
    },
}


@dataclass(frozen=True)
class Question:
    """What a tool returns in place of a result when the person has to agree first."""

    text: str
    act: Callable[[], Result]
    """Does what `text` says, or refuses if that is no longer what would happen."""
    command: str
    """The command line that does the same in a terminal."""
    routine: bool = False
    """Whether `--confirm accept` may answer for the person."""


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    tool: ClassVar[str]
    title: ClassVar[str]
    effect: ClassVar[Effect]

    def perform(self, library: Library) -> Result | Question:
        """Called in a worker thread. Raises Refused or Unusable, as the loop does."""
        raise NotImplementedError

    @classmethod
    def given(cls, arguments: Mapping[str, Any]) -> Self:
        """A null counts as left out: models send one for what they have nothing to say about."""
        try:
            return cls.model_validate({key: value for key, value in arguments.items() if value is not None})
        except ValidationError as error:
            hint = f"see the input schema of `{cls.tool}`"
            faults = (
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
            )
            raise Unusable(*(Finding("usage/invalid", fault, hint=hint) for fault in faults)) from None

    @classmethod
    def described(cls) -> types.Tool:
        schema = cls.model_json_schema(schema_generator=_PlainSchema)
        schema.pop("description", None)
        return types.Tool(
            name=cls.tool,
            title=cls.title,
            description=" ".join(inspect.cleandoc(cls.__doc__ or "").split()),
            input_schema=_inlined(schema, schema.pop("$defs", {})),
            output_schema=_RESULT_SCHEMA,
            annotations=types.ToolAnnotations(
                read_only_hint=cls.effect == "reads",
                destructive_hint=cls.effect in ("replaces", "runs"),
                open_world_hint=cls.effect == "runs",
            ),
        )


class _PlainSchema(GenerateJsonSchema):
    """Model providers each take a subset of JSON Schema, and every word of it costs tokens."""

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> dict[str, Any]:
        default = schema.get("default")
        if default and isinstance(default, str | int | float):
            return super().default_schema(schema)
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> dict[str, Any]:
        return {key: value for key, value in super().model_schema(schema).items() if key != "title"}


def _inlined(schema: Any, definitions: Mapping[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    target = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    return {key: _inlined(value, definitions) for key, value in {**target, **schema}.items() if key != "$ref"}
