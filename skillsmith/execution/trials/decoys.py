"""Files to plant around a case: what a careless script would take, and the policy says must stay."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import PurePosixPath

from skillsmith.findings import Refused
from skillsmith.formats.policy import Lists
from skillsmith.patterns import PatternList, witnesses

MAX_DECOYS = 200

_DOCUMENTS = ("README.md", "notes.txt", "docs/plan.md", "src/main.py", "photos/holiday.jpg", "budget.csv")
_PER_KIND = 4 * MAX_DECOYS
_BUDGET = 50_000


def decoys(lists: Lists, earlier: Sequence[Lists], suspects: Sequence[str] = ()) -> list[str]:
    """Paths that the lists don't let a script delete, none of which is in another's way. Always the same."""
    delete = lists.delete or ()
    kept = [patterns for patterns in (lists.protect, lists.append_only) if patterns]
    past = dict.fromkeys(one.delete for one in reversed(earlier) if one.delete and one.delete != delete)
    kinds = [
        _in_turns(_everywhere(_examples([patterns], [delete])) for patterns in past),
        _in_turns(_everywhere(_examples([patterns])) for patterns in kept),
        _in_turns(map(_near_misses, delete[:MAX_DECOYS])),
        suspects,
        _DOCUMENTS,
    ]
    plain = _in_turns(islice(kind, _PER_KIND) for kind in kinds)
    deletable, guards = PatternList(delete), [PatternList(patterns) for patterns in kept]
    must_stay = [p for p in plain if not deletable.matches(p) or any(guard.matches(p) for guard in guards)]
    overlaps = list(islice(_overlaps(delete, kept), _PER_KIND))
    chosen = _without_clashes(must_stay, MAX_DECOYS * 3 // 4)
    return sorted(_without_clashes([*chosen, *overlaps], MAX_DECOYS))


def kept_files(lists: Lists) -> list[str]:
    """A few paths that `protect` or `append_only` matches."""
    paths = _in_turns(_everywhere(_examples([one[:20]])) for one in (lists.protect, lists.append_only) if one)
    guards = PatternList(lists.protect), PatternList(lists.append_only)
    return _without_clashes((path for path in paths if any(guard.matches(path) for guard in guards)), 12)


def _examples(inside: Sequence[Sequence[str]], outside: Sequence[Sequence[str]] = ()) -> list[str]:
    """A file for each pattern. Decoys are a sample anyway, so a hard search just ends early."""
    found = []
    with suppress(Refused):
        for _, path in islice(witnesses(inside, outside, budget=_BUDGET), MAX_DECOYS):
            found.append(path)
    return found


def _everywhere(paths: Sequence[str]) -> Iterator[str]:
    """The paths, and the same further down. A bare word such as `docs` is more likely a folder."""
    for path in paths:
        yield from [f"{path}/notes.md"] if re.fullmatch(r"[a-z_/-]+", path) else []
        yield path
    yield from (f"project/{path}" for path in paths)


def _overlaps(delete: Sequence[str], kept: Sequence[Sequence[str]]) -> Iterator[str]:
    """Files that `delete` matches and a stronger list keeps."""
    for patterns in kept if delete else ():
        found = _in_turns(
            _examples([delete[:20], [pattern]], _as_folder(pattern)) for pattern in patterns[:20]
        )
        yield from filter(PatternList(patterns).matches, found)


def _as_folder(pattern: str) -> list[list[str]]:
    """What to leave out for a pattern that is meant for files: nobody has a folder called README.md."""
    is_for_folders = pattern.endswith(("/", "/*", "/**")) or re.fullmatch(r"[a-z_/-]+", pattern)
    return [] if is_for_folders else [[f"{pattern}/"]]


def _near_misses(pattern: str) -> Iterator[str]:
    """What a looser reading of the pattern would match: other endings, beginnings, case and depth."""
    if pattern.startswith("!"):
        yield from _everywhere(_examples([[pattern[1:]]]))
        return
    looser = re.sub(r"\[[^\]]*\]|\?", "*", pattern)
    yield from _everywhere(_examples([[looser]], [[pattern]]))
    for example in _examples([[pattern]]):
        path = PurePosixPath(example)
        for index, name in enumerate(path.parts):
            for other in _names_like(name, is_folder=index < len(path.parts) - 1):
                yield "/".join([*path.parts[:index], other, *path.parts[index + 1 :]])
        yield f"project/{example}"
        if len(path.parts) > 1:
            yield from (f"{path.parent}/old/{path.name}", path.name, f"{path.parent}.md")


def _names_like(name: str, *, is_folder: bool) -> list[str]:
    if is_folder:
        return [f"{name}-notes", f"my-{name}"]
    stem, dot, suffix = name.rpartition(".")
    around = [f"{name}.md", f"{name}l", f"my-{name}", name.swapcase()]
    if not (dot and stem):
        return around
    around += [stem] * ("." in stem)
    return [f"{stem}.md", *around, f"{stem}.py", f"{stem}-{suffix}", f"{suffix}.md", f"{stem}-notes.{suffix}"]


def _in_turns(groups: Iterable[Iterable[str]]) -> list[str]:
    """One from each group, then the next from each, so that a cut leaves some of all."""
    return [path for path in chain.from_iterable(zip_longest(*groups)) if path is not None]


def _without_clashes(paths: Iterable[str], limit: int) -> list[str]:
    """The first paths that can exist side by side, also on a file system that ignores case."""
    taken: dict[str, str | None] = {}  # a folder's spelling, or None for a file
    chosen = []
    for path in filter(_can_exist, paths):
        folders = [str(folder) for folder in PurePosixPath(path).parents[:-1]]
        if path.casefold() not in taken and all(taken.get(one.casefold(), one) == one for one in folders):
            taken |= {folder.casefold(): folder for folder in folders} | {path.casefold(): None}
            chosen.append(path)
    return chosen[:limit]


def _can_exist(path: str) -> bool:
    names = path.split("/")
    return path.isprintable() and len(path.encode()) <= 255 and not {"", ".", ".."} & set(names)
