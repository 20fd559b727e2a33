import skillsmith
from tests.harness import edit, refusal, rules, write

# Git calls this when we write our own index, which is after we have looked at HEAD and before we commit.
COMMITS_MEANWHILE = """\
#!/bin/sh
rm "$0"
unset GIT_INDEX_FILE GIT_REFLOG_ACTION
git add mine.txt && git commit --quiet --message "My work"
"""


def test_a_commit_made_at_the_same_moment_is_not_taken_back(project):
    project.prose()
    edit(project.draft("notes") / "SKILL.md", "step by step", "briefly")
    proposal = skillsmith.propose(project.library, "notes", "Be brief", planned=True)
    write(project.root, {"mine.txt": "x", ".git/hooks/post-index-change": COMMITS_MEANWHILE})
    (project.root / ".git/hooks/post-index-change").chmod(0o755)
    assert rules(refusal(skillsmith.commit, proposal)) == ["git/busy"]
    assert (project.git("log", "-1", "--format=%s"), project.git("status", "--short")) == ("My work", "")
    assert project.apply("notes").version == "0.1.1"
    assert project.git("show", "HEAD:mine.txt") == "x"
