import shutil

import pytest

import skillsmith
from tests.harness import Project, contents, edit, refusal, rules, write
from tests.states import assert_sound, faults, follow, status

HEAD = "---\nname: charts\ndescription: Draw charts.\n---\n\n"
FIRST = "Load the table from disk.\n\nDraw one series per column in blue.\n\nSave the figure as a file.\n"
SECOND = FIRST.replace("Load the table", "Read the table") + "\nOpen it in a viewer.\n"
LESSON = "Always label the axes."


def release(body, **others):
    return {"SKILL.md": HEAD + body, **others}


def install(folder, files):
    """As installers do it: whatever was there goes."""
    folder.unlink() if folder.is_symlink() else shutil.rmtree(folder, ignore_errors=True)
    write(folder, files)
    return folder


def teach(project, old="in blue.\n", new=f"in blue.\n\n{LESSON}\n"):
    row = project.observe("charts", "false-negative", f"it should say {new.split()}", signal="red")
    edit(project.draft("charts") / "SKILL.md", old, new)
    project.apply("charts", closes=[row.id])


def update(project, files=None, **options):
    source = install(project.root.parent / "theirs", files) if files else None
    return skillsmith.update(project.library, "charts", source=source, **options)


def body(folder):
    return (folder / "SKILL.md").read_text().removeprefix(HEAD).partition("\n## Self-reflection")[0]


def taught(text):
    return text.replace("in blue.\n", f"in blue.\n\n{LESSON}\n")


def squashed(project):
    """A clone in which all of the project's history is one commit."""
    project.git("reset", "--quiet", project.git("commit-tree", "HEAD^{tree}", "-m", "Squash"))
    return project.clone(project.root.parent / "mate")


@pytest.fixture
def charts(project):
    folder = project.adopt("charts", release(FIRST))
    teach(project)
    return folder


def test_a_version_from_a_folder_waits_in_the_draft(project, charts):
    before = contents(charts)
    result = update(project, release(SECOND, **{"guide.md": "New."}))
    assert (result.ok, result.conflicts, rules(result.findings)) == (True, [], ["update/base"])
    assert "edits from before then look like the author's removals" in result.findings[0].message
    assert contents(charts) == before

    assert "Updated: merges the author's new version" in project.apply("charts").notes
    assert (body(charts), (charts / "guide.md").read_text()) == (taught(SECOND), "New.")
    assert_sound(project)
    again = update(project, release(SECOND, **{"guide.md": "New."}))
    assert (again.draft, again.findings) == (None, [])


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("operation", [skillsmith.update, skillsmith.restore])
def test_an_installer_replaces_the_folder_with_its_logs(project, charts, operation, committed):
    skillsmith.rule(project.library, "charts", "Use a grid.")
    before = contents(charts)
    install(charts, release(SECOND))
    if committed:
        project.commit_all()
    assert operation(project.library, "charts").ok
    assert contents(charts) == before
    project.apply("charts")
    assert body(charts) == taught(SECOND)
    assert_sound(project)

    install(charts, release(FIRST))
    assert body(operation(project.library, "charts").draft) == taught(FIRST)


def test_the_hints_lead_from_check_to_update_to_apply(project, charts):
    install(charts, release(SECOND))
    assert all("skillsmith update charts" in finding.hint for finding in faults(project))
    said = follow(project, faults(project)[0], "skillsmith update")
    assert "Next: skillsmith apply charts --planned -m TEXT" in said
    assert "apply charts --planned" in refusal(update, project)[0].hint
    assert rules(refusal(project.apply, "charts", closes=["O001"])) == ["update/planned"]
    project.apply("charts")
    assert_sound(project)


def test_a_copy_over_the_folder_does_not_make_our_files_the_authors(project, charts):
    write(project.draft("charts"), {"ours.md": "Ours."})
    project.apply("charts")
    write(charts, release(SECOND))
    update(project)
    project.apply("charts")
    assert (update(project, release(FIRST)).draft / "ours.md").exists()


def test_a_teammates_unsealed_edit_outlives_the_installer(project, charts):
    edit(charts / "SKILL.md", "as a file", "as a PNG file")
    project.commit_all()
    install(charts, release(SECOND))
    assert body(update(project).draft) == taught(SECOND).replace("as a file", "as a PNG file")


@pytest.mark.parametrize("in_a_clone", [False, True])
def test_an_installer_replaces_our_links(project, charts, in_a_clone):
    skillsmith.link(project.library, ["charts"])
    project.commit_all()
    project = project.clone(project.root.parent / "mate") if in_a_clone else project
    shared, claudes = (project.root / top / "skills/charts" for top in (".agents", ".claude"))
    install(shared, release(SECOND))
    claudes.unlink()
    claudes.symlink_to("../../.agents/skills/charts")
    assert any("skillsmith update" in finding.hint for finding in project.check())

    result = update(project)
    assert (sorted(result.links), status(project)) == ([shared, claudes], [])
    assert [contents(aside) for aside in result.set_aside] == [{"SKILL.md": (HEAD + SECOND).encode()}]
    project.apply("charts")
    assert body(claudes) == taught(SECOND)


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("operation", [skillsmith.update, skillsmith.restore])
def test_an_installer_puts_a_link_in_the_folders_place(project, operation, committed):
    shared, ours = (project.root / top / "skills/charts" for top in (".agents", ".claude"))
    write(ours, release(FIRST))
    skillsmith.adopt(project.library, ["charts"])
    teach(project)
    shutil.rmtree(ours)
    ours.symlink_to(f"../../{install(shared, release(SECOND)).relative_to(project.root)}")
    if committed:
        project.commit_all()
    assert any("skillsmith update" in (finding.hint or "") for finding in project.check())

    assert operation(project.library, "charts").ok
    project.apply("charts")
    assert (body(ours), shared.resolve()) == (taught(SECOND), ours)
    project.commit_all()
    assert_sound(project)


def test_a_conflict_names_the_observation_and_stops_apply_until_it_is_settled(project, charts):
    teach(project, "in blue", "in green")
    theirs = install(project.root.parent / "theirs", release(FIRST.replace("blue", "red")))
    done = project.cli("update", "charts", "--from", theirs, "--json")
    assert done.returncode == 1
    result = project.json("update", "charts", "--from", theirs)
    assert result["conflicts"] == [{"path": "SKILL.md", "kind": "text", "line": 8}]
    assert [f["subject"] for f in result["findings"] if f["rule"] == "update/lesson"] == ["O002"]
    assert "gate/debris" in rules(refusal(project.apply, "charts"))

    draft = project.draft("charts")
    assert str(draft) == result["draft"]
    write(draft, {"SKILL.md": (charts / "SKILL.md").read_text(), "guide.md": "Settled."})
    project.apply("charts")
    assert body(update(project, release(SECOND.replace("blue", "red"))).draft) == taught(SECOND).replace(
        "blue", "green"
    )


@pytest.mark.parametrize(("path", "lead"), [("logo.png", "\0"), ("tests/sample.txt", "")])
def test_a_conflict_in_any_file_stops_apply(project, path, lead):
    project.adopt("charts", release(FIRST, **{path: f"{lead}first"}))
    write(project.draft("charts"), {path: f"{lead}ours"})
    project.apply("charts")
    assert not update(project, release(FIRST, **{path: f"{lead}theirs"})).ok
    assert rules(refusal(project.apply, "charts")) == ["update/conflict"]


def test_the_base_is_found_after_a_squash_of_the_adoption(project, charts):
    teach(project, "as a file", "as a PNG file")
    result = update(squashed(project), release(SECOND))
    assert body(result.draft) == taught(SECOND).replace("as a file", "as a PNG file")
    assert [finding.severity for finding in result.findings] == ["note"]


def test_ten_updates_of_one_taught_line_and_a_squash(project, charts):
    teach(project, "in blue", "in green")
    for number in range(10):
        text = FIRST.replace("Draw one", f"Draw {number}") + f"\nThis is release {number}.\n"
        if number == 7:
            teach(project, "as a file", "as a PNG file")
            project = squashed(project)
        install(project.folder("charts"), release(text))
        result = update(project)
        assert result.conflicts == []
        assert [f.subject for f in result.findings if f.rule == "update/lesson"] == ["O002"]
        project.apply("charts", accept=[question.key for question in refusal(project.apply, "charts")])
    assert body(project.folder("charts")) == taught(text).replace("blue", "green").replace(
        "a file", "a PNG file"
    )
    assert_sound(project)


def test_an_edit_that_was_squashed_into_an_update_is_warned_of(project, charts):
    update(project, release(SECOND))
    project.apply("charts")
    edit(charts / "SKILL.md", "Read the", "Be quick.\n\nRead the")
    project.commit_all()
    mate = squashed(project)
    mate.apply("charts")
    result = update(mate, release(FIRST))
    assert body(result.draft) == taught(FIRST)
    assert [(f.rule, f.severity) for f in result.findings] == [("update/base", "warning")]


def test_amending_an_update_keeps_its_base(project, charts):
    update(project, release(SECOND))
    project.apply("charts")
    edit(project.draft("charts") / "SKILL.md", "as a file", "as a PNG file")
    skillsmith.commit(skillsmith.propose_amendment(project.library, "charts"))
    assert body(update(project, release(FIRST)).draft) == taught(FIRST).replace("a file", "a PNG file")


def test_edits_from_before_adoption_are_kept_with_the_version_that_was_installed(project):
    charts = project.adopt("charts", release(taught(FIRST)))
    install(charts, release(SECOND))
    assert body(update(project).draft) == SECOND
    result = update(project, base=install(project.root.parent / "first", release(FIRST)))
    assert (body(result.draft), result.findings) == (taught(SECOND), [])


def test_the_authors_release_notes_join_our_changelog(project, charts):
    update(project, release(SECOND, **{"CHANGELOG.md": "# Changelog\n\n## 2.0\n\n- A viewer.\n"}))
    project.apply("charts")
    assert "- A viewer." in (charts / "CHANGELOG.md").read_text()
    assert_sound(project)


def test_an_author_who_governs_the_skill_too(project):
    author = Project(project.root.parent / "author")
    theirs = author.adopt("charts", release(FIRST.replace("from disk", "first")))
    edit(theirs / "SKILL.md", "table first", "table from disk")
    author.apply("charts")
    charts = install(project.folder("charts"), contents(theirs))
    skillsmith.adopt(project.library, ["charts"])
    teach(project)
    ours = contents(charts)
    edit(theirs / "SKILL.md", FIRST, SECOND.replace("disk", "the local disk"))
    author.apply("charts")

    install(charts, contents(theirs))
    assert update(project).findings == []
    assert contents(charts) == ours
    project.apply("charts")
    assert body(charts) == taught(SECOND).replace("disk", "the local disk")
    assert_sound(project)


def test_an_author_whose_skill_has_a_section_of_its_own(project):
    section = "\n## Self-reflection\n\nKeep notes in LEARNINGS.md.\n"
    charts = project.adopt("charts", release(FIRST + section))
    install(charts, release(FIRST + section))
    assert update(project).draft is None
    assert_sound(project)
    teach(project)
    install(charts, release(SECOND + section.replace("notes", "short notes")))
    text = (update(project).draft / "SKILL.md").read_text()
    assert text == HEAD + taught(SECOND) + section.replace("notes", "short notes")


def test_a_file_of_the_authors_that_git_would_not_take_is_named(project, charts):
    result = update(project, release(SECOND, **{".env": "MODE=fast\n"}))
    assert not (result.draft / ".env").exists()
    assert any(".env" in f"{f.path} {f.message}" for f in result.findings if f.rule == "git/left-out")


def test_a_deleted_folder_comes_back_with_the_update(project, charts):
    before = contents(charts)
    shutil.rmtree(charts)
    assert rules(refusal(update, project)) == ["update/no-source"]
    assert body(update(project, release(SECOND)).draft) == taught(SECOND)
    assert contents(charts) == before


def test_a_checkout_of_the_authors_repository_will_do(project, charts):
    files = {f"skills/{name}/SKILL.md": HEAD + SECOND for name in ("charts", "maps")}
    assert body(update(project, files).draft) == taught(SECOND)


def test_what_is_no_version_of_the_authors_is_refused(project, charts):
    def refused(source):
        return rules(refusal(skillsmith.update, project.library, "charts", source=source))

    assert refused("nowhere") == ["skill/not-found"]
    assert refused(charts) == ["usage/options"]
    assert refused(None) == ["update/no-source"]
    edit(charts / "SKILL.md", "blue", "red")
    assert refused(None) == ["update/no-source"]
    assert "red" in body(charts)
