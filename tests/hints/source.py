"""Every command that a string in the source names, found by reading its syntax tree."""

import ast
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import skillsmith
from skillsmith.cli.app import COMMANDS

PACKAGE = Path(skillsmith.__file__).parent
PLACEHOLDER = re.compile(
    r"\b(?:TEXT|MESSAGE|(?:THEIR_)?WORDS|RULE|NAME|EMAIL|ID|C|CASE|DIR|ARGS|AGENT|HOST)\b"
)
HOLE = "{}"
"""Stands for whatever the code fills in."""

_QUOTED = r"(?<=`)(?:[a-z][\w-]* |\{\} --)[^`\n]+(?=`)"
_BARE = rf"(?<![`\w])skillsmith (?:(?:{'|'.join(COMMANDS)})\b|\{{\}})(?: ?[^` \n])*"
_COMMAND = re.compile(rf"(?P<command>{_QUOTED}|{_BARE})|(?<=`)[^`\n]*`")


@dataclass(frozen=True)
class Hint:
    place: str
    """Its module, and the function if it is in one."""
    before: str
    command: str
    after: str

    @property
    def key(self):
        return f"{self.place}: {self.command.removeprefix('skillsmith ')}"

    @property
    def is_template(self):
        return bool(PLACEHOLDER.search(self.command))

    def printed_in(self, output):
        """The command as a reader would copy it from this output, or None. The words around it must match."""
        rest = "" if self.after else r"[^`\n]*"  # The string may be only the start of the command.
        before, command, after = (
            hole.join(map(re.escape, part.split(HOLE)))
            for part, hole in (
                (self.before, r"[\s\S]*?"),
                (self.command, r"[^`\n]*"),
                (self.after, r"[\s\S]*?"),
            )
        )
        command = command.replace(r"git\ ", r"git\ (?:-C [^`\n]+ )?")  # As `Skill.place` may put it.
        found = re.search(f"{before}({command}{rest}){after}", output)
        return found and found[1]


@cache
def hints():
    found = []
    for path in sorted(PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")
        found += hints_in(path.read_text(), module)
    return found


def hints_in(source, module):
    for function, text in _strings(ast.parse(source)):
        for match in _COMMAND.finditer(text):
            if match["command"]:
                place = f"{module}.{function}" if function else module
                yield Hint(place, text[: match.start()], match["command"], text[match.end() :])


def _strings(node, function=""):
    """Docstrings and the examples of --help are left out: they answer no situation."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Assign([ast.Name("EXAMPLE")]) | ast.keyword("epilog"):
            return
        case ast.Constant(str(text)):
            yield function, text.replace("{skill}", HOLE)
            return
        case ast.JoinedStr(parts):
            text = "".join(part.value if isinstance(part, ast.Constant) else HOLE for part in parts)
            yield function, text.replace("{skill}", HOLE)
            children = [part for part in parts if not isinstance(part, ast.Constant)]
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            function, children = name, ast.iter_child_nodes(node)
        case _:
            children = ast.iter_child_nodes(node)
    for child in children:
        yield from _strings(child, function)
