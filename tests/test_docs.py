"""A tool that hunts documentation drift must have none."""

import dataclasses
import inspect
import re
import shlex
from pathlib import Path
from typing import get_type_hints

import pytest

import skillsmith
from skillsmith.cli.reference import leaves, reference
from skillsmith.formats import cases, markdown
from skillsmith.logs import answers
from skillsmith.logs.four_questions import QUESTIONS
from skillsmith.rules import answers as answer_rules
from skillsmith.settings import Settings
from tests.harness import SWEEPER, write

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("skills/*/SKILL.md")])
OPTIONS = {
    words: {name for p in command.params for name in p.opts} | {"--help"} for words, command in leaves()
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def page(name):
    return (ROOT / name).read_text()


def fences(text, language):
    return [
        token.content for token in markdown.blocks(text) if token.type == "fence" and token.info == language
    ]


def stale_commands(text):
    """Command lines that name a command or an option that doesn't exist."""
    spans = re.findall(r"`skill(?:smith)? ([^`]+)`", text)
    shell = "".join(fences(text, "sh") + fences(text, "bash"))
    lines = re.findall(r"(?:^|\$\(|&& )skill(?:smith)? (.+)", shell, re.M) + re.findall(
        r"^\s*\$ skill(?:smith)? (.+)", text, re.M
    )
    stale = []
    for line in spans + lines:
        own = re.sub(r"\"[^\"]*\"|'[^']*'", "", line).partition(" -- ")[0].partition(" #")[0]
        words = tuple(own.replace(")", " ").split())
        named = [name for name in OPTIONS if name[: len(words)] == words[: len(name)]]
        options = set(re.findall(r"(?<!\S)--?[a-z][\w-]*", own))
        if not words[0].startswith(("-", "…", "COMMAND")) and not any(
            options <= OPTIONS[name] for name in named
        ):
            stale.append(line)
    return stale


def test_the_command_reference_is_current():
    assert page("docs/commands.md") == reference(), "run `make docs`"


@each_page
def test_each_command_line_exists(page):
    assert stale_commands(page.read_text()) == []


def test_a_stale_command_line_is_noticed():
    text = "`skillsmith apply x --force`, `skillsmith ship`, `skillsmith run x -- --force`\n"
    text += "```sh\nskill list --all\n```\n"
    assert stale_commands(text) == ["apply x --force", "ship", "list --all"]


@each_page
def test_each_link_and_make_target_exists(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", text)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.+)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.M)
    assert set(re.findall(r"(?:`|^)make (\w+)(?=`| +#| [A-Z]+=|$)", text, re.M)) <= set(targets)


def test_the_readme_quick_start_runs(project):
    write(project.folder("sweeper"), SWEEPER)
    (block,) = (block for block in fences(page("README.md"), "sh") if block.startswith("skillsmith"))
    done = project.cli(*shlex.split(block, comments=True)[1:], "--yes")
    assert (done.returncode, project.show("sweeper").governed) == (0, True), done.stderr


def test_the_readme_shows_what_the_demo_prints(project):
    def plain(text):
        return re.sub(r"commit \w{7}", "", " ".join(text.split()))

    assert plain(fences(page("README.md"), "text")[0]) in plain(project.cli("demo").stdout)


def test_the_api_example_runs(project, monkeypatch):
    monkeypatch.chdir(project.root)
    exec(fences(page("docs/api.md"), "python")[0], {})
    assert project.git("log", "-1", "--format=%s") == "fix(notes): Keep notes local"


def test_the_api_table_names_real_parameters_and_fields():
    tables = page("docs/api.md") + page("docs/agents.md")
    rows = re.findall(r"^\| .* \| `(\w+)\(([^)]*)\)`.* \| ([^|;]*).* \|$", tables, re.M)
    assert {name for name, _, _ in rows} == {name for name in skillsmith.__all__ if name.islower()} - {
        "commit",
        "undo",
    }
    for name, parameters, fields in rows:
        function = getattr(skillsmith, name)
        assert set(re.findall(r"\w+", parameters)) <= set(inspect.signature(function).parameters)
        result = get_type_hints(function, {**function.__globals__, "Skill": object})["return"]
        assert set(re.findall(r"`(\w+)`", fields)) - {"apply"} <= {
            field.name for field in dataclasses.fields(result)
        }


def test_each_setting_is_documented():
    documented = re.findall(r"^\| `([a-z_]+)` \|", page("docs/settings.md"), re.M)
    assert documented == [setting.name for setting in dataclasses.fields(Settings)]


def test_the_documented_questions_answers_and_cases_are_real():
    assert all(f"| {name} | {text} |" in page("docs/loop.md") for name, text in QUESTIONS.items())
    assert answer_rules.check(answers.parse(fences(page("docs/loop.md"), "yaml")[0])) == []
    assert cases.parse(fences(page("docs/files.md"), "yaml")[0])[0].covers == ("O001",)


def test_each_command_that_the_source_suggests_exists():
    """A value that is filled in at run time is taken for a name."""
    stale = []
    for path in Path(skillsmith.__file__).parent.rglob("*.py"):
        text = re.sub(r"(?<=\w)(?:\{[^{}]*\})+", "", path.read_text())
        suggested = re.findall(r"`skillsmith [a-z][^`\n]*`", re.sub(r"\{+[^{}]*\}+", "NAME", text))
        stale += stale_commands("\n".join(suggested))
    assert stale == []
