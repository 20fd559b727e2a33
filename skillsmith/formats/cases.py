"""A skill's test cases: those of tests/cases.yaml, and the prompts of evals/evals.json."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import field, fields
from typing import Any

from skillsmith.findings import Finding, Unusable
from skillsmith.formats import everyday, yaml_text
from skillsmith.formats.yaml_text import Key
from skillsmith.frozen import Frozen
from skillsmith.snapshot import CASES, Snapshot

EVALS = "evals/evals.json"
MAX_CASES = 1000
MAX_TIMEOUT = 3600
RESERVED_VARIABLES = ("SKILL_DIR", "SKILL_POLICY")

PYTHON_PRELOAD, NODE_PRELOAD = "sitecustomize.py", "preload.cjs"
"""A stub of either name is no program: its language loads it before each script."""

_RULE = "cases/invalid"
_KEYS_HINT = (
    "a case takes name, covers, files, fixture, args, run, env, stubs, timeout, prompt, expectations and "
    "expect; `expect` takes exit, stdout, not_stdout, stderr, kept, gone and contains"
)


class Expect(Frozen):
    exit: int = 0
    stdout: tuple[str, ...] = ()
    not_stdout: tuple[str, ...] = ()
    stderr: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    contains: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)


class Stub(Frozen):
    """A stand-in program: a shell script, or else a fixed reply."""

    script: str | None = None
    stdout: str = ""
    stderr: str = ""
    exit: int = 0


class _Written(Frozen):
    """The keys of a case in tests/cases.yaml."""

    name: str
    covers: tuple[str, ...] = ()
    files: dict[str, str] = field(default_factory=dict, hash=False)
    """The workspace's files and their text. A path that ends in `/` is an empty folder."""
    fixture: str | None = None
    args: tuple[str, ...] = ()
    run: str | None = None
    env: dict[str, str] = field(default_factory=dict, hash=False)
    stubs: dict[str, Stub] = field(default_factory=dict, hash=False)
    timeout: float | None = None
    expect: Expect = Expect()
    prompt: str | None = None
    expectations: tuple[str, ...] = ()
    """What a second agent checks in the answer to `prompt`."""


class Case(_Written):
    """Two cases are equal when they say the same, wherever they stand."""

    inputs: tuple[str, ...] = ()
    """Files of the skill that an eval wants in its workspace, under the same paths."""
    path: str = field(default=CASES, compare=False)
    line: int = field(default=1, compare=False)

    def fixture_files(self, skill: Snapshot) -> dict[str, str]:
        """Each file of the fixture: its path in the workspace, and its path in the skill."""
        for folder in (f"{self.fixture}/", f"tests/{self.fixture}/") if self.fixture else ():
            if found := {path.removeprefix(folder): path for path in skill if path.startswith(folder)}:
                return found
        return {}


_OPTIONAL = {key.name for key in (*fields(_Written), *fields(Expect))} - {"name"}


def of(files: Snapshot) -> list[Case]:
    """All the cases of a skill, or Unusable with their faults."""
    written = _parse(files.text(CASES), files)
    return written + _evals(files.text(EVALS), taken={case.name for case in written})


def parse(text: str) -> list[Case]:
    """Read tests/cases.yaml, or raise Unusable with all its faults as `cases/invalid`."""
    return _parse(text, None)


def _parse(text: str, skill: Snapshot | None) -> list[Case]:
    document = yaml_text.load(text, yaml_text.Source(_RULE, CASES)) if text else None
    if document is None or document.data is None:
        return []
    if not isinstance(document.data, list):
        raise Unusable(document.fault("the cases are not a list", "start each case with `- name: ...`"))
    if len(document.data) > MAX_CASES:
        raise Unusable(document.fault(f"a skill is limited to {MAX_CASES:,} cases", "join some of them"))
    entries = _shaped(document._replace(data=[_tidy(entry) for entry in document.data]))
    cases = [Case(**vars(written), line=document.line(index)) for index, written in enumerate(entries)]
    faults, names = [], set()
    for index, case in enumerate(cases):
        problems = [*_command_problems(case), *_path_problems(case), *_absent_files(case, skill)]
        if not case.name.strip() or case.name in names:
            problems.append(("its name is empty or taken", "give each case a name of its own", ("name",)))
        names.add(case.name)
        faults += [
            document.fault(f"case `{case.name}`: {message}", hint, index, *keys)
            for message, hint, keys in problems
        ]
    if faults:
        raise Unusable(*faults)
    return cases


def _shaped(document: yaml_text.Document) -> list[_Written]:
    try:
        entries: list[_Written] = everyday.shaped(list[_Written], document.data)
    except everyday.Unusual:
        from skillsmith.formats.shapes import validator

        entries = document.validate(validator(list[_Written]).validate_python, _KEYS_HINT)
    return entries


def _tidy(value: Any, key: str = "") -> Any:
    """Spell out the short forms that people type. What doesn't fit is left for validation to report."""
    if isinstance(value, dict):
        if key in ("files", "env"):
            return {name: "" if text is None else text for name, text in value.items()}
        if key == "contains":
            return {path: _listed(text) for path, text in value.items()}
        if key == "stubs":
            return {n: s if isinstance(s, dict | list) else {"script": s or ""} for n, s in value.items()}
        blank = [name for name, item in value.items() if item is None and name in _OPTIONAL]
        return {name: _tidy(item, name) for name, item in value.items() if name not in blank}
    if not isinstance(value, str):
        return value
    if key == "args":
        return _words(value) or [value]
    if key == "covers":
        return re.findall(r"[^\s,]+", value)
    if key == "fixture":
        return posixpath.normpath(value)
    return [value] if key in ("stdout", "not_stdout", "stderr", "kept", "gone", "expectations") else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:
        return []


_Problem = tuple[str, str, tuple[Key, ...]]
"""A message, a hint, and the keys that lead to the place."""


def _command_problems(case: Case) -> Iterator[_Problem]:
    if case.prompt is not None and (case.run or case.args):
        yield "it has both a prompt and a command", "keep `prompt`, or else `args` and `run`", ("prompt",)
    if case.prompt is None and case.expectations:
        yield "`expectations` are graded only for a `prompt`", "use `expect` for a script", ("expectations",)
    if case.run is not None and not _words(case.run):
        yield "`run` is not a command line", "write a command, and close its quotes", ("run",)
    if "\0" in "".join((case.run or "", *case.args, *case.env.values())):
        yield "a command or a variable cannot hold a NUL character", "put that text in `files`", ()
    if case.timeout is not None and not 0 < case.timeout <= MAX_TIMEOUT:
        yield "`timeout` is out of range", f"give seconds, above 0 and up to {MAX_TIMEOUT}", ("timeout",)
    for name in case.env:
        if name in RESERVED_VARIABLES:
            yield f"`env` cannot replace {name}", "a case runs with the skill's own; remove it", ("env", name)
        elif not re.fullmatch(r"[^=\0]+", name):
            yield f"`{name}` is not a variable's name", "write `env: {NAME: value}`", ("env", name)
    for name, stub in case.stubs.items():
        if "/" in name or not _is_inside(name):
            yield f"`{name}` is not a program's name", "give the bare name, such as `gh`", ("stubs", name)
        if stub.script is not None and stub != Stub(stub.script):
            yield f"stub `{name}` has both a script and a reply", "keep one of the two", ("stubs", name)


def _path_problems(case: Case) -> Iterator[_Problem]:
    places: list[tuple[str, tuple[Key, ...]]] = [(path, ("files", path)) for path in case.files]
    places += [(case.fixture, ("fixture",))] if case.fixture is not None else []
    for key in ("kept", "gone", "contains"):
        places += [(path, ("expect", key)) for path in getattr(case.expect, key)]
    for path, keys in places:
        if not _is_inside(path):
            yield f"`{path}` is not a path inside the folder", "give a relative path without `..`", keys
    folders = _folders(case.files)
    for path, text in case.files.items():
        if posixpath.normpath(path) in folders and (text or not path.endswith("/")):
            yield f"`{path}` is both a file and a folder", "rename one of the two", ("files", path)
    for path in set(case.expect.kept) & set(case.expect.gone):
        yield f"`{path}` is both kept and gone", "remove it from one of the two", ("expect", "gone")


def _absent_files(case: Case, skill: Snapshot | None) -> Iterator[_Problem]:
    """Problems for files that a case names and never has. A misspelt `gone` would always pass."""
    paths = list(case.files)
    if case.fixture is not None:
        if skill is None:
            return
        if not (fixture := case.fixture_files(skill)):
            hint = "name a folder of the skill, with files in it that git does not ignore"
            yield f"there is no fixture `{case.fixture}`", hint, ("fixture",)
            return
        paths += fixture
    present = {*map(posixpath.normpath, paths), *_folders(paths)}
    for key in ("kept", "gone"):
        for index, path in enumerate(getattr(case.expect, key)):
            if _is_inside(path) and posixpath.normpath(path) not in present:
                hint = "add it to `files`; for a file that the script makes, use `contains`"
                yield f"`{key}` names `{path}`, which the case never has", hint, ("expect", key, index)


def _folders(paths: Collection[str]) -> set[str]:
    return {posixpath.normpath(path[: slash.end()]) for path in paths for slash in re.finditer("/", path)}


def _is_inside(path: str) -> bool:
    escapes = path.startswith(("/", "~/")) or ".." in path.split("/")
    return not escapes and "\0" not in path and posixpath.normpath(path) != "."


def _evals(text: str, taken: set[str]) -> list[Case]:
    """The evals of a bare list or of `{skill_name, evals}`. Any other shape is another tool's."""
    try:
        data = json.loads(text.removeprefix("\ufeff").rstrip() or "[]")
    except (ValueError, RecursionError) as error:
        message = f"invalid JSON: {getattr(error, 'msg', 'it is too large or too deep')}"
        line = getattr(error, "lineno", 1)
        raise Unusable(Finding(_RULE, message, path=EVALS, line=line, hint="repair the JSON")) from None
    entries = data.get("evals") if isinstance(data, dict) else data
    prompts = [entry for entry in _items(entries) if isinstance(entry, dict) and "prompt" in entry]
    rows = enumerate(text.split("\n"), 1)
    lines = (number for number, row in rows for _ in re.findall(r'(?<!\\)"prompt"\s*:', row))
    cases = []
    for number, entry in enumerate(prompts, 1):
        line = next(lines, 1)
        checks = [*_checks(entry.get("expectations")), *_checks(entry.get("assertions"))]
        checks = checks or _checks(entry.get("expected_output"))
        # An entry that only says whether the skill should trigger tests the host's choice, not the skill.
        if not isinstance(entry["prompt"], str) or ("should_trigger" in entry and not checks):
            continue
        name = str(entry.get("name") or f"eval-{entry.get('id', number)}")
        while name in taken:
            name += f"-{number}"
        taken.add(name)
        inputs = [path for path in _items(entry.get("files")) if isinstance(path, str) and _is_inside(path)]
        cases.append(
            Case(
                name,
                prompt=entry["prompt"],
                expectations=tuple(checks),
                inputs=tuple(map(posixpath.normpath, inputs)),
                path=EVALS,
                line=line,
            )
        )
    return cases


def _items(value: Any) -> list[Any]:
    value = _listed(value)
    return value if isinstance(value, list) else []


def _checks(value: Any) -> list[str]:
    """Each check as a sentence. One that is an object without words is left to the grader as JSON."""
    checks = (
        item.get("text") or item.get("description") or item if isinstance(item, dict) else item
        for item in _items(value)
    )
    return [c if isinstance(c, str) else json.dumps(c, ensure_ascii=False) for c in checks if c]
