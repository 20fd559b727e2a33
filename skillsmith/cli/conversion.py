"""Spare the usual command line the import of pydantic, which takes as long as all the rest of its start-up.

Typer parses the words, and then has pydantic convert every parameter, even one that was not given. Most
need no converting. Those are passed on here; any other value, and so every error, is still typer's.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any


class QuickConversion:
    """A mixin for our commands and groups. It must come before typer's class among the bases."""

    def get_params(self, ctx: Any) -> Any:
        params = super().get_params(ctx)  # type: ignore[misc]
        for param in params:
            param.get_runtime_param = partial(_Converter, partial(type(param).get_runtime_param, param))
        return params


class _Converter:
    def __init__(self, typers: Callable[[], Any]) -> None:
        self._typers = typers

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None:
            return None
        kind = param.type_descriptor
        items = value if kind.is_variadic else [value]
        if _is_unconstrained(kind) and all(_is_plain(item, kind) for item in items):
            converted = [Path(item) if kind.item_type is Path else item for item in items]
            return converted if kind.is_variadic else converted[0]
        return self._typers().coerce(value, param=param, ctx=ctx)


def _is_unconstrained(kind: Any) -> bool:
    info = kind.parameter_info
    demands = (info.parser, info.min_length, info.max_length, info.pattern, info.exists, info.writable)
    return (
        not (any(demands) or info.has_number_range or info.resolve_path) and info.file_okay and info.dir_okay
    )


def _is_plain(item: Any, kind: Any) -> bool:
    if kind.item_type is Path:
        return os.access(item, os.R_OK)
    return item in kind.choices if kind.is_choice else type(item) is kind.item_type
