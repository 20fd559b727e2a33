"""Where hosts keep skills and we keep conversations, found with a few system calls and no imports."""

import os

_OWN_FOLDER = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}


def user_folder(host: str) -> str:
    """Where a host keeps the user's settings."""
    home = (host == "gemini" and os.environ.get("GEMINI_CLI_HOME")) or os.path.expanduser("~")
    return os.environ.get(_OWN_FOLDER.get(host, "")) or f"{home}/.{host}"


def conversation_folder(host: str, conversation: str) -> str:
    """XDG's rule on every system: importing platformdirs takes longer than a whole quiet event."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return f"{state}/skillsmith/conversations/{host}-{ascii(conversation)[1:-1].encode().hex()[-200:]}"


def libraries(host: str, cwd: str) -> list[str]:
    """The folders of skills that a conversation has to do with. Of two namesakes, the first counts."""
    project = []
    for folder in _upwards(os.path.realpath(cwd)):
        project.append(folder)
        if os.path.exists(f"{folder}/.git"):
            break
    shared = [f"{folder}/.agents/skills" for folder in (*project, os.path.expanduser("~"))]
    own, users = [f"{folder}/.{host}/skills" for folder in project], f"{user_folder(host)}/skills"
    loaded = [users, *own, *shared] if host == "claude" else [*shared[:-1], *own, shared[-1], users]
    ours = [os.environ.get("SKILLSMITH_SKILLS", ""), *(f"{folder}/skills" for folder in project)]
    return [folder for folder in dict.fromkeys([*loaded, *ours]) if os.path.isdir(folder)]


def named(names: list[str], host: str, cwd: str) -> list[str]:
    """The folders of the skills with these names."""
    names = [name for name in dict.fromkeys(names) if name and "/" not in name and not name.startswith(".")]
    folders = libraries(host, cwd) if names else []
    found = (next((f"{f}/{name}" for f in folders if _main(f"{f}/{name}")), "") for name in names)
    return [folder for folder in found if folder]


def governed(folder: str) -> str | None:
    """The real folder of the skill here, if its changelog has a seal."""
    main = _main(folder)
    if main is None:
        return None
    # A SKILL.md that is a link to another stands for that skill.
    for real in (os.path.dirname(os.path.realpath(main)), os.path.realpath(folder)):
        if os.path.isfile(f"{real}/CHANGELOG.md"):
            with open(f"{real}/CHANGELOG.md", "rb") as changelog:
                if b"<!-- skillsmith" in changelog.read():
                    return real
    return None


def owners(path: str) -> list[tuple[str, str]]:
    """The governed skills that a write to `path` would change, each with the path inside it."""
    unfollowed = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    found = []
    for file in dict.fromkeys([os.path.realpath(path), unfollowed]):
        around = [folder for folder in _upwards(os.path.dirname(file)) if _main(folder)]
        # The innermost skill owns a file, unless it is a fixture in another's tests/.
        own = (f for f in around if not any(f"{f}/".startswith(f"{outer}/tests/") for outer in around))
        if (folder := next(own, None)) and governed(folder) == folder:
            found.append((folder, file.removeprefix(f"{folder}/")))
    return found


def _main(folder: str) -> str | None:
    paths = (f"{folder}/{name}" for name in ("SKILL.md", "skill.md", "SKILL.MD", "Skill.md"))
    return next((path for path in paths if os.path.isfile(path)), None)


def _upwards(folder: str) -> list[str]:
    """A folder and those above it, the file system's root left out."""
    parts = folder.rstrip("/").split("/")
    return ["/".join(parts[:count]) for count in range(len(parts), 1, -1)]
