import pytest

from skillsmith.rules.scripts import deletions


@pytest.mark.parametrize(
    "source",
    [
        "rm -f x",
        "  /bin/rm x",
        "[ -f x ] && rm x",
        "if true; then rm x; fi",
        "find . -name x -exec rm {} +",
        "find . -name x -delete",
        "ls | xargs -r -n 1 rm -f",
        "--all) rm -r x;;",
        "LC_ALL=C rm x",
        'run(["rm", "-r", x])',
        'echo "${#names}"; rm x',
        "os.remove(x)  # the input",
        "from os import listdir, remove\nremove(x)",
        "from shutil import (\n    rmtree as drop,\n)\ndrop(x)",
        "import os as system\nsystem.remove(x)",
        "zap = os.remove\nzap(x)",
        "import { rm, stat } from 'node:fs/promises'\nawait rm(x)",
        "rsync -a --delete a/ b/",
        "work = mkdtemp()\nrmtree(workspace)",
        'tmp=$(mktemp)\nrm "$tmp" "$1"',
    ],
)
def test_a_deletion_counts(source):
    assert deletions.count(source) == 1


@pytest.mark.parametrize(
    "source",
    [
        "# rm -rf x",
        "go()  // then unlink(x)",
        'help="does no rm at all"',
        "docker run --rm image",
        "names.remove(x)",
        "fd, path = tempfile.mkstemp()\nos.unlink(path)",
        "with NamedTemporaryFile(delete=False) as f:\n    pass\nos.remove(f.name)",
        'work="$(mktemp -d)"\ntrap \'rm -rf "${work}"\' EXIT',
    ],
)
def test_talk_and_temporary_files_do_not_count(source):
    assert deletions.count(source) == 0
