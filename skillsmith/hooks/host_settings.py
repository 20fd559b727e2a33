"""Our entries in an agent's JSON settings. All else in the file stays, in the layout that it has."""

from __future__ import annotations

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillsmith.findings import Finding, Unusable
from skillsmith.folders import write_atomically
from skillsmith.hosts.host import Host
from skillsmith.snapshot import decode

TIMEOUT_SECONDS = 30

_STRING_OR_COMMENT = re.compile(r'("(?>(?:\\.|[^"\\])*)")|//[^\n]*|/\*.*?\*/', re.DOTALL)


class HostSettings:
    def __init__(self, host: Host, folder: Path) -> None:
        self.host = host
        self.path = folder / host.settings_file
        self._ours = re.compile(rf"(^|[\s/])skill(smith)?['\"]? hooks run {host.name}\b")

    def commands(self) -> list[str]:
        """The commands of our hooks that the file has."""
        groups = [group for event in self._load().get("hooks", {}).values() for group in _groups(event)]
        lines = (hook["command"] for group in groups for hook in group["hooks"] if self._is_ours(hook))
        return [line.rpartition(">/dev/null || ")[2] for line in lines]

    def is_complete(self) -> bool:
        hooks = self._load().get("hooks", {})
        return all(
            self._has_ours([g for g in _groups(hooks.get(hook.event)) if g.get("matcher") == hook.matcher])
            for hook in self.host.hooks
        )

    def install(self, program: str) -> bool:
        """Add or update our entries. Returns whether that changed the file."""
        settings, wanted = self._load(), self._entries(program)
        hooks = settings.setdefault("hooks", {})
        for event, ours in wanted.items():
            groups = hooks.get(event, [])
            if not all(self._has(groups, group) for group in ours):
                hooks[event] = [*self._without_ours(groups), *ours]
        return self._save(settings, "add the entries above", json.dumps({"hooks": wanted}, indent=2))

    def uninstall(self) -> bool:
        settings = self._load()
        hooks = settings.get("hooks", {})
        events = [event for event, groups in hooks.items() if self._has_ours(groups)]
        for event in events:
            hooks[event] = self._without_ours(hooks[event])
            if not hooks[event]:
                del hooks[event]
        if events and not hooks:
            del settings["hooks"]
        if not events or not self._save(settings, "remove the entries that call skillsmith"):
            return False
        if not settings and not self.path.is_symlink():
            self.path.unlink()
            with suppress(OSError):  # Unless the host keeps more there.
                self.path.parent.rmdir()
        return True

    def _entries(self, program: str) -> dict[str, list[dict[str, Any]]]:
        """Our entries, by event.

        The command is silent where skillsmith is not installed. It exits with at most 1, since a host takes a
        higher code for a refusal.
        """
        lacking = f"! command -v {shlex.quote(shlex.split(program)[0])} >/dev/null"
        command = f"{lacking} || {program} hooks run {self.host.name} || exit 1"
        handler = self.host.handler(command, TIMEOUT_SECONDS)
        entries: dict[str, list[dict[str, Any]]] = {}
        for hook in self.host.hooks:
            group = {"hooks": [{**handler, "if": hook.only} if hook.only else handler]}
            entries.setdefault(hook.event, []).append(
                {"matcher": hook.matcher, **group} if hook.matcher else group
            )
        return entries

    def _has(self, groups: list[Any], wanted: dict[str, Any]) -> bool:
        """Whether the entry is there. Its time-out is not compared, since the user may have tuned that."""
        return any(
            self._is_ours(hook) and hook["command"] == wanted["hooks"][0]["command"]
            for group in _groups(groups)
            if group.get("matcher") == wanted.get("matcher")
            for hook in group["hooks"]
        )

    def _is_ours(self, hook: Any) -> bool:
        return isinstance(hook, dict) and bool(self._ours.search(str(hook.get("command"))))

    def _has_ours(self, groups: Any) -> bool:
        return any(self._is_ours(hook) for group in _groups(groups) for hook in group["hooks"])

    def _without_ours(self, groups: list[Any]) -> list[Any]:
        kept = []
        for group in groups:
            if not self._has_ours([group]):
                kept.append(group)
            elif others := [hook for hook in group["hooks"] if not self._is_ours(hook)]:
                kept.append({**group, "hooks": others})
        return kept

    def _text(self) -> str:
        return decode(self.path.read_bytes(), str(self.path)) if self.path.exists() else ""

    def _load(self) -> dict[str, Any]:
        text = self._text().removeprefix("\ufeff")
        if self.host.settings_have_comments:
            text = _without_comments(text)
        try:
            settings = json.loads(text, object_pairs_hook=self._each_key_once) if text.strip() else {}
        except json.JSONDecodeError as error:
            raise self._unusable(f"this is not valid JSON: {error.msg}", line=error.lineno) from None
        except RecursionError:
            raise self._unusable("this JSON is nested too deeply") from None
        if not isinstance(settings, dict):
            raise self._unusable("the settings are not a JSON object")
        if not isinstance(hooks := settings.get("hooks", {}), dict):
            raise self._unusable("`hooks` is not an object")
        for event in (hook.event for hook in self.host.hooks):
            if not isinstance(hooks.get(event, []), list):
                raise self._unusable(f"`hooks.{event}` is not a list")
        return settings

    def _each_key_once(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in pairs:
            if key in mapping:
                raise self._unusable(f"the key `{key}` is given twice")
            mapping[key] = value
        return mapping

    def _save(self, settings: dict[str, Any], by_hand: str, detail: str | None = None) -> bool:
        if settings == self._load():
            return False
        old = self._text()
        if _without_comments(old) != old:
            message = "writing this file would lose its comments, so it is left as it is"
            hint = f"{by_hand} by hand, or take the comments out and run the command again"
            raise Unusable(Finding("hooks/settings", message, path=str(self.path), hint=hint, detail=detail))
        indent = re.search(r"^[ \t]+(?=\S)", old, re.MULTILINE)
        new = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
        new += "\n" * (old.endswith("\n") or not old)
        new = "\ufeff" * old.startswith("\ufeff") + new.replace("\n", "\r\n" if "\r\n" in old else "\n")
        write_atomically(self.path, new.encode(errors="backslashreplace"))
        return True

    def _unusable(self, cause: str, line: int | None = None) -> Unusable:
        message, hint = f"{cause}, so it is left as it is", "mend it, then run the command again"
        return Unusable(Finding("hooks/settings", message, path=str(self.path), line=line, hint=hint))


def _groups(event: Any) -> list[dict[str, Any]]:
    """An event's well-formed groups of hooks. Gemini CLI keeps other settings among the events."""
    groups = event if isinstance(event, list) else []
    return [group for group in groups if isinstance(group, dict) and isinstance(group.get("hooks"), list)]


def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
