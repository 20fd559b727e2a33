"""The engine is held against the real `git check-ignore`."""

import itertools
import os
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.patterns import PatternList, witness

quick = settings(max_examples=int(os.environ.get("EXAMPLES", 120)), derandomize=True, deadline=None)


@pytest.fixture(scope="module")
def ignored(tmp_path_factory):
    """Which of these files git ignores, given these lines."""
    folder = tmp_path_factory.mktemp("oracle")
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", "init", "-q", "--template="], cwd=folder, env=env, check=True)

    def ask(patterns, paths):
        (folder / ".gitignore").write_text("".join(f"{pattern}\n" for pattern in patterns), "utf-8")
        done = subprocess.run(
            ["git", "-c", "core.ignoreCase=false", "check-ignore", "--no-index", "-z", "--stdin"],
            input=b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths),
            cwd=folder,
            env=env,
            capture_output=True,
        )
        assert done.returncode in (0, 1), done.stderr
        return {os.fsdecode(path[2:]) for path in done.stdout.split(b"\0") if path}

    return ask


def paths_of(names, depth):
    return ["/".join(parts) for n in range(1, depth + 1) for parts in itertools.product(names, repeat=n)]


def lists_of(pieces, length):
    body = st.lists(st.sampled_from(pieces), min_size=1, max_size=length).map("".join)
    # Some gits read the stars of `a**/b` as if they began a name, against git's own manual.
    body = body.filter(lambda text: not ("/" in text and re.match(r"[^*?\[\\]*[^*?\[\\/]\*\*", text)))
    return st.lists(st.builds(str.__add__, st.sampled_from(["", "", "!"]), body), max_size=5)


plain_lists = lists_of(["a", "b", "a", ".", "/", "/", "*", "*", "**", "**/", "?", "[ab]", "[!a]"], 4)
awkward_lists = lists_of([*"ab/*?[]!^-\\ #:.é", "**", "[a-c]", "[[:alpha:]]", "[:digit:]", "\\ ", "\\/"], 6)
PLAIN_PATHS = paths_of(["a", "b", "c", "ab", "ba", "aa", ".a", "a.", "a.b"], 3)
AWKWARD_PATHS = paths_of([*"ab[]!^-\\ #:*1éA", "a ", " a", "ab", "#a", "!a", "a]", "aé", "..."], 2)


def assert_matches_like_git(ignored, patterns, paths):
    assert set(filter(PatternList(patterns).matches, paths)) == ignored(patterns, paths)


@quick
@given(plain_lists)
def test_matching(ignored, patterns):
    assert_matches_like_git(ignored, patterns, PLAIN_PATHS)


@quick
@given(awkward_lists)
def test_matching_awkward_syntax(ignored, patterns):
    assert_matches_like_git(ignored, patterns, AWKWARD_PATHS)


NAMED = "alnum alpha blank cntrl digit graph lower print punct space upper xdigit nonesuch"
BRACKETS = (
    r"[]] []a] [!]] [^a] [a-] [-a] [c-a] [a-c-e] [\]] [a-\c] [\a-c] [[:a] [[:] [[::]] [--0] [a []-a] [é]"
)


@pytest.mark.parametrize(
    "bracket", [*BRACKETS.split(), "[[:digit:]-a]", *(f"[[:{name}:]]" for name in NAMED.split())]
)
def test_each_byte_against_a_class(ignored, bracket):
    paths = [os.fsdecode(b"x" + bytes([byte])) for byte in range(1, 256) if byte != ord("/")]
    assert_matches_like_git(ignored, [f"x{bracket}"], paths)


def assert_search_agrees_with_git(ignored, inside, outside, paths):
    """A witness is one by git's account, and without one git finds none among all the short paths."""
    found = witness(inside, outside)
    paths = paths if found is None else [found]
    left = set(paths).intersection(*(ignored(one, paths) for one in inside))
    left = left.difference(*(ignored(one, paths) for one in outside))
    assert left == (set() if found is None else {found})
    assert found is None or not {"", ".", ".."} & set(found.split("/"))


@quick
@given(st.lists(plain_lists, min_size=1, max_size=2), st.lists(plain_lists, max_size=2))
def test_search(ignored, inside, outside):
    assert_search_agrees_with_git(ignored, inside, outside, PLAIN_PATHS)


@quick
@given(awkward_lists, awkward_lists)
def test_containment_with_awkward_syntax(ignored, first, second):
    assert_search_agrees_with_git(ignored, [first], [second], AWKWARD_PATHS)


@quick
@given(plain_lists, plain_lists, st.data())
def test_containment_between_a_list_and_its_revision(ignored, old, added, data):
    new = data.draw(st.permutations([*old[1:], *added[:2]]))
    assert_search_agrees_with_git(ignored, [old], [new], PLAIN_PATHS)
    assert_search_agrees_with_git(ignored, [new], [old], PLAIN_PATHS)
