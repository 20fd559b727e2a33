"""Carry a change's renames into the old tests, so that they can still be held against the new code."""

from __future__ import annotations

import re
from collections import Counter

from skillsmith.rules.scripts import mentions
from skillsmith.snapshot import Snapshot

_TOKEN = re.compile(rb"[\w\x80-\xff]+|\s+|.")
_DEFINED = re.compile(
    rb"(?:\b(?:def|class|function\*?|const|let|var) +|\bexports\.|^(?=\w+ *[:=])|^ +(?=\w+\(.*\) *\{$))"
    rb"([\w\x80-\xff]+)",
    re.MULTILINE,
)


def followed(old_tests: Snapshot, before: Snapshot, after: Snapshot) -> Snapshot:
    """The old tests with the new names, and with no other edit.

    A name is renamed if the scripts have lost its definition and gained one of the name that the new
    tests have in its place. It stays where the new tests keep it: a module may share it with a function.
    """
    was, now = _definitions(before), _definitions(after)
    lost, gained = was - now, now - was
    if not (lost and gained):
        return old_tests
    from rapidfuzz.distance import Indel

    added = [path for path in after if path not in before and mentions.is_suite_file(path)]
    pairs: Counter[tuple[bytes, bytes]] = Counter()
    spans: dict[str, list[tuple[list[bytes], bool]]] = {}
    for path in (path for path in old_tests if path.endswith((".py", "js"))):
        old = _TOKEN.findall(old_tests.read(path))
        new = _TOKEN.findall(b"".join(map(after.read, [path] if path in after else added)))
        spans[path], old_at, new_at = [], 0, 0
        for old_to, new_to, size in Indel.opcodes(old, new).as_matching_blocks():
            edited, put = old[old_at:old_to], new[new_at:new_to]
            pairs.update(zip(filter(lost.get, edited), filter(gained.get, put), strict=False))
            old_at, new_at = old_to + size, new_to + size
            spans[path] += [(edited, True), (old[old_to:old_at], False)]
    names = dict(sorted(pairs, key=pairs.__getitem__))  # In a tie the later wins: imports may be sorted anew.
    texts = {
        path: b"".join(names.get(one, one) if is_edited else one for span, is_edited in parts for one in span)
        for path, parts in spans.items()
    }
    return old_tests.replacing({path: text for path, text in texts.items() if text != old_tests.read(path)})


def _definitions(files: Snapshot) -> Counter[bytes]:
    """The names of the scripts, and of their functions, classes and constants."""
    scripts = [path for path in files if mentions.is_own_script(files, path)]
    names = Counter(mentions.module(path).encode(errors="replace") for path in scripts)
    return names + Counter(name for path in scripts for name in _DEFINED.findall(files.read(path)))
