"""The statements of JavaScript, and roughly those of any other language that is not Python or a shell's."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Sequence

from skillsmith.rules.scripts.reading.statement import Form, Statement
from skillsmith.rules.scripts.reading.tokens import pieces, tokens

MAX_HEAD = 500
"""How far into a statement the names that it defines are looked for."""
_HEADS: dict[str, Form] = {"if": "if", "for": "loop", "while": "loop", "switch": "block", "catch": "catch"}
_JOINS = {".", "?.", ",", "?", ":", "+", "-", "*", "/", "&&", "||", "??", "=", "=>"}
_AFTER_A_BODY = {"as", "satisfies", "in", "instanceof", "else"}
"""Any other word after a function's body starts a statement, as it does in minified code."""
_DEFINES = (
    r"(?:(?:export|default|async|static) )*(?:function\*? ?(\w+)|class (\w+)|(\w+)\([^()]*\) ?\{"
    r"|(?:const|let|var) (\w+) ?= ?(?:async ?)?(?:function\b|(?:\([^()]*\)|\w+) ?=>))"
)
_BINDS = (
    r"(?:export |for ?\()?(?:(?:const|let|var) ([^=]*?)(?:=| of | in |$)"
    r"|([\w$]+)(?:\S* [-+]?= |\.(?:push|add)\())"
)


def statements(source: str) -> list[Statement]:
    reader, found = _Reader(source), []
    while reader.word:
        found += reader.block()
    return found


class _Reader:
    def __init__(self, source: str) -> None:
        self.pieces, self.at = pieces(source, is_python=False), 0
        self.breaks = [found.start() for found in re.finditer("\n", source)]

    @property
    def word(self) -> str:
        """The next one, or none at the end."""
        return self.pieces[self.at][0] if self.at < len(self.pieces) else ""

    def block(self) -> list[Statement]:
        """Up to and with its closing brace."""
        found = []
        while self.word not in ("}", ""):
            found += self._statement()
        self.at += 1
        return found

    def _takes(self, word: str) -> bool:
        is_next = self.word == word
        self.at += is_next
        return is_next

    def _line(self, at: int) -> int:
        return bisect(self.breaks, self.pieces[at].start()) + 1

    def _statement(self) -> list[Statement]:
        if self.word in ("}", "") or self._takes(";"):
            return []
        if self._takes("{"):
            return self.block()
        line, first = self._line(self.at), self.word
        if self._takes("try"):
            body = self._statement()
            tried = _made("try", line, "try", body, self._statement() if self.word == "catch" else [])
            return [tried, *(self._statement() if self._takes("finally") else [])]
        if form := _HEADS.get(first):
            self.at += 1
            head, inner = self._expression(is_head=True) if self.word != "{" else ("", [])
            body = [*inner, *self._statement()]
            otherwise = self._statement() if form == "if" and self._takes("else") else []
            if "require.main" in head:
                return [*body, *otherwise]
            return [_made(form, line, f"{first} {head}", body, otherwise)]
        text, inner = self._expression(is_head=False)
        if defined := re.match(_DEFINES, text[:MAX_HEAD]):
            name, given = defined[defined.lastindex or 0], re.search(r"\(([^()]*)\)", text)
            sets = [name, *re.findall(r"\w+", given[1] if given else "")]
            return [Statement("function", line, text, tokens(text, is_python=False), inner, sets=sets)]
        is_import = (
            first == "import" or _only_requires(text) or text.startswith(("module.exports = {", "export {"))
        )
        found = [_made("import" if is_import else "plain", line, text, inner)]
        if text.rstrip("; ").endswith(".catch(() => {})") and not inner:
            return [_made("try", line, "try", found, [_made("catch", line, text)])]
        return found

    def _expression(self, *, is_head: bool) -> tuple[str, list[Statement]]:
        """Its text, and the statements of the functions that are written out in it."""
        written: list[str] = []
        depth, last, defines = 0, "", False
        inner: list[Statement] = []
        while word := self.word:
            if written and not depth:
                is_new_line = self._line(self.at) > self._line(self.at - 1) and _JOINS.isdisjoint(
                    (word, last)
                )
                if (
                    word == "}"
                    or is_new_line
                    or (
                        last == "{}"
                        and self.pieces[self.at].lastgroup == "name"
                        and word not in _AFTER_A_BODY
                    )
                    or self._takes(";")
                    or (is_head and (last == ")" or word == "{"))
                ):
                    break
            is_apart = written and self.pieces[self.at].start() > self.pieces[self.at - 1].end()
            self.at += 1
            defines = defines or (len(written) < 4 and word in ("class", "function"))
            if word == "{" and (last in ("=>", ")") or (defines and not depth)):
                inner += self.block()
                word = "{}"
            depth = max(depth + (word in ("(", "[", "{")) - (word in (")", "]", "}")), 0)
            written.append(f" {word}" if is_apart else word)
            last = word
        return "".join(written), inner


def _only_requires(text: str) -> bool:
    """Not if it also works with the module, as `require("fs").rmSync(path)` does."""
    return bool(re.match(r"[^(]*\brequire\(", text)) and not re.search(r"\) ?(?:\.\w+)+\(", text)


def _made(
    form: Form, line: int, text: str, body: Sequence[Statement] = (), otherwise: Sequence[Statement] = ()
) -> Statement:
    bound = re.match(_BINDS, text[:MAX_HEAD])
    sets = re.findall(r"[\w$]+", bound[1] or bound[2] or "") if bound else []
    code = text.removeprefix("if ") if form == "if" else text
    return Statement(form, line, text, tokens(code, is_python=False), body, otherwise, sets)
