"""YAML (and so JSON) as plain values that know their lines.

Scalars stay the text that was typed, so `1.10` and `no` are not turned into something else; whoever
wants a number asks for one. Null is None.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from skillsmith.findings import Finding, Unusable

if TYPE_CHECKING:
    from ruamel.yaml.nodes import Node

MAX_CHARACTERS = 2_000_000
MAX_DEPTH = 40
MAX_VALUES = 200_000

T = TypeVar("T")
Key = str | int


class Source(NamedTuple):
    """Where a piece of YAML stands, and the rule under which its faults are reported."""

    rule: str
    path: str | None = None
    first_line: int = 1

    def finding(self, message: str, line: int, hint: str) -> Finding:
        return Finding(self.rule, message, path=self.path, line=self.first_line + line, hint=hint)


class Cut(NamedTuple):
    """An unquoted value that ends at a ` #`. To YAML the rest is a comment, which its author may not know."""

    keys: tuple[Key, ...]
    kept: str
    dropped: str
    """From the `#` to the end of the line."""
    fault: Finding

    @property
    def looks_like_text(self) -> bool:
        """`#releases`, `#12` and `# 12` do. A comment has a space and then words."""
        return re.match(r"#(?:[^\s#]| \d+(?!\S))", self.dropped) is not None

    @property
    def ends_a_sentence(self) -> bool:
        return self.kept.endswith((".", "!", "?", "。", "！", "？"))


class Document(NamedTuple):
    data: Any
    root: Node | None
    source: Source
    text: str

    def entry(self, *keys: Key) -> tuple[Node, Node] | None:
        """The key's node and the value's node at `keys`. A list item is its own key."""
        if self.root is None:
            return None
        found: tuple[Node, Node] | None = (self.root, self.root)
        for key in keys:
            found = found and _children(found[1]).get(key)
        return found

    def line(self, *keys: Key) -> int:
        """The file's line for the value at `keys`, or for the nearest value around it."""
        for depth in range(len(keys), -1, -1):
            if found := self.entry(*keys[:depth]):
                return self.source.first_line + int(found[0].start_mark.line)
        return self.source.first_line

    def typed(self, *keys: Key) -> Any:
        """The value at `keys` with JSON's types: numbers, booleans and so on. Keys and dates are text."""
        from skillsmith.formats.yaml_nodes import parser

        found = self.entry(*keys)
        try:
            value = found and parser().constructor.construct_document(found[1])
            return json.loads(json.dumps(_text_keys(value), default=str))
        except Exception as error:  # ruamel passes on whatever its conversion of a value raises.
            mark = getattr(error, "problem_mark", None)
            line = mark.line if mark else self.line(*keys) - self.source.first_line
            message = f"cannot read a value: {getattr(error, 'problem', error)}"
            raise Unusable(self.source.finding(message, line, "put it in quotes")) from None

    def cuts(self) -> Iterator[Cut]:
        """Each unquoted text that one space and a `#` follow. More spaces set a comment off on purpose."""
        for keys, key, value in _scalars(self.root) if self.root and " #" in self.text else ():
            if value.value:
                is_text = not getattr(value, "style", None) and str(value.tag).endswith(":str")
                end, comment = value.end_mark, is_text and _COMMENT.match(self.text, value.end_mark.index)
            else:
                end, comment = key.end_mark, _ONLY_A_COMMENT.match(self.text, key.end_mark.index)
            if comment:
                name = next((key for key in reversed(keys) if isinstance(key, str)), "the value")
                dropped = comment[1].rstrip()
                message = f"`{name}` is cut short, as ` #` starts a comment: `{dropped[:60]}` is not read"
                hint = "put the whole value in quotes; if that is a comment, put two spaces before it"
                yield Cut(keys, value.value, dropped, self.source.finding(message, end.line, hint))

    def fault(self, message: str, hint: str, *keys: Key) -> Finding:
        return self.source.finding(message, self.line(*keys) - self.source.first_line, hint)

    def validate(self, shaped: Callable[[Any], T], hint: str) -> T:
        """The data as pydantic shapes it, or Unusable with a finding for each place that does not fit."""
        from pydantic_core import ValidationError

        try:
            return shaped(self.data)
        except ValidationError as error:
            findings = []
            for problem in error.errors():
                place = ".".join(f"item {key + 1}" if isinstance(key, int) else key for key in problem["loc"])
                message = _PLAIN_WORDS.get(problem["type"], problem["msg"].removeprefix("Value error, "))
                findings.append(
                    self.fault(f"{place}: {message}" if place else message, hint, *problem["loc"])
                )
            raise Unusable(*findings) from None


_COMMENT = re.compile(r" (#[^\r\n]+)")
_ONLY_A_COMMENT = re.compile(r" *: (#[^\r\n]+)")
_PLAIN_WORDS = {
    "extra_forbidden": "unknown key",
    "missing": "this key is required",
    "model_type": "expected `key: value` lines",
    "dict_type": "expected `key: value` lines",
    "list_type": "expected a list",
    "tuple_type": "expected a list",
    "string_type": "expected text",
}


def load(text: str, source: Source) -> Document:
    """Parse one document, or raise Unusable with the line at fault."""
    if len(text) > MAX_CHARACTERS:
        raise Unusable(source.finding(f"YAML is limited to {MAX_CHARACTERS:,} characters", 0, "shorten it"))
    text = text.removeprefix("\ufeff")
    root = _compose(text, source)
    if root is not None and _kind(root) == "scalar" and (slip := _slip(text, source)):
        raise Unusable(slip)  # With no plain `: ` in it, the whole text has read as one value.
    return Document(None if root is None else _Flattener(source).plain(root, 0), root, source, text)


def from_json(text: str) -> str:
    """JSON as YAML that reads the same. JSON takes a few characters raw that YAML must have escaped."""
    raw = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    return re.sub(raw, lambda match: f"\\u{ord(match[0]):04x}", text.removeprefix("\ufeff"))


def one_line(value: object) -> str:
    """A value as YAML, in JSON's spelling."""
    return from_json(json.dumps(value, ensure_ascii=False))


def _text_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _text_keys(item) for key, item in value.items()}
    return [_text_keys(item) for item in value] if isinstance(value, list) else value


def _compose(text: str, source: Source) -> Node | None:
    from ruamel.yaml.error import YAMLError
    from ruamel.yaml.reader import ReaderError

    from skillsmith.formats.yaml_nodes import compose

    try:
        return compose(text)
    except RecursionError:
        raise _too_big(source) from None
    except (ValueError, OverflowError, AssertionError) as error:  # For these, ruamel names no place.
        found = re.search(_OUT_OF_RANGE, text)
        message = f"invalid YAML: `{found[0]}` is out of range" if found else f"invalid YAML: {error}"
        line = text.count("\n", 0, found.start()) if found else 0
        raise Unusable(source.finding(message, line, "correct it, or remove it")) from None
    except ReaderError as error:
        message = f"invalid YAML: it holds the control character U+{error.character:04X}, which is invisible"
        line = text.count("\n", 0, error.position)
        raise Unusable(source.finding(message, line, "type the line again, without it")) from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        start = getattr(error, "context_mark", None) or mark
        if slip := mark and start and _slip(text, source, {0, *range(start.line - 1, mark.line + 1)}):
            raise Unusable(slip) from None
        if mark and mark.index >= len(text):  # something was left open: point to where it starts
            mark = getattr(error, "context_mark", None) or mark
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        hint = (
            'indent with spaces, and put "quotes" around a value that has `: ` or starts with * ! @ ` { or ['
        )
        raise Unusable(source.finding(f"invalid YAML: {problem}", mark.line if mark else 0, hint)) from None


_OUT_OF_RANGE = r"(?m)^%YAML +(?!1\.[12]\b)\S+|\\U(?!000|0010)[0-9a-fA-F]{8}"
"""A version that YAML does not have, or a character that Unicode does not."""
_SLIPS = (
    (r"(?:^ *-?|:)\xa0", "a no-break space stands for a space", "type it again as a plain space"),
    (r"^ *\t", "a tab stands for spaces", "indent with spaces"),
    (r"^[ -]*\w+：|[\"'][，：]\s*[\"'\[{]", "a full-width ： or ， stands for : or ,", "type `: ` or `, `"),
    (r"^```", "a Markdown fence is around it", "remove the lines of backticks"),
    (r"^\s*//", "`//` starts no comment", "remove the line, or start it with #"),
    (r"^[^\"'#]*[^\s\"'#] #[^\s#]", "` #` starts a comment in mid-value", "put the whole value in quotes"),
)


def _slip(text: str, source: Source, lines: set[int] | None = None) -> Finding | None:
    """The cause of a fault in these lines, where it is one that is hard to see or to guess."""
    for number, line in enumerate(text.split("\n")):
        for pattern, cause, hint in _SLIPS if lines is None or number in lines else ():
            if re.search(pattern, line):
                return source.finding(f"invalid YAML: {cause}", number, hint)
    return None


def _kind(node: Any) -> str:
    return str(node.id)


def _children(node: Node) -> dict[Key, tuple[Node, Node]]:
    if _kind(node) == "mapping":
        return {key.value: (key, value) for key, value in node.value}
    return {index: (item, item) for index, item in enumerate(node.value)} if _kind(node) == "sequence" else {}


def _scalars(node: Node, path: tuple[Key, ...] = ()) -> Iterator[tuple[tuple[Key, ...], Node, Node]]:
    """Each scalar below a node, after the keys that lead to it and the node of the last of them."""
    for name, (key, value) in _children(node).items():
        if _kind(value) == "scalar":
            yield (*path, name), key, value
        else:
            yield from _scalars(value, (*path, name))


def _too_big(source: Source) -> Unusable:
    message = f"YAML is limited to {MAX_DEPTH} levels and {MAX_VALUES:,} values"
    return Unusable(source.finding(message, 0, "flatten it, and use fewer aliases"))


class _Flattener:
    """Turns nodes into plain values, counting them so that aliases can't multiply without end."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.count = 0

    def plain(self, node: Node, depth: int) -> Any:
        self.count += 1
        if depth > MAX_DEPTH or self.count > MAX_VALUES:
            raise _too_big(self.source)
        tag = str(node.tag)
        if tag.startswith("!"):
            raise self.fault(node, f"`{tag}` reads as a YAML tag, not as text", "put it in quotes")
        if (kind := _kind(node)) == "sequence":
            return [self.plain(item, depth + 1) for item in node.value]
        if kind == "mapping":
            return self.mapping(node, depth)
        if tag.endswith(":null"):
            return None
        if node.value.isascii():
            return node.value
        # JSON writes a character beyond U+FFFF as two escapes, which YAML leaves as two halves.
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def mapping(self, node: Node, depth: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in node.value:
            if _kind(key) != "scalar":
                raise self.fault(key, "a key must be plain text", "put the value in quotes")
            if key.value in values:
                raise self.fault(key, f"`{key.value}` is given twice", "join the two into one")
            values[self.plain(key, depth) or key.value] = self.plain(value, depth + 1)
        return values

    def fault(self, node: Node, message: str, hint: str) -> Unusable:
        return Unusable(self.source.finding(message, node.start_mark.line, hint))
