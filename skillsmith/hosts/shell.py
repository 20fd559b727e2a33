"""What an agent's command line does: whether it answers a question, and which skills it loads.

Codex loads a skill by printing its SKILL.md, which must be told from other talk of the file.
"""

import os
import re
import shlex
from collections.abc import Iterator

MAX_CHARACTERS = 20_000
"""A longer command line is not read word by word past this point."""

_READERS = ("cat", "sed", "head", "tail", "nl", "awk", "bat", "less", "more")
_SHELLS = ("sh", "bash", "zsh")
_PROGRAMS = ("skillsmith", "skill")
_QUOTERS = ("git", "gh", "grep", "rg", "echo", "printf")
"""To these, a command in an argument is only text."""
_NO_QUOTES = str.maketrans("", "", "'\"\\")
_LEAD_INS = ("command", "env", "then", "else", "do", "{")
_OPERATORS = "();&|<>\n"
_QUOTED_OR_COMMENT = r"""('[^']*'|"(?:\\.|[^"\\])*"|\\.)|(?<![^\s;&|(])#.*"""
"""shlex would also start a comment within a word, and take the line's end with it."""


def as_line(command: list[str]) -> str:
    return command[0] if len(command) == 1 else shlex.join(command)


def skills_read(line: str, folder: str = "") -> list[str]:
    """The folders whose SKILL.md a command line prints, from the folder where it starts."""
    found = []
    for program, *args in _commands(line[:MAX_CHARACTERS]):
        program = os.path.basename(program)
        if program == "cd" and args:
            folder = os.path.join(folder, _expanded(args[-1]))
        elif program in _SHELLS and len(args) > 1 and args[0].startswith("-") and args[0].endswith("c"):
            found += skills_read(args[1], folder)
        elif program in _READERS and not any(arg.startswith(("-i", "--in-place")) for arg in args):
            mains = (_expanded(arg) for arg in args if os.path.basename(arg).lower() == "skill.md")
            found += [os.path.join(folder, os.path.dirname(main)) for main in mains]
    return found


def accepts(line: str) -> bool:
    """Whether a line that holds `--accept` gives it to skillsmith. Where that can't be told, it may."""
    if len(line) > MAX_CHARACTERS:
        return any(program in line for program in _PROGRAMS)
    line = line.replace("\\\n", "")
    # An apostrophe in a here-document or a comment would pair up with some other quote.
    readings = [line, line.translate(_NO_QUOTES)] if "<<" in line or "#" in line else [line]
    return any(_accepts(words) for reading in readings for words in _simple_commands(reading))


def _accepts(words: list[str]) -> bool:
    """Whether one command gives skillsmith `--accept`. A variable may hold the program or the option."""
    is_ours = False
    for word in words:
        if word.partition("=")[0] == "--accept" and (is_ours or words[0].startswith("$")):
            return True
        if is_ours and word.startswith("$"):
            return True
        is_ours = is_ours or os.path.basename(word.rpartition("`")[2]).partition("@")[0] in _PROGRAMS
        is_run = _substitutes(word) or os.path.basename(words[0]) not in _QUOTERS
        if is_run and " --accept" in word and accepts(word):  # As in `bash -c` or `eval`.
            return True
    return False


def _substitutes(word: str) -> bool:
    return "$(" in word or "`" in word


def _expanded(word: str) -> str:
    return os.path.expanduser(os.path.expandvars(word))


def _commands(line: str) -> Iterator[list[str]]:
    """The simple commands up to the first here-document. One that writes a file is left out."""
    line = line.replace("\\\n", "")
    for words in _simple_commands(re.sub(_QUOTED_OR_COMMENT, r"\1", line) if "#" in line else line):
        if not _writes(words):
            yield words
        if "<<" in words:
            return


def _simple_commands(line: str) -> list[list[str]]:
    """The words of each. One that leaves a quote open would not run, and is left out."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("();&|\n"):
                commands.append([])
            elif commands[-1] or not (word in _LEAD_INS or ("=" in word and not _substitutes(word))):
                commands[-1].append(word)
    except ValueError:
        commands.pop()
    return [words for words in commands if words]


def _writes(words: list[str]) -> bool:
    return any(word in (">", ">>") and words[index - 1] != "2" for index, word in enumerate(words))
