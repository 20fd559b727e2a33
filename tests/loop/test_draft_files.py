import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.loop import draft_files
from skillsmith.loop.draft_files.placeholders import PLACEHOLDER, masked
from skillsmith.secrets import MASK, redact
from tests.harness import contents, refusal, rules, write
from tests.secret_samples import PEM

TOKEN = "ghp_" + "a1B2" * 9
SETTINGS = f'# Logs show [redacted].\npassword = "hunter2000"\nurl = "https://me:s3cr3t@host"\n{TOKEN}\n'


class Files:
    """The draft of the skill `notes`."""

    def __init__(self, project):
        project.prose()
        self.library, self.folder = project.library, project.draft("notes")

    def __getattr__(self, operation):
        return lambda *args, **options: getattr(draft_files, operation)(
            self.library, "notes", *args, **options
        )


@pytest.fixture
def draft(project):
    return Files(project)


@pytest.mark.parametrize("form", ["{}/", "{}/.", "./{}"])
def test_each_spelling_of_a_path_means_the_same_file(draft, form):
    write(draft.folder, {"guide.md": "one", ".env": "A=1"})
    draft.edit(form.format("guide.md"), "one", "two")
    assert draft.read(form.format("guide.md")).text == "two"
    assert rules(refusal(draft.read, form.format(".env"))) == ["draft/path"]


def test_list_write_edit_read_and_remove(project, draft):
    live = contents(project.folder("notes"))
    draft.write("scripts/deep/go.sh", "one\ntwo\nthree\n", executable=True)
    draft.edit("./scripts/deep/go.sh", "two", "二")
    assert draft.listing().files[1] == draft_files.DraftFile("scripts/deep/go.sh", "executable", 14)
    part = draft.read("scripts/deep/go.sh", first=2, last=2)
    assert (part.text, part.lines) == ("二\n", 3)
    draft.remove("scripts/deep/go.sh")
    assert os.listdir(draft.folder) == ["SKILL.md"]
    assert contents(project.folder("notes")) == live


def test_without_a_draft_nothing_is_made(project):
    project.prose()
    (finding,) = refusal(draft_files.write, project.library, "notes", "a.md", "text")
    assert (finding.rule, finding.hint) == ("draft/none", "open one with `skillsmith revise notes`")
    assert project.show("notes").draft is None


def test_no_path_leads_out(draft, tmp_path):
    outside = tmp_path / "outside"
    write(outside, {"file.md": "private"})
    (draft.folder / "folder").symlink_to(outside)
    (draft.folder / "link.md").symlink_to(outside / "file.md")
    up = os.path.relpath(outside / "file.md", draft.folder)
    for path in (up, f"a/../{up}", str(outside / "file.md"), "folder/file.md", "", ".", "a\0", ".git/config"):
        assert rules(refusal(draft.remove, path)) == ["draft/path"]
    for path in (up, str(outside / "file.md"), "folder/file.md", "folder/new/a.md", "link.md", "a/" * 41):
        assert rules(refusal(draft.read, path)) == ["draft/path"]
        assert rules(refusal(draft.write, path, "text")) == ["draft/path"]
        assert rules(refusal(draft.edit, path, "private", "text")) == ["draft/path"]
    draft.remove("link.md")
    draft.remove("folder")
    assert contents(outside) == {"file.md": b"private"}


def test_a_hard_link_is_replaced_not_written_through(draft, tmp_path):
    write(tmp_path, {"file.md": "private"})
    os.link(tmp_path / "file.md", draft.folder / "hard.md")
    draft.write("hard.md", "text")
    assert (tmp_path / "file.md").read_text() == "private"


@pytest.mark.parametrize("log", ["LEARNINGS.md", "./LEARNINGS.archive.md", "CHANGELOG.md/", "CHANGELOG.md/a"])
def test_a_draft_takes_no_logs(draft, log):
    assert rules(refusal(draft.write, log, "text")) == ["guard/history"]


def test_what_is_no_text_or_is_secret_is_not_read(draft):
    big = "x" * (draft_files.MAX_BYTES + 1)
    write(draft.folder, {"a.png": b"\x89PNG\0", "latin.md": b"caf\xe9", ".env": "A=b", "big.md": big})
    for path, rule in [
        ("a.png", "file/encoding"),
        ("latin.md", "file/encoding"),
        (".env", "draft/path"),
        ("big.md", "file/too-large"),
        ("absent.md", "draft/no-file"),
    ]:
        assert rules(refusal(draft.read, path)) == [rule]
    assert rules(refusal(draft.write, "a.png", "text")) == ["file/encoding"]
    assert rules(refusal(draft.write, "more.md", big)) == ["file/too-large"]


def test_a_path_may_start_with_the_drafts_own(draft):
    draft.write(f"{draft.folder}/a.md", "text")
    assert draft.read(f"{draft.folder}/a.md").text == (draft.folder / "a.md").read_text() == "text"
    assert rules(refusal(draft.write, f"{draft.folder}/../a.md", "text")) == ["draft/path"]
    assert rules(refusal(draft.write, f"{draft.folder}//etc/a.md", "text")) == ["draft/path"]
    assert rules(refusal(draft.write, f"{draft.folder}/LEARNINGS.md", "text")) == ["guard/history"]


def test_a_folder_is_no_file(draft):
    draft.write("scripts/a.py", "")
    assert rules(refusal(draft.write, "scripts", "text")) == ["draft/path"]
    assert rules(refusal(draft.remove, "scripts")) == ["draft/path"]
    assert rules(refusal(draft.write, "scripts/a.py/b", "text")) == ["draft/path"]


def test_an_edit_needs_exactly_one_match(draft):
    draft.write("a.md", "one one")
    assert [refusal(draft.edit, "a.md", old, "x")[0].message[-8:] for old in ("one", "two")] == [
        "2 places",
        "0 places",
    ]


def test_line_ends_and_a_bom_are_kept(draft):
    write(draft.folder, {"a.md": b"\xef\xbb\xbfone\r\ntwo\r\n"})
    draft.edit("a.md", "one\ntwo", "one\n2")
    draft.write("a.md", draft.read("a.md").text.replace("\r", "") + "three\n")
    assert (draft.folder / "a.md").read_bytes() == b"\xef\xbb\xbfone\r\n2\r\nthree\r\n"


def test_secrets_are_hidden_and_survive_being_written_back(draft):
    write(draft.folder, {"settings.py": SETTINGS})
    text = draft.read("settings.py").text
    assert PLACEHOLDER.sub(MASK, text) == redact(SETTINGS)
    draft.write("settings.py", "".join(reversed(text.splitlines(keepends=True))))
    draft.edit("settings.py", "@host", "@server")
    expected = "".join(reversed(SETTINGS.splitlines(keepends=True))).replace("@host", "@server")
    assert (draft.folder / "settings.py").read_text() == expected
    draft.write("moved.py", text)
    assert (draft.folder / "moved.py").read_text() == SETTINGS


def test_a_secret_is_never_swapped_for_a_mask_nor_laid_bare(draft):
    write(draft.folder, {"settings.py": SETTINGS})
    text = draft.read("settings.py").text
    password = PLACEHOLDER.search(text)[0]
    for wrong in (redact(SETTINGS), text.replace(password, "[redacted-0123456789ab]"), f"It is {password}\n"):
        assert rules(refusal(draft.write, "settings.py", wrong)) == ["draft/redacted"]
    assert rules(refusal(draft.edit, "settings.py", "password =", "word =")) == ["draft/redacted"]
    assert rules(refusal(draft.edit, "settings.py", password[:-3], "x")) == ["draft/redacted"]
    assert rules(refusal(draft.edit, "settings.py", "hunter", "x")) == ["draft/no-match"]
    assert (draft.folder / "settings.py").read_text() == SETTINGS


PIECES = [TOKEN, PEM, MASK, "password=", "hunter2000", '"', " ", "\n", "https://me:", "@host", "密码：", "x"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_masking_hides_what_redaction_does_and_can_be_undone(text):
    shown, hidden = masked(text)
    assert PLACEHOLDER.sub(MASK, shown) == redact(text)
    assert PLACEHOLDER.sub(lambda match: hidden[match[0]], shown) == text
    assert redact(shown) == shown
