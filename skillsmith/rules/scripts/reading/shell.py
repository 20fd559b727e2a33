"""The statements of a shell script. `A && B` and `A || B` are read as the "if" or "try" that they mean."""

from __future__ import annotations

from collections.abc import Sequence

from skillsmith.rules.scripts.reading import shell_words
from skillsmith.rules.scripts.reading.shell_words import Word
from skillsmith.rules.scripts.reading.statement import MAX_DEPTH, Ending, Form, Statement
from skillsmith.rules.scripts.reading.tokens import AND, NOT, OR

_BETWEEN = ("\n", ";", "&")
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", ";;", "}", ")", "")
_OPENERS = ("if", "while", "until", "for", "case", "{", "(")
_TESTS = ("[", "[[", "test", "!", "grep", "cmp", "diff", "command", "which")


def statements(source: str) -> list[Statement]:
    reader, found = _Reader(shell_words.words(source)), []
    while reader.word:
        found += reader.block()
        reader.take()
    return found


class _Reader:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words, self.at = words, 0

    @property
    def word(self) -> str:
        """The next one, or none at the end."""
        return self.words[self.at].text if self.at < len(self.words) else ""

    def take(self) -> list[Word]:
        self.at += 1
        return list(self.words[self.at - 1 : self.at])

    def block(self) -> list[Statement]:
        """Up to the word that closes it."""
        found = []
        while self._skipping(*_BETWEEN) not in _CLOSERS:
            found += self._chain()
        return found

    def _skipping(self, *words: str) -> str:
        while self.word in words:
            self.at += 1
        return self.word

    def _until(self, *ends: str) -> list[Word]:
        found = []
        while self.word and self.word not in ends:
            found += self.take()
        return found

    def _closed_block(self) -> list[Statement]:
        self.take()
        found = self.block()
        self.take()
        return found

    def _chain(self) -> list[Statement]:
        """Commands joined by `&&` and `||`. A failure that `||` lets pass is an error that is caught."""
        start, found = self.at, self._command()
        for _ in range(MAX_DEPTH):
            if self.word not in ("&&", "||"):
                return found
            head, operator = self.words[start : self.at], self.take()[0]
            self._skipping("\n")
            first = head[0].text if head else ""
            is_test = first in _TESTS or first.startswith("((")
            then = self._command()
            goes_on = all(one.ending is Ending.GOES_ON for one in then)
            if operator.text == "||" and goes_on and not is_test:
                text = " ".join(word.text for word in self.words[start : self.at])
                handler = Statement("catch", operator.line, text, (), then)
                found = [Statement("try", operator.line, "try", (), found, [handler])]
            elif first in _OPENERS:
                found += then
            else:
                found = [_made("if", [*head, operator], then)]
        raise RecursionError

    def _command(self) -> list[Statement]:
        first = self.word
        if first in ("{", "("):
            found = self._closed_block()
        elif first in ("if", "elif"):
            return [self._if()]
        elif first in ("while", "until", "for"):
            head = self._until("do")
            body = self._closed_block()
            return [_made("loop", [*head, *self._simple()], body)]
        elif first == "case":
            found = self._case()
        elif first == "function" or (first.endswith("()") and "=" not in first):
            return [self._function()]
        else:
            found = []
        words = self._simple()
        found += [_made("plain", words)] if words else []
        return found + self._command() if words and words[-1].text == "|" else found

    def _simple(self) -> list[Word]:
        """A pipeline, as far as its end or a compound command in it."""
        found: list[Word] = []
        while self.word not in (*_BETWEEN, "&&", "||", ";;", ")", ""):
            found += self._until("]]") if self.word == "[[" else self.take()
            if found[-1].text == "|" and self._skipping("\n") in _OPENERS:
                break
        return found

    def _function(self) -> Statement:
        head = self.take()
        head += self.take() if head[0].text == "function" else []
        name = head[-1].text.removesuffix("()")
        body = self._closed_block() if self._skipping("\n") in ("{", "(") else self._command()
        return Statement("function", head[0].line, f"{name}()", (), body, sets=[name])

    def _if(self) -> Statement:
        head = self._until("then")
        self.take()
        body = self.block()
        if self.word == "elif":
            return _made("if", head, body, [self._if()])
        if self.word == "else":
            return _made("if", head, body, self._closed_block())
        self.take()
        return _made("if", head, body)

    def _case(self) -> list[Statement]:
        subject, found = self._until("in")[1:], []
        self.take()
        while self._skipping("\n", ";;", "(") not in ("esac", ""):
            line, labels = self.words[self.at].line, [w for w in self._until(")") if w.text != "|"]
            self.take()
            test = [Word("[", line), *subject, Word("=", line), *labels, Word("]", line)]
            found.append(_made("if", test, self.block()))
        self.take()
        return found


def _made(
    form: Form, words: Sequence[Word], body: Sequence[Statement] = (), otherwise: Sequence[Statement] = ()
) -> Statement:
    text = " ".join(word.text for word in words if word.text not in _BETWEEN)
    tokens = [token for token in shell_words.tokens(words) if token.text not in ("if", "elif")]
    if words[-1].text == "||":  # The body runs if the rest is false.
        tokens = [NOT, *({AND: OR, OR: AND}.get(token, token) for token in tokens[:-1])]
    elif words[-1].text == "&&":
        tokens.pop()
    sets = [found[1] for word in words if (found := shell_words.assignment(word.text))]
    if words[0].text == "for" or any(word.text == "read" for word in words):
        sets += [word.text for word in words[1:] if word.text.isidentifier()]
    return Statement(form, words[0].line, text, tokens, body, otherwise, sets)
