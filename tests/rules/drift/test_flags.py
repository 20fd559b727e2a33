import pytest

PLAIN = """\
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("path")
parser.add_argument("-o", "--output")
parser.add_mutually_exclusive_group().add_argument("--verbose", "-v")
parser.add_argument("--color", action=argparse.BooleanOptionalAction)
parser.parse_args()
subprocess.run(["git", "--all"])
"""
SUBCOMMANDS = """\
def common(p):
    p.add_argument("--json")

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--config")
    sub = parser.add_subparsers()
    p = sub.add_parser("list", aliases=["ls"])
    p.add_argument("--long")
    common(p)
    p = sub.add_parser("clean")
    p.add_argument_group("danger").add_argument("--force")
    db = sub.add_parser("db")
    db.add_argument("--url")
    db.add_subparsers().add_parser("dump").add_argument("--gzip")
    parser.parse_args()
"""
CLICK = """\
import click

@click.group()
@click.version_option()
def cli(): ...

@cli.command("clean")
@click.option("--force/--no-force", "-f", "forced")
def remove(forced): ...

@cli.command()
@click.option("--long")
def list_all(long): ...
"""
TYPER = """\
import typer
app = typer.Typer()

@app.command()
def clean(
    path: Path,
    dry_run: bool = False,
    days: int = typer.Option(30, "--older-than", "-d"),
    level: Annotated[int, typer.Option("--depth")] = 1,
    name: Annotated[str, typer.Argument()] = "",
): ...
"""
SHELL = """\
#!/bin/bash
main() {
  if [ "$1" = "--version" ]; then exit; fi
  while [ $# -gt 0 ]; do
    case "$1" in
      -f | --force) force=1 ;;
      --out=*) out=${1#*=} ;;
      # --old) old=1 ;;
      *) echo "unknown: $1"; exit 2 ;;
    esac
    shift
  done
}
main "$@"
"""


GETOPTS = """#!/bin/sh
while getopts ":d:vq" flag; do
  case $flag in
    d) days=$OPTARG ;;
    v) verbose=1 ;;
  esac
done
"""
POSITIONALS = """#!/bin/bash
for word in "$@"; do
  case "$word" in
    --force) force=1 ;;
    -*) echo "unknown: $word"
        exit 2 ;;
    *) paths+=("$word") ;;
  esac
done
"""
SUBCLASS = """
class Quiet(argparse.ArgumentParser):
    def error(self, message): raise SystemExit(2)
parser = Quiet()
parser.add_argument("--days")
parser.parse_args()
"""


@pytest.fixture
def unknown(check):
    def unknown(source, arguments):
        path = "scripts/scan.sh" if source.startswith("#!") else "scripts/scan.py"
        findings = check(f"```bash\n./{path} {arguments}\n```", {path: source})
        assert all(finding.rule == "drift/unknown-flag" for finding in findings)
        return sorted(finding.subject for finding in findings)

    return unknown


@pytest.mark.parametrize(
    ("source", "arguments", "flags"),
    [
        (PLAIN, "a -o b --output=c -vv --no-color --help", []),
        (PLAIN, "--verb", []),
        (PLAIN, "--fast=1 -x [--slow | --output F]", ["--fast", "--slow", "-x"]),
        (PLAIN, "--all", ["--all"]),
        (PLAIN, '"two\nlines" <path> \\\n  --fast', ["--fast"]),
        (PLAIN, '-o "a --fast" -5 $(ls --all) # --slow', []),
        (PLAIN, "a | jq --raw-output", []),
        (PLAIN, "a && rm --force a", []),
        (PLAIN, "a -- --fast", []),
        (PLAIN, "a\nls --all", []),
        (PLAIN.replace("Parser()", "Parser(allow_abbrev=False)"), "--verb", ["--verb"]),
        (SUBCOMMANDS, "--config c ls --long --json", []),
        (SUBCOMMANDS, "list --force", ["--force"]),
        (SUBCOMMANDS, "clean --force --long", ["--long"]),
        (SUBCOMMANDS, "<command> --force --fast", ["--fast"]),
        (SUBCOMMANDS, "db --url u dump --gzip --long", ["--long"]),
        (SUBCOMMANDS, "db <action> --gzip", []),
        (CLICK, "--version clean -f --no-force --long --forced", ["--forced", "--long"]),
        (CLICK, "list-all --long --lon", ["--lon"]),
        (TYPER, "a --dry-run --no-dry-run --older-than 1 -d 1 --depth 2", []),
        (TYPER, "--days 1 --level 2 --name n --path p", ["--days", "--level", "--name", "--path"]),
        (SHELL, "-f --force --out=a --version --old", ["--old"]),
        (GETOPTS, "-vq -d 3 -q -x --days 3", ["--days", "-x"]),
        (POSITIONALS, "a --force --fast", ["--fast"]),
        (SUBCLASS, "--days 3 --fast", ["--fast"]),
        (PLAIN, "[--options]", []),
        (PLAIN, "--fast  # fails: no such option", []),
        (PLAIN, "`\n  --fast", ["--fast"]),
        ("FRAMEWORKS = ['unittest']", "--fast", ["--fast"]),
    ],
)
def test_a_command_is_held_to_its_parser(unknown, source, arguments, flags):
    assert unknown(source, arguments) == flags


UNREADABLE = {
    "known arguments": PLAIN.replace("parse_args", "parse_known_args"),
    "a dispatcher": PLAIN + "parser.add_argument('rest', nargs=argparse.REMAINDER)",
    "names built in a loop": PLAIN + "for name in NAMES:\n    parser.add_argument(f'--{name}')",
    "names from a table": PLAIN + "for name in NAMES:\n    parser.add_argument(name)",
    "options added elsewhere": PLAIN + "shared.add_options(parser)",
    "a parent from elsewhere": PLAIN.replace("Parser()", "Parser(parents=[shared.base])"),
    "a parser from elsewhere": PLAIN.replace("argparse.ArgumentParser", "shared.make"),
    "a flag taken out first": PLAIN + "if FAST in sys.argv: pass",
    "by hand": "import sys\nprint(sys.argv)",
    "a wrapper": "from tool import main\nmain()",
    "broken syntax": PLAIN + "print(",
    "a null byte": PLAIN + "\0",
    "click's shared options": CLICK.replace("@click.version_option()", "@shared_options"),
    "click's imported command": CLICK + "cli.add_command(other.sync)",
    "click's extra arguments": CLICK.replace(
        "group()", "group(context_settings={'ignore_unknown_options': 1})"
    ),
    "typer's alias": TYPER.replace("dry_run: bool", "dry_run: DryRun"),
    "a shell that forwards": SHELL + 'exec tool "$@"',
    "a shell that collects": SHELL.replace('echo "unknown: $1"; exit 2', 'rest+=("$1")'),
    "a shell that sources": SHELL + "source lib.sh",
    "a shell glob": SHELL.replace("--out=*", "--f*"),
    "a subclass that parses": SUBCLASS.replace("def error", "def parse_args"),
    "a test runner": "import unittest\nunittest.main()",
    "getopts with letters from a variable": GETOPTS.replace(":d:vq", "$LETTERS"),
    "a shell that collects flags too": POSITIONALS.replace("exit 2", "true"),
    "a shell with no case": "#!/bin/sh\necho $1",
}


@pytest.mark.parametrize("source", UNREADABLE.values(), ids=UNREADABLE)
def test_silent_where_the_parser_cannot_be_read(unknown, source):
    assert unknown(source, "--fast") == []


def test_a_parser_in_a_string_is_not_the_scripts(unknown):
    source = f'TEMPLATE = """\n{SUBCOMMANDS}\ndef other():\n    pass\n"""\nprint(sys.argv)'
    assert unknown(source, "--fast") == []


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("Run `python3 {baseDir}/scripts/scan.py --fast`, then `git push --force`.", "error"),
        ("Run `scan.py --fast`.", "error"),
        ("Run python scripts/scan.py --fast and then git push --force.", "error"),
        ("```\npython -m scripts.scan --fast\n```", "error"),
        ("```groovy\nsh 'python scripts/scan.py --fast'\nsh 'ls --all'\n```", "error"),
        ('```yaml skill-policy\nrun: "python3 $SKILL_DIR/scripts/scan.py --fast"\n```', "error"),
        ("Run `scripts/scan.py` with `--fast`.", "warning"),
        ("## scan.py\n\n- `-o`, `--output`: a file\n- `--fast`: skip hashing", "warning"),
    ],
)
def test_where_a_flag_may_be_written(check, text, severity):
    [finding] = check(text, {"scripts/scan.py": PLAIN})
    assert (finding.subject, finding.severity) == ("--fast", severity)
    assert finding.message == "scripts/scan.py has no option --fast"


@pytest.mark.parametrize(
    "text",
    [
        "`ruff check scripts/scan.py --fix`",
        "```bash\npytest \\\n  scripts/scan.py --lf\n```",
        "```bash\n# Wrong:\npython scripts/scan.py --fast\n```",
        "Do not run `scan.py --fast`.",
        "`python $PDF_SKILL_DIR/scripts/scan.py --fast`",
        "`python main.py --fast`",
        "## scan.py\n\nIt calls git with:\n\n- `--all`: every branch\n- `--tags`: tags too",
        "## scan.py\n\n- `--output`: a file\n\n## git\n\n- `--verbose`: more\n- `--all`: every branch",
    ],
)
def test_not_a_flag_of_the_script(check, text):
    assert check(text, {"scripts/scan.py": PLAIN, "scripts/main.py": PLAIN}) == []


def test_a_script_is_followed_through_a_variable(check):
    text = '```sh\nSCAN="$SKILL_DIR/scripts/scan.py"\npython "$SCAN" --fast\n```\n'
    files = {"scripts/scan.py": PLAIN}
    assert [(found.subject, found.line) for found in check(text, files)] == [("--fast", 3)]
    assert check(text + "`SCAN=other.py`", files) == []


def test_a_list_of_another_programs_options(check):
    text = "`python scripts/scan.py`\n\nThen run `rsync` with:\n\n- `--archive`: all\n- `--output`: where"
    assert check(text, {"scripts/scan.py": PLAIN}) == []


def test_a_script_that_reads_no_arguments(check):
    [finding] = check("`python scripts/scan.py --fast`", {"scripts/scan.py": "import json\nprint(1)"})
    assert (finding.subject, finding.severity) == ("--fast", "warning")


def test_the_line_and_the_hint(check):
    text = "```\npython scripts/scan.py list \\\n  --force \\\n  --lung\n```"
    assert [(f.line, f.message, f.hint) for f in check(text, {"scripts/scan.py": SUBCOMMANDS})] == [
        (
            3,
            "scripts/scan.py list has no option --force",
            "it belongs to `clean`: correct the text, or add the option here too",
        ),
        (4, "scripts/scan.py has no option --lung", "did you mean --long?"),
    ]
