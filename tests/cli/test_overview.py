"""What `audit`, `adopt`, `list` and `show` print."""

import re
import shlex

import skillsmith
from tests.harness import write
from tests.reports.sample import skill_md


def commands(text):
    return [shlex.split(command) for command in re.findall(r"`skillsmith ([^`]*)`", text)]


def test_a_large_library_fits_one_screen_and_starts_with_the_red(project):
    files = {f"skills/s{n:03}/SKILL.md": skill_md(f"s{n:03}" if n % 9 else f"other{n}") for n in range(120)}
    write(project.root, files)
    skillsmith.adopt(project.library)
    project.observe("s077", "data-loss", "it took core.md")

    done = project.cli("audit")
    lines = done.stdout.splitlines()
    assert done.returncode == 1
    assert re.fullmatch(r"120 skills on \S+: 1 due, 0 overdue, 14 errors", lines[0])
    assert "it took core.md" in lines[1]
    assert lines[3:] == [
        "error: 14 spec/name in s000, s009, s018, s027 and 10 more",
        "  hint: `skillsmith check` lists each, with its remedy",
        "note: 120 ledger/unreflected in s000, s001, s002, s003 and 116 more",
        "  hint: `skillsmith reflect s000`",
        "Do first: `skillsmith revise s077`, then `skillsmith apply s077 --for O001 -m TEXT`",
    ]


def test_a_red_past_its_date_is_shown_once(project):
    project.prose()
    project.observe("notes", "crash")
    shown = project.cli("audit", "--as-of", "2999-01-01").stdout
    assert ("1 due, 0 overdue" in shown, shown.count("O001 ("), "ledger/overdue" in shown) == (True, 1, False)


def test_quiet_speaks_once_for_each_new_call(project):
    project.prose()

    def quiet():
        done = project.cli("audit", "--quiet")
        return done.returncode, re.findall(r"\[(\S+)\]$", done.stdout, re.M), done.stderr

    assert quiet() == (0, [], "")
    project.observe("notes", "crash")
    assert quiet() == (1, ["ledger/due"], "")
    assert quiet() == (0, [], "")
    assert [f["new"] for f in project.json("audit")["findings"]] == [False, False]


def test_hints_work_for_a_library_that_was_named(project):
    write(project.root, {f"my tools/{name}/SKILL.md": skill_md(name) for name in "abcd"})
    step = commands(project.cli("audit", "--skills", "my tools").stdout)[-1]
    adopted = project.cli(*step).stdout

    assert "Adopted a, b, c, d" in adopted
    assert adopted.endswith("Next: skillsmith audit --skills 'my tools'\n")


def test_list_tells_namesakes_apart_and_folds_dangling_links(project):
    write(project.root, {f"skills/{team}/pdf/SKILL.md": skill_md("pdf") for team in "ab"})
    for number in range(30):
        (project.root / f"skills/link{number}").symlink_to("nowhere")

    done = project.cli("list")
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["SKILL", "skills/a/pdf", "skills/b/pdf"]
    assert (done.returncode, len(done.stderr.splitlines())) == (0, 2)
    assert project.cli("show", "skills/a/pdf").stdout.endswith("Next: skillsmith adopt ./skills/a/pdf\n")


def test_faults_with_one_remedy_share_its_hint(project):
    folder = project.prose()
    project.prose("other")
    for log in ("LEARNINGS.md", "CHANGELOG.md"):
        (folder / log).unlink()
    write(folder, {"SKILL.md": skill_md("notes")})
    for command in ("audit", "check"):
        shown = project.cli(command).stdout
        assert shown.count(": error: ") > 2
        assert shown.count("hint: an installer has replaced the skill") == 1


def test_list_gives_no_last_run_for_a_skill_that_was_only_made(project):
    project.prose()
    assert project.cli("list").stdout.splitlines()[1].split() == ["notes", "0.1.0", "ok"]


def test_revise_does_not_guess_which_correction_is_folded_in(project):
    project.prose()
    for rule, named in (("Target develop.", "O001"), ("Write in English.", "ID")):
        skillsmith.learn(project.library, "notes", rule)
        assert f"apply notes --for {named} -m TEXT" in project.cli("revise", "notes").stderr
