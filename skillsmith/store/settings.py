"""skillsmith.yaml: optional settings, at the repository's root."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar, Literal

from skillsmith.formats import yaml_text
from skillsmith.formats.rows import Language
from skillsmith.snapshot import decode

FILE = "skillsmith.yaml"


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    commit_ledger: bool = False
    """Commit each ledger write at once, instead of leaving it for the next commit."""
    language: Language = "en"
    """The language of the templates that `new` and `adopt` use."""
    templates: str = "templates"
    """A folder, from the repository's root, whose `en/` and `zh/` files replace the built-in ones."""
    net_max_files: int = field(default=200_000, metadata={"ge": 1})
    """The largest workspace that the safety net takes on."""
    reflect: Literal["conversation", "daily"] = "conversation"
    """How often a hook holds an agent's stop for one skill's reflection."""


def load(root: Path) -> Settings:
    path = root / FILE
    if not path.is_file():
        return Settings()
    document = yaml_text.load(
        decode(path.read_bytes(), str(path)), yaml_text.Source("settings/invalid", str(path))
    )
    if document.data is None:
        return Settings()
    from pydantic import TypeAdapter

    keys = ", ".join(setting.name for setting in fields(Settings))
    return document.validate(TypeAdapter(Settings), hint=f"the settings are {keys}")
