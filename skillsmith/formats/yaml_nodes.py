"""YAML text to ruamel.yaml's nodes.

Its Python parser says what is valid, and words each error. Its C parser is some thirty times as fast, but
follows an older version of YAML. So that one reads only everyday YAML, on which the two agree.
"""

from __future__ import annotations

import re
from contextlib import suppress

from ruamel.yaml import YAML
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.resolver import Resolver

_MAX_OPENINGS = 200
"""The C parser nests on the C stack, with no check. Each level needs one of `_OPENINGS`."""
_OPENINGS = ("[", "{", "- ", "-\n", "-\r", ":", "?")
_RARE_CHARACTER = re.compile("[\t\x85\u2028\u2029\ufeff\r]")
_RARE_LINE = re.compile(r"\n(?:%|---|\.\.\.|[ -]*[?:]| +\r?\n)")
"""A directive, a document's marker, a key in the long form, or a line of spaces."""
_STUCK_COMMENT = re.compile(r"[|>][-+\d]*#")


class _Composer(CParser, Resolver):  # type: ignore[misc]
    """Ruamel's `CSafeLoader` without the constructor of values, which is slow to set up."""

    def __init__(self, text: str) -> None:
        CParser.__init__(self, text)
        Resolver.__init__(self)


def parser() -> YAML:
    return YAML(typ="safe", pure=True)


def compose(text: str) -> Node | None:
    """Raises YAMLError, or RecursionError where it is nested too deeply."""
    root: Node | None = everyday(text) or parser().compose(text)
    return root


def everyday(text: str) -> Node | None:
    """What the C parser makes of it. None unless the Python parser is sure to make the same."""
    if (
        not text.endswith("\n")
        or _RARE_LINE.search(f"\n{text}")
        or ("#" in text and _STUCK_COMMENT.search(text))
    ):
        return None
    if _RARE_CHARACTER.search(text.replace("\r\n", "")):
        return None
    if sum(map(text.count, _OPENINGS)) <= _MAX_OPENINGS:
        with suppress(YAMLError, UnicodeError):
            root: Node | None = _Composer(text).get_single_node()
            if root and not isinstance(root, ScalarNode) and _is_everyday(root, text, in_flow=False):
                return root
    return None


def _is_everyday(node: Node, text: str, *, in_flow: bool) -> bool:
    """No anchor, tag, empty value or compound key; and between brackets, no unquoted `:` or `?`."""
    if text.startswith(("&", "!"), node.start_mark.index):
        return False
    if isinstance(node, ScalarNode):
        return bool(node.style or (node.value and not (in_flow and re.search("[:?]", node.value))))
    in_flow = bool(getattr(node, "flow_style", False))
    if isinstance(node, MappingNode):
        for key, value in node.value:
            if not (
                isinstance(key, ScalarNode)
                and _is_everyday(key, text, in_flow=in_flow)
                and _is_everyday(value, text, in_flow=in_flow)
            ):
                return False
        return True
    return all(_is_everyday(item, text, in_flow=in_flow) for item in node.value)
