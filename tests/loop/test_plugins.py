"""A skill that a host keeps among its plugins takes no rules. A copy of it does."""

import re
import shutil
import subprocess

import pytest

import skillsmith
from tests.harness import contents, refusal, rules, write
from tests.hooks.hosts import answer, use

TEXT = {"SKILL.md": "---\nname: notes\ndescription: Takes notes. Use when asked.\n---\n\nWrite it down.\n"}
PLACES = (".claude/plugins/cache/shop/kit/1.0", ".codex/plugins/cache/shop/kit/1.0", ".gemini/extensions/kit")


@pytest.mark.parametrize("place", PLACES)
def test_it_is_refused_by_any_name_and_the_hint_takes_a_copy(project, home, place):
    folder = home / place / "skills/notes"
    write(folder, TEXT)
    for name in ("kit:notes", "notes", str(folder)):
        assert rules(refusal(skillsmith.learn, project.library, name, "Be brief.")) == ["skill/in-plugin"]
        found = refusal(skillsmith.adopt, project.library, [name])
        assert rules(found) == ["skill/in-plugin"]
    assert rules(refusal(skillsmith.learn, project.library, "other:notes", "Be brief.")) == [
        "skill/not-found"
    ]
    assert [path.name for path in (home / place).rglob("*")] == ["skills", "notes", "SKILL.md"]

    copying, name = re.search(r"`(.+) && skillsmith adopt (\S+)`", found[0].hint).groups()
    subprocess.run(copying, shell=True, check=True, cwd=project.root)
    skillsmith.adopt(project.library, [name])
    skillsmith.learn(project.library, name, "Be brief.")
    assert "Be brief." in answer(project, use("claude", name))


def test_one_that_its_author_governs_takes_no_rules_either(project, home):
    project.adopt("notes", TEXT)
    folder = shutil.copytree(project.folder("notes"), home / PLACES[1] / "skills/notes")
    before = contents(home / PLACES[1])
    assert rules(refusal(skillsmith.learn, project.library, str(folder), "Be brief.")) == ["skill/in-plugin"]
    assert rules(refusal(skillsmith.revise, project.library, str(folder))) == ["skill/in-plugin"]
    assert not answer(
        project, use("codex", "notes") | {"tool_input": {"command": f"cat {folder}/SKILL.md"}}, host="codex"
    )
    assert contents(home / PLACES[1]) == before


def test_in_the_plugins_own_repository_its_long_name_works(project, home):
    write(home / PLACES[0] / "skills/notes", TEXT)
    write(project.root, {".claude-plugin/plugin.json": '{"name": "kit"}'})
    project.adopt("notes", TEXT)
    skillsmith.learn(project.library, "kit:notes", "Be brief.")
    assert "Be brief." in answer(project, use("claude", "kit:notes"))


def test_init_writes_nothing_into_a_plugin(home):
    plugin = home / PLACES[0]
    write(plugin / "skills/notes", TEXT)
    assert rules(refusal(skillsmith.init, skillsmith.Library(cwd=plugin))) == ["skill/in-plugin"]
    assert [path.name for path in plugin.iterdir()] == ["skills"]
