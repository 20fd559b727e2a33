"""Any text as one line of Markdown that renders as that text, and back.

Only what could turn into markup is escaped, and code spans stay code spans, so the raw file stays readable.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator

_UNPRINTABLE = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff"
_PRINTABLE_RUN = f"[^{_UNPRINTABLE}]+"
_MARKUP = re.compile(
    rf"""(?P<unseen> [{_UNPRINTABLE}] | \A\s | \s\Z )
    | (?P<paired> [~$] )         # markup only where there are two
    | \\(?![^\W_]) | ` | \](?=\() | &(?=\#?\w+;) | (?<=--)>
    | [*<](?![ ].)               # before a space, these open nothing
    | (?<!\w)_+                  # nor does an underscore within a word
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"\\(?P<literal>[!-/:-@\[-`{-~])|<(?i:br) ?/?>"
    r"|&(?:\#(?P<decimal>[0-9]{1,7})|\#[xX](?P<hex>[0-9a-fA-F]{1,6})|(?P<name>\w+));"
)
_BLOCK_START = re.compile(r"^(?:[0-9]+(?=[.)])|(?=[-+*#>=\[|]))")
_BACKTICKS = re.compile(r"(?<!\\)(\\*+)(`+)")


def escape(text: str) -> str:
    paired = {char for char in "~$" if text.count(char) > 1}

    def escaped(match: re.Match[str]) -> str:
        found = match[0]
        if match["unseen"]:
            return "<br>" if found == "\n" else f"&#{ord(found)};"
        if match["paired"] and found not in paired:
            return found
        return "".join(f"\\{char}" for char in found)

    mask = re.sub(_PRINTABLE_RUN, lambda run: masked(run[0], escapes=False), text) if "`" in text else text
    return substitute(_MARKUP, escaped, text, mask)


def escape_item(text: str) -> str:
    """Like `escape`, for text that starts a list item and so could start a block."""
    return _BLOCK_START.sub(r"\g<0>\\", re.sub("^<br>", "&#10;", escape(text)), count=1)


def unescape(source: str) -> str:
    if "\\" not in source and "&" not in source and "<" not in source:
        return source
    return substitute(_ESCAPE, _unescaped, source, masked(source))


def masked(source: str, escapes: bool = True) -> str:
    """The source with dots for its code spans, so that a search finds only what is outside them."""
    pieces, done = [], 0
    for start, stop in _code_spans(source, escapes):
        pieces += [source[done:start], "." * (stop - start)]
        done = stop
    return "".join(pieces) + source[done:]


def substitute(pattern: re.Pattern[str], new: Callable[[re.Match[str]], str], source: str, mask: str) -> str:
    """`pattern.sub` on the source, with the matches found in its mask."""
    pieces, done = [], 0
    for match in pattern.finditer(mask):
        pieces += [source[done : match.start()], new(match)]
        done = match.end()
    return "".join(pieces) + source[done:]


def _code_spans(source: str, escapes: bool) -> Iterator[tuple[int, int]]:
    runs = list(_BACKTICKS.finditer(source)) if "`" in source else []
    ends: defaultdict[int, deque[int]] = defaultdict(deque)
    for run in runs:
        ends[len(run[2])].append(run.end())
    done = 0
    for run in runs:
        start = run.start(2) + (len(run[1]) % 2 if escapes else 0)
        closers = ends[run.end() - start]
        while closers and closers[0] <= run.end():
            closers.popleft()
        if closers and run.end() > done:
            done = closers.popleft()
            yield start, done


def _unescaped(match: re.Match[str]) -> str:
    if match["name"]:
        from html.entities import html5

        return html5.get(f"{match['name']};", match[0])
    if match["decimal"] or match["hex"]:
        code = int(match["decimal"]) if match["decimal"] else int(match["hex"], 16)
        return "\ufffd" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)
    return match["literal"] or "\n"
