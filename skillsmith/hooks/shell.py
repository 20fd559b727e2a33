"""Codex loads a skill by printing its SKILL.md in a shell. This tells that from other talk of the file."""

import os
import shlex

MAX_CHARACTERS = 20_000
"""What a longer command line does past this point is not looked at."""

_READERS = ("cat", "sed", "head", "tail", "nl", "awk", "bat", "less", "more")
_SHELLS = ("sh", "bash", "zsh")
_LEAD_INS = ("command", "env", "then", "else", "do", "{")
_OPERATORS = "();&|<>\n"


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


def _expanded(word: str) -> str:
    return os.path.expanduser(os.path.expandvars(word))


def _commands(line: str) -> list[list[str]]:
    """The words of each simple command, up to the first here-document. One that writes a file is left out."""
    lexer = shlex.shlex(line.replace("\\\n", ""), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word == "<<":
                break
            if word and not word.strip("();&|\n"):
                commands.append([])
            elif commands[-1] or not (word in _LEAD_INS or "=" in word):
                commands[-1].append(word)
    except ValueError:  # An open quote.
        commands.pop()
    return [words for words in commands if words and not _writes(words)]


def _writes(words: list[str]) -> bool:
    return any(word in (">", ">>") and words[index - 1] != "2" for index, word in enumerate(words))
