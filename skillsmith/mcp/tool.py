"""What a tool is: a class whose docstring, fields and `perform` are its description, input and work."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from mcp import types
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from skillsmith import questions
from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.frozen import Frozen
from skillsmith.patterns import printable
from skillsmith.result import Result
from skillsmith.store.library import Library

T = TypeVar("T")
Effect = Literal["reads", "adds", "replaces", "runs"]
"""The most that a tool may do, from which a client decides whether to ask before calling it."""


def _no_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("no path or argument can hold a NUL")
    return text


Word = Annotated[str, AfterValidator(_no_nul)]
"""Text that becomes a path, or an argument of a program."""
Name = Annotated[Word, Field(min_length=1)]

_LIMITS = ("minLength", "maxLength", "maxItems", "minimum", "exclusiveMinimum", "maximum")
"""Left out of the schemas. `Tool.given` enforces them all the same, and names the one that a call breaks."""


class Confirmation(Frozen):
    """What a tool returns in place of a result when the person has to agree first."""

    text: str
    act: Callable[[], Result]
    """Does what `text` says, or refuses if that is no longer what would happen."""
    command: str
    """The command line that does the same in a terminal."""
    routine: bool = False
    """Whether `--confirm accept` may answer for the person."""
    asks: tuple[Finding, ...] = ()
    """The gate's questions that `text` puts, and that a yes answers. Only the person can give that yes."""


def as_options(**given: str | None) -> list[str]:
    """For the `command` of a Confirmation: those that have a value, as the command line takes them."""
    return [word for key, value in given.items() if value for word in (f"--{key.replace('_', '-')}", value)]


def one_line(text: str) -> str:
    """For a client's words in a Confirmation, where they must not pass for lines of ours."""
    return printable(text.strip())


def asking(asked: Sequence[questions.Question]) -> list[str]:
    """The lines that put the gate's questions to the person."""
    return [
        f"\nGoing ahead also says yes to {question.rule}: {one_line(question.message)}\n{question.listing()}"
        for question in asked
    ]


def unless_moved(seen: T, look: Callable[[], T], act: Callable[[], Result]) -> Callable[[], Result]:
    """An `act` for a Confirmation, which goes ahead only while `look` still finds what was `seen`.

    `look` must find its skill afresh: a Skill keeps what it has read from git.
    """

    def guarded() -> Result:
        if look() != seen:
            message = "things changed while the person was being asked, so nothing was done"
            raise Refused(Finding("gate/moved", message, hint="call the tool again"))
        return act()

    return guarded


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    tool: ClassVar[str]
    title: ClassVar[str]
    effect: ClassVar[Effect]
    shape: ClassVar[str] = ""
    """What the schema leaves out, for a caller whose arguments don't fit."""

    def perform(self, library: Library) -> Result | Confirmation:
        """Called in a worker thread. Raises Refused or Unusable, as the loop does."""
        raise NotImplementedError

    @classmethod
    def given(cls, arguments: Mapping[str, Any]) -> Self:
        """A null counts as left out: models send one for what they have nothing to say about."""
        fields = _input_schema(cls)["properties"]
        given = {
            key: _as_meant(value, fields.get(key, {}))
            for key, value in arguments.items()
            if value is not None
        }
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            hint = f"see the input schema of `{cls.tool}`, which takes: {', '.join(fields)}"
            hint = "; ".join(filter(None, (hint, cls.shape)))
            faults = (
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
            )
            raise Unusable(*(Finding("usage/invalid", fault, hint=hint) for fault in faults)) from None

    @classmethod
    def described(cls) -> types.Tool:
        return types.Tool(
            name=cls.tool,
            title=cls.title,
            description=" ".join((cls.__doc__ or "").split()),
            input_schema=_input_schema(cls),
            annotations=types.ToolAnnotations(
                read_only_hint=cls.effect == "reads",
                destructive_hint=cls.effect in ("replaces", "runs"),
                open_world_hint=cls.effect == "runs",
            ),
        )


def _as_meant(value: Any, schema: Mapping[str, Any]) -> Any:
    """Models often send an object or a list as JSON text, and a list of one word as that word."""
    if not isinstance(value, str) or schema.get("type") not in ("object", "array"):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(decoded := json.loads(value), dict | list):
            return decoded
    return [value] if schema["type"] == "array" and len(value.split()) == 1 else value


@cache
def _input_schema(tool: type[Tool]) -> dict[str, Any]:
    return tool.model_json_schema(schema_generator=_PlainSchema)


class _PlainSchema(GenerateJsonSchema):
    """Model providers each take a subset of JSON Schema, and every word of it costs tokens."""

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate(self, schema: Any, mode: Any = "validation") -> dict[str, Any]:
        generated = super().generate(schema, mode)
        generated.pop("description", None)
        inlined: dict[str, Any] = _inlined(generated, generated.pop("$defs", {}))
        return inlined

    def model_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().model_schema(schema)
        return {key: generated[key] for key in generated if key not in ("title", "additionalProperties")}


def _inlined(schema: Any, definitions: Mapping[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    target = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    merged = {**target, **schema}
    return {key: _inlined(merged[key], definitions) for key in merged if key not in ("$ref", *_LIMITS)}
