"""The statements of a Python script."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from skillsmith.rules.scripts.reading.statement import Form, Statement
from skillsmith.rules.scripts.reading.tokens import tokens

_FILLS = ("append", "add", "extend", "update")


def statements(source: str) -> list[Statement]:
    """Raises SyntaxError or ValueError if this Python can't parse it."""
    with warnings.catch_warnings(action="ignore"):
        return _Reader(source).block(ast.parse(source).body)


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source.encode()
        self.starts = [0, *accumulate(map(len, self.source.splitlines(keepends=True)))]

    def block(self, nodes: Iterable[ast.stmt | ast.ExceptHandler]) -> list[Statement]:
        return [statement for node in nodes for statement in self._of(node)]

    def _of(self, node: ast.stmt | ast.ExceptHandler) -> Iterator[Statement]:
        def made(
            form: Form, text: str, sets: Iterable[str] = (), other: Sequence[Statement] = ()
        ) -> Statement:
            code = text.removeprefix("if ") if form == "if" else text
            body = self.block(getattr(node, "body", ()))
            return Statement(form, node.lineno, text, tokens(code, is_python=True), body, other, sets)

        match node:
            case ast.Expr(value=ast.Constant()) | ast.Pass() | ast.Global() | ast.Nonlocal():
                pass
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
                yield from self.block([*node.body, *node.orelse])
            case ast.If():
                yield made("if", f"if {self._text(node.test)}", other=self.block(node.orelse))
            case ast.While():
                yield made("loop", f"while {self._text(node.test)}", other=self.block(node.orelse))
            case ast.For() | ast.AsyncFor():
                head = f"for {self._text(node.target)} in {self._text(node.iter)}"
                yield made("loop", head, _bound([node.target]), self.block(node.orelse))
            case ast.With() | ast.AsyncWith():
                head = ", ".join(self._text(item.context_expr) for item in node.items)
                if "suppress(" in head:
                    handler = Statement("catch", node.lineno, f"with {head}", tokens(head, is_python=True))
                    yield made("try", "try", other=[handler])
                else:
                    yield made("block", f"with {head}", _bound(item.optional_vars for item in node.items))
            case ast.Try() | ast.TryStar():
                yield made("try", "try", other=self.block(node.handlers))
                yield from self.block([*node.orelse, *node.finalbody])
            case ast.ExceptHandler():
                yield made("catch", f"except {self._text(node.type) if node.type else ''}")
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                given = [*node.decorator_list, *node.args.defaults, *filter(None, node.args.kw_defaults)]
                code = tokens(f"def {node.name}({', '.join(map(self._text, given))})", is_python=True)
                parameters = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
                sets = [node.name, *(one.arg for one in parameters)]
                head = f"def {node.name}({ast.unparse(node.args)})"
                yield Statement("function", node.lineno, head, code, self.block(node.body), sets=sets)
            case ast.ClassDef():
                yield made("block", f"class {node.name}", [node.name])
            case ast.Match():
                for case in node.cases:
                    head = f"{self._text(node.subject)} == {self._text(case.pattern)}"
                    head += f" and {self._text(case.guard)}" if case.guard else ""
                    code = tokens(head, is_python=True)
                    yield Statement("if", case.pattern.lineno, head, code, self.block(case.body))
            case ast.Import() | ast.ImportFrom():
                yield made("import", self._text(node))
            case ast.Assign():
                yield made("plain", self._text(node), _bound(node.targets))
            case ast.AugAssign():
                yield made("plain", self._text(node), _bound([node.target]))
            case ast.AnnAssign():
                value = self._text(node.value) if node.value else "None"
                yield made("plain", f"{self._text(node.target)} = {value}", _bound([node.target]))
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=how))) if (
                how in _FILLS
            ):
                yield made("plain", self._text(node), [name])
            case _:
                yield made("plain", self._text(node))

    def _text(self, node: ast.expr | ast.stmt | ast.pattern) -> str:
        start = self.starts[node.lineno - 1] + node.col_offset
        end = self.starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
        return self.source[start:end].decode()


def _bound(targets: Iterable[ast.expr | None]) -> Iterator[str]:
    for target in targets:
        match target:
            case ast.Name(id=name) | ast.Attribute(attr=name):
                yield name
            case ast.Tuple() | ast.List():
                yield from _bound(target.elts)
            case ast.Subscript() | ast.Starred():
                yield from _bound([target.value])
