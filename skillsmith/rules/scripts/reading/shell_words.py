"""The words of a shell script, and the tokens of its commands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillsmith.rules.scripts.reading import tokens as code
from skillsmith.rules.scripts.reading.tokens import AND, CUT, FILLED, NOT, OR, Token

_OPERATOR = re.compile(r"\n|;;&?|;&|&&|\|\||<<<|<<-?|[\d&]?>>?(?:&[\d-])?(?!\()|<(?!\()|[;|&)]|\((?!\()")
_BLANK = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_FUNCTION = re.compile(r"([\w:.-]+)[ \t]*\([ \t]*\)")
_MARKER = re.compile(r"(?<!<)<<-?[ \t]*[\"'\\]?([A-Za-z_][\w-]*)")
_REST_OF_ANSI_QUOTE = re.compile(r"(?s)(?>(?:[^'\\]|\\.)*)'?")
_VARIABLE = re.compile(r"\$(?:\{[#!]?(\w+|[@*])([^}]{0,200})\}|(\w+|[#@*?]))")
_SUBSTITUTION = re.compile(r"[$<>]\(|^\(")
_CLOSERS = {"(": ")", "{": "}", '"': '"', "`": "`"}
_BEFORE_A_COMMAND = {"if", "elif", "while", "until", "then", "do", "else", "{", "time", "exec", "command"}
_DECLARES = {"local", "export", "readonly", "declare"}
_STARTS_ANOTHER = {"sudo", "xargs", "-exec", "-execdir", "nohup"}
_TESTERS = {"[", "[[", "test"}
_TESTS = {
    "-eq": "==",
    "=": "==",
    "==": "==",
    "=~": "==",
    "-ne": "!=",
    "!=": "!=",
    "-z": "not",
    "-lt": "<",
    "-le": "<=",
    "-gt": ">",
    "-ge": ">=",
    "<": "<",
    ">": ">",
    "-a": "and",
    "-o": "or",
}


class Word(NamedTuple):
    text: str
    line: int
    is_operator: bool = False


def words(source: str) -> list[Word]:
    """A here-document becomes one quoted word, in the place of its marker. A function's head is `name()`."""
    found: list[Word] = []
    at, line, waiting = 0, 1, []
    while (start := _past(_BLANK, source, at)) < len(source):
        line += source.count("\n", at, start)
        if operator := _OPERATOR.match(source, start):
            text, at = ";;" if operator[0] in (";&", ";;&") else operator[0], operator.end()
        elif head := _FUNCTION.match(source, start):
            text, at = f"{head[1]}()", head.end()
        else:
            text = source[start : (at := _word_end(source, start))]
        if found and found[-1].text in ("<<", "<<-") and not operator:
            waiting.append(len(found))
        found.append(Word(text, line, bool(operator)))
        while waiting and found[-1].text == "\n":
            marker = found[place := waiting.pop(0)]
            text, at = _here_document(source, at, marker.text.strip("\"'\\"))
            found[place] = marker._replace(text='"' + text.replace('"', "'") + '"')
        line += source.count("\n", start, at)
    return found


def _here_document(source: str, at: int, marker: str) -> tuple[str, int]:
    """Its text, and where its closing marker ends."""
    end = re.compile(rf"(?m)^\t*{re.escape(marker)}(?=$|\))").search(source, at)
    return (source[at : end.start()], end.end()) if end else (source[at:], len(source))


def _past(pattern: re.Pattern[str], source: str, at: int) -> int:
    found = pattern.match(source, at)
    return found.end() if found else at


def _word_end(source: str, at: int, closer: str = "") -> int:
    """Where a word ends; or with a `closer`, just past that."""
    start, markers = at, []
    while at < len(source):
        sign, at = source[at], at + 1
        if sign == closer:
            return at
        is_expansion = sign in "({" and at > 1 and source[at - 2] == "$"
        if sign == "\\":
            at += 1
        elif sign == "'" and closer != '"':
            is_ansi = source.endswith("$'", start, at) and not source.endswith("\\$'", start, at)
            at = (
                _past(_REST_OF_ANSI_QUOTE, source, at) if is_ansi else source.find("'", at) + 1 or len(source)
            )
        elif closer == ")" and sign == "#" and source[at - 2].isspace():
            at = _past(_BLANK, source, at - 1)
        elif closer == ")" and sign == "<" and (marker := _MARKER.match(source, at - 1)):
            markers.append(marker[1])
        elif sign == "\n" and markers:
            while markers:
                _, at = _here_document(source, at, markers.pop(0))
        elif sign in '"`' or is_expansion or (sign == "(" and closer != '"'):
            at = _word_end(source, at, _CLOSERS[sign])
        elif not closer and sign in " \t\n;|&<>)" and at - 1 > start:
            return at - 1
    return len(source)


def tokens(command: Sequence[Word]) -> Iterator[Token]:
    """A program is a "call", and each of its flags is a "flag" such as "rm -r". Tests read as in Python."""
    program, is_first, last = "", True, ""
    for word, _, is_operator in command:
        in_test = program in _TESTERS
        if in_test and word in _TESTS:
            yield Token("sign", _TESTS[word])
        elif is_operator and ">" in word:
            yield from [Token("sign", "append")] * (">>" in word)
        elif is_operator:
            yield from {"&&": [AND], "||": [OR]}.get(word, [])
            is_first = is_first or ("<" not in word and program != "[[")
        elif last.endswith(">") and not in_test:
            yield from () if word.startswith("/dev/") else (Token("call", ">"), *_value(word))
        elif word == "!":
            yield NOT
        elif word in ("]", "]]"):
            program = ""
        elif is_first and word in _BEFORE_A_COMMAND | _DECLARES:
            yield Token("name", word)
        elif is_first and (assigned := assignment(word)):
            yield from _value(word[assigned.end() :])
        elif is_first and command[0].text in _DECLARES:
            yield Token("name", word)
        elif is_first and not word.startswith(("-", "$", '"', "(")):
            program, is_first = word.rpartition("/")[2], word in _STARTS_ANOTHER
            yield from [Token("call", program)] * (program not in _TESTERS)
        elif in_test and word in ("-e", "-f", "-d", "-n"):
            yield from [Token("call", "exists")] * (word != "-n")
        elif flag := re.match(r"--[a-z][\w-]*|[-+][A-Za-z]+$", word):
            is_one = word.startswith("--") or program == "find" or in_test
            names = [flag[0]] if is_one else [word[0] + letter for letter in word[1:]]
            yield from (Token("flag", f"{program} {name}") for name in names)
            yield from _value(word[flag.end() + 1 :])
            is_first = is_first or word in _STARTS_ANOTHER
        else:
            yield from _value(word)
            is_first = False
        last = word if is_operator else ""


def assignment(word: str) -> re.Match[str] | None:
    return re.match(r"(\w+)(?:\[[^\]]*\])?\+?=", word)


def _value(word: str) -> Iterator[Token]:
    """The commands and variables that are expanded in a word, and then the rest of it."""
    if word.startswith("'"):
        yield Token("text", word.strip("'"))
        return
    outside, at = [], 0
    while opening := _SUBSTITUTION.search(word, at):
        outside.append(word[at : opening.start()])
        at = _word_end(word, opening.end(), ")")
        inner = word[opening.end() : at - 1]
        if inner.startswith("("):
            yield from code.tokens(inner.replace("$", ""), is_python=False)
        elif opening[0] == "(":
            yield from (token for item in words(inner) for token in _value(item.text))
        else:
            yield from tokens(words(inner))
    word = "\0".join([*outside, word[at:]])
    for braced, how, bare in _VARIABLE.findall(word):
        yield from (FILLED, Token("name", braced or bare))
        if how.startswith(":?"):
            yield Token("call", "ensure")
        elif how.strip("%/[@]"):
            yield from [CUT] * bool(re.match(r"[%#]|:\d", how))
            yield from _value(how.lstrip(":-=%#"))
    if rest := _VARIABLE.sub("\0", word).replace('"', "").strip("\0"):
        yield Token("number", rest.lstrip("+-")) if rest.lstrip("+-").isdigit() else Token("text", rest)
