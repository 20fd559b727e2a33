import skillsmith
from tests.harness import Project, edit, rules, write
from tests.reports.sample import skill_md


def test_reads_a_library_outside_git_and_writes_nothing(tmp_path):
    project = Project(tmp_path / "project", init=False)
    write(
        project.root / "skills", {"a/SKILL.md": b"caf\xe9", "b/SKILL.md": "text", "c/SKILL.md": skill_md("c")}
    )
    before = sorted(project.root.rglob("*"))

    result = skillsmith.check(project.library)
    assert [(f.path, f.rule) for f in result.findings] == [
        ("skills/a/SKILL.md", "file/encoding"),
        ("skills/b/SKILL.md", "spec/frontmatter"),
    ]
    assert (result.checked, result.ok, sorted(project.root.rglob("*"))) == (3, False, before)


def test_an_invalid_policy_is_reported_once(project):
    edit(project.adopt() / "SKILL.md", "protect:", "protct:")
    assert [f.rule for f in project.check()] == ["policy/invalid", "guard/trace"]


def test_a_folder_too_large_to_lint_is_still_held_to_its_guardrails(project, monkeypatch):
    folder = project.adopt()
    edit(folder / "SKILL.md", '"core.*"', '"*"')
    write(folder, {f"output/{number}.txt": "" for number in range(10)})
    monkeypatch.setattr("skillsmith.store.files.MAX_FILES", 10)

    assert rules(project.check()) == ["file/too-large", "guard/delete", "guard/trace"]


def test_an_unknown_setting_is_a_fault_of_the_library(project):
    project.adopt()
    write(project.root, {"skillsmith.yaml": "comit_ledger: true\n"})

    assert rules(skillsmith.check(project.library).findings) == ["settings/invalid"]
    assert "settings/invalid" in rules(skillsmith.audit(project.library).findings)
    assert rules(skillsmith.list_skills(project.library).findings) == ["settings/invalid"]


def test_a_downloaded_repository_still_has_its_own_scripts(tmp_path):
    skill_md = "---\nname: tool\ndescription: x\n---\n```sh\n./scripts/install.sh --tool codex\n```\n"
    write(tmp_path, {"download/plugins/a/tool/SKILL.md": skill_md})
    library = skillsmith.Library(cwd=tmp_path)
    assert rules(skillsmith.check(library, ["download"]).findings) == ["drift/missing-file"]
    write(tmp_path, {"download/scripts/install.sh": ""})
    assert skillsmith.check(library, ["download"]).findings == []


def test_a_linked_skill_md_cites_from_where_it_really_is(project):
    links = "[a](peer.md), [b](../team/lead.md), [c](../team/gone.md)"
    text = f"---\nname: helper\ndescription: x\n---\nSee {links}.\n"
    write(project.root, {"agents/own/helper.md": text, "agents/own/peer.md": "", "agents/team/lead.md": ""})
    project.folder("helper").mkdir(parents=True)
    (project.folder("helper") / "SKILL.md").symlink_to("../../agents/own/helper.md")
    assert [finding.subject for finding in project.check()] == ["../team/gone.md"]
