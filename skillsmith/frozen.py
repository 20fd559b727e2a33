"""A frozen dataclass that is quick to define.

`@dataclass(frozen=True)` compiles six methods for each class, and the gate loads some eighty such classes.
Here only `__init__` is compiled, and all share the rest. `fields` and `replace` work as on any dataclass.
"""

from __future__ import annotations

from dataclasses import Field, FrozenInstanceError, dataclass, field, fields
from typing import Any, ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen:
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    __compared: ClassVar[list[str]]
    __hashed: ClassVar[list[str]]

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` would work one out from the signature.
        own = fields(dataclass(cls, repr=False, eq=False))
        cls.__compared = [one.name for one in own if one.compare]
        cls.__hashed = [one.name for one in own if (one.compare if one.hash is None else one.hash)]

    def __setattr__(self, name: str, value: object) -> None:
        """Each field is set once, by `__init__`."""
        if name in self.__dict__ or name not in self.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        self.__dict__[name] = value

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError(f"cannot delete field {name!r}")

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self.__values(self.__compared) == other.__values(self.__compared)

    def __hash__(self) -> int:
        return hash(self.__values(self.__hashed))

    def __repr__(self) -> str:
        shown = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
        return f"{type(self).__qualname__}({', '.join(shown)})"

    def __values(self, names: list[str]) -> tuple[object, ...]:
        return tuple(map(self.__dict__.__getitem__, names))
