import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.hosts.shell import skills_read


@pytest.mark.parametrize(
    "line, folders",
    [
        ("cat skills/a/SKILL.md", ["skills/a"]),
        ("sed -n '1,200p' '/my skills/a/SKILL.md' 2>/dev/null | head", ["/my skills/a"]),
        ("cd skills/a && nl -ba SKILL.md", ["skills/a/"]),
        ("pwd\nLC_ALL=C /bin/cat a/SKILL.md \\\n b/skill.md", ["a", "b"]),
        ("bash -lc 'cat a/SKILL.md'", ["a"]),
        ("cat a/SKILL.md; echo it's", ["a"]),
        ("skillsmith check a/SKILL.md", []),
        ("skillsmith observe a 'cat a/SKILL.md; it is wrong' --evidence a/SKILL.md", []),
        ("skillsmith reflect a --answers - <<'EOF'\ncat a/SKILL.md\nEOF", []),
        ("git diff a/SKILL.md && wc -l a/SKILL.md", []),
        ("sed -i s/a/b/ a/SKILL.md", []),
        ("cat new.md > a/SKILL.md", []),
        ("cat a/SKILL.md.bak # a/SKILL.md", []),
        ("ls # what's here\ncat a/SKILL.md # read it\necho done > log", ["a"]),
        ('cat c#/SKILL.md \'a #1/SKILL.md\' "b\\" #2/SKILL.md"', ["c#", "a #1", 'b" #2']),
    ],
)
def test_only_printing_the_file_is_loading_the_skill(line, folders):
    assert skills_read(line) == folders


def test_the_home_folder_is_expanded(home):
    assert skills_read("cat ~/a/SKILL.md $HOME/b/SKILL.md") == [f"{home}/a", f"{home}/b"]


@given(st.lists(st.sampled_from(["cat", "cd", "sh", "-c", "a/SKILL.md", "<<", *" '\"\\;|>(#\n"])))
def test_any_line_can_be_read(pieces):
    line = " ".join(pieces)
    assert len(skills_read(line)) <= line.count("SKILL.md")
