import pytest

from skillsmith.rules.drift import undocumented
from skillsmith.rules.drift.scripts import is_script
from skillsmith.snapshot import Snapshot

OLD = "parser = argparse.ArgumentParser()\nparser.add_argument('--old')\nparser.parse_known_args()\n"
NEW = OLD + "parser.add_argument('-f', '--force')\n"
BEFORE = Snapshot.of({"SKILL.md": "Scans.", "scripts/scan.py": OLD})


def flags(changes, before=BEFORE):
    return [finding.subject for finding in undocumented(before, before.replacing(changes))]


def test_only_the_new_option_is_reported():
    [finding] = undocumented(BEFORE, BEFORE.replacing({"scripts/scan.py": NEW}))
    assert finding.identity == ("drift/undocumented-flag", "scripts/scan.py", "--force")
    assert (finding.severity, finding.line) == ("error", 4)


@pytest.mark.parametrize(
    ("path", "text", "documents"),
    [
        ("SKILL.md", "Pass --force.", True),
        ("SKILL.md", "加上--force即可", True),
        ("SKILL.md", "Run scan.py -f", True),
        ("references/options.md", "- `-f`: no questions", True),
        ("SKILL.md", "Pass --force-all, or rm -f it.", False),
        ("CHANGELOG.md", "Added --force.", False),
        ("tests/notes.md", "--force", False),
    ],
)
def test_what_documents_an_option(path, text, documents):
    assert flags({"scripts/scan.py": NEW, path: text}) == ([] if documents else ["--force"])


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("scripts/a.py", "import sys\nif '--force' in sys.argv: run(['git', '--all'])"),
        ("scripts/a.py", "import typer\ndef main(force: bool = False): ...\ntyper.run(main)"),
        ("scripts/a.py", "import click\n@click.command()\n@click.option('--force')\ndef main(force): ..."),
        ("scripts/a", "#!/bin/sh\ncase $1 in\n  -h|--help) usage;;\n  --force) rm --all;;\nesac"),
        ("scripts/a.mjs", "const force = process.argv.includes('--force')"),
    ],
)
def test_a_new_script(path, source):
    assert flags({path: source}) == ["--force"]
    assert flags({f"tests/{path}": source}) == []


def test_moving_or_mending_a_script_adds_no_option():
    moved = Snapshot.of({"SKILL.md": "Scans.", "scripts/check.py": OLD})
    assert undocumented(BEFORE, moved) == []
    assert flags({"scripts/scan.py": OLD}, BEFORE.replacing({"scripts/scan.py": OLD + "def ("})) == []


@pytest.mark.parametrize(
    ("path", "mode", "content", "expected"),
    [
        ("a.PY", "file", b"", True),
        ("a", "file", b"#!/bin/sh", True),
        ("a.txt", "file", b"#!/bin/sh", True),
        ("a", "executable", b"\x7fELF", True),
        ("SKILL.md", "executable", b"# A", False),
        ("LICENSE", "file", b"MIT", False),
    ],
)
def test_is_script(path, mode, content, expected):
    assert is_script(Snapshot({path: mode}, lambda _: content), path) is expected
    assert not is_script(Snapshot.of({}), path)
