"""Skills' files at skill://NAME/PATH, their logs at skillsmith://NAME/PART, and the Skills extension."""

from __future__ import annotations

import base64
import mimetypes
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from mcp import MCPError, types
from mcp.extensions.skills import types as extension
from mcp.server.context import ServerRequestContext

from skillsmith.findings import Finding, SkillsmithError, Unusable
from skillsmith.mcp.published import Published, published
from skillsmith.mcp.replies import answered, sendable
from skillsmith.snapshot import ARCHIVE, CHANGELOG, LEDGER
from skillsmith.store.library import Library
from skillsmith.survey.rules import rules_in_force
from skillsmith.survey.served import MAIN

PAGE = 50
"""Skills in one page of a listing."""
MAX_COMPLETIONS = 100

Context = ServerRequestContext[Any]

_FOLDERS_SECONDS = 5
"""A host reads a skill's files in a burst, and one search of the library does for all of them."""
_MARKDOWN = "text/markdown"
_LOGS = {"ledger": LEDGER, "archive": ARCHIVE, "changelog": CHANGELOG}
_PARTS = {
    "rules": "The rules to follow when using the skill, newest first.",
    "ledger": "The skill's runs, observations and rules.",
    "archive": "The closed rows of the skill's ledger.",
    "changelog": "What each version of the skill changed.",
}
_TEMPLATES = [
    types.ResourceTemplate(uri_template="skill://{name}/{+path}", name="file", description="A skill's file."),
    *(
        types.ResourceTemplate(
            uri_template=f"skillsmith://{{name}}/{part}", name=part, description=about, mime_type=_MARKDOWN
        )
        for part, about in _PARTS.items()
    ),
]


class Resources:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._folders: dict[str, Path] = {}
        self._folders_expire = 0.0

    async def list_resources(
        self, ctx: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        def work() -> types.ListResourcesResult:
            page, cursor = self._page(params)
            resources = [resource for one in page for resource in _listed(one)]
            return types.ListResourcesResult(resources=resources, next_cursor=cursor)

        return await answered(work)

    async def list_templates(self, ctx: Context, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=_TEMPLATES)

    async def read(self, ctx: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        return types.ReadResourceResult(contents=[await answered(lambda: self._contents(params.uri))])

    async def list_skills(
        self, ctx: Context, params: extension.ListSkillsRequestParams
    ) -> extension.ListSkillsResult:
        def work() -> extension.ListSkillsResult:
            page, cursor = self._page(params)
            return extension.ListSkillsResult(skills=[*filter(None, map(_entry, page))], next_cursor=cursor)

        return await answered(work)

    async def get_skill(
        self, ctx: Context, params: extension.GetSkillRequestParams
    ) -> extension.GetSkillResult:
        def work() -> extension.GetSkillResult:
            one, _ = self._located(params.uri)
            if params.uri != one.uri() or not (entry := _entry(one)):
                hint = "`skillsmith check {skill}` says whether it breaks the Agent Skills format"
                finding = Finding("skill/not-found", f"no skill is served at {params.uri}", hint=hint)
                raise Unusable(*one.skill.place([finding]))
            return extension.GetSkillResult(skill=entry)

        return await answered(work)

    async def complete(self, ctx: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        skills = await answered(lambda: published(self._library)) if params.argument.name == "name" else []
        keys = [quote(one.key, errors="surrogateescape") for one in skills]
        found = [key for key in keys if key.startswith(params.argument.value)]
        completion = types.Completion(
            values=found[:MAX_COMPLETIONS], total=len(found), has_more=len(found) > MAX_COMPLETIONS
        )
        return types.CompleteResult(completion=completion)

    def _page(self, params: types.PaginatedRequestParams | None) -> tuple[list[Published], str | None]:
        cursor = (params and params.cursor) or "0"
        if not cursor.isdecimal() or len(cursor) > 9:
            raise MCPError(types.INVALID_PARAMS, "this is no cursor of ours; list again without one")
        skills, end = published(self._library), int(cursor) + PAGE
        return skills[end - PAGE : end], str(end) if end < len(skills) else None

    def _located(self, uri: str) -> tuple[Published, str]:
        """The skill that a URI belongs to, and the rest of the URI."""
        rest = unquote(uri.partition("://")[2], errors="surrogateescape")
        keys = ["/".join(rest.split("/")[:segments]) for segments in (1, 2)]
        if time.monotonic() > self._folders_expire or self._folders.keys().isdisjoint(keys):
            self._folders = {one.key: one.skill.folder for one in published(self._library)}
            self._folders_expire = time.monotonic() + _FOLDERS_SECONDS
        for key in keys:
            if folder := self._folders.get(key):
                return Published(self._library.skill_at(folder), key), rest[len(key) + 1 :]
        raise _unknown(uri)

    def _contents(self, uri: str) -> types.TextResourceContents | types.BlobResourceContents:
        one, path = self._located(uri)
        if uri.startswith("skillsmith://") and path in _PARTS:
            # Rules outlast the logs that an installer has deleted.
            text = _log(one, path) if one.has_logs or path == "rules" else ""
            if text or one.has_logs:
                return types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=sendable(text))
        if not uri.startswith("skill://") or (data := one.read(path)) is None:
            raise _unknown(uri)
        kind = _MARKDOWN if path.endswith(".md") else mimetypes.guess_type(path)[0]
        if b"\0" not in data:
            with suppress(UnicodeDecodeError):
                return types.TextResourceContents(uri=uri, mime_type=kind or "text/plain", text=data.decode())
        return types.BlobResourceContents(uri=uri, mime_type=kind, blob=base64.b64encode(data).decode())


def _listed(one: Published) -> Iterator[types.Resource]:
    name, description = sendable(one.skill.name), None
    with suppress(SkillsmithError, OSError):
        description = sendable(one.description)
    yield types.Resource(uri=one.uri(MAIN), name=name, description=description, mime_type=_MARKDOWN)
    for part in ("rules", "ledger") if one.has_logs else ():
        uri = one.uri(part).replace("skill:", "skillsmith:", 1)
        yield types.Resource(uri=uri, name=f"{name} {part}", description=_PARTS[part], mime_type=_MARKDOWN)


def _entry(one: Published) -> extension.Skill | None:
    """A skill that can't be served never stops the rest."""
    try:
        return one.entry()
    except (SkillsmithError, OSError, ValueError):
        return None


def _log(one: Published, part: str) -> str:
    if part in _LOGS:
        return one.skill.logs().text(_LOGS[part])
    now = rules_in_force(Library(cwd=one.skill.cwd), str(one.skill.folder))
    return "".join(f"- {rule}\n" for rule in now.rules) + (f"{now.journal}\n" if now.journal else "")


def _unknown(uri: str) -> Unusable:
    hint = "a skill's files are at skill://NAME/PATH, and its ledger at skillsmith://NAME/ledger"
    return Unusable(Finding("skill/not-found", f"there is no resource {uri}", hint=hint))
