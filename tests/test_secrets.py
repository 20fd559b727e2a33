import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.secrets import places, redact, scan
from tests import secret_samples as samples
from tests.secret_samples import CERTAIN, DOUBTFUL


def assert_masked(around, secret):
    masked = around.format("[redacted]")
    assert redact(around.format(secret), {}) == masked
    assert redact(masked, {}) == masked


@pytest.mark.parametrize("token", CERTAIN + DOUBTFUL, ids=lambda token: token[:8])
def test_known_shapes(token):
    for around in ("{}", "got '{}' back", "\x1b[31m{}\x1b[0m", "a\\n{} b", "İ密钥是{}。", "TOKEN={}"):
        assert_masked(around, token)
        assert [secret.certain for secret in scan(around.format(token), {})] == [token in CERTAIN]


@pytest.mark.parametrize("around", samples.AROUND_A_PASSWORD)
def test_passwords(around):
    for password in samples.PASSWORDS:
        assert_masked(around, password)


@pytest.mark.parametrize("around", samples.AROUND_A_KEY)
def test_keys_of_no_known_shape(around):
    for key in samples.KEYS:
        assert_masked(around, key)


@pytest.mark.parametrize(("around", "secret"), samples.OTHERS)
def test_other_secrets(around, secret):
    assert_masked(around, secret)


@pytest.mark.parametrize("text", samples.HARMLESS)
def test_what_is_no_secret_stays(text):
    assert redact(text, {}) == text


@pytest.mark.parametrize(
    ("around", "alphabet", "length"),
    [
        ("ghp_{}", string.ascii_letters + string.digits, 36),
        ("AKIA{}", samples.UPPER, 16),
        ("api_key={}", samples.HEX, 32),
        ("api_key={}", string.ascii_lowercase + string.digits, 20),
        ("the token is {}", string.ascii_letters + string.digits + "-_", 40),
        ('password = "{}"', string.ascii_letters + string.digits + "!@#$%^&*", 14),
        ("PASSWORD={}", string.ascii_letters + string.digits, 10),
    ],
)
def test_chance_rarely_makes_a_secret_look_harmless(around, alphabet, length):
    draw = random.Random(2).choices
    secrets = ["".join(draw(alphabet, k=length)) for _ in range(1000)]
    assert len([secret for secret in secrets if secret in redact(around.format(secret), {})]) <= 5


def test_a_random_password_in_a_url_is_certain_only_with_a_real_host():
    urls = f"mysql://app:{samples.KEY}@db.acme.io mysql://app:{samples.KEY}@localhost"
    assert [secret.certain for secret in scan(urls, {})] == [True, False]


def test_values_of_secret_variables():
    environ = {"MY_TOKEN": "q7/Zp+x=1", "DB_PASS": "k3Jd8s", "APP_KEY_PROD": "line one is long enough\nb"}
    text = "q7/Zp+x=1 q7%2FZp%2Bx%3D1 k3Jd8s k3Jd8sL; line one is long enough"
    assert redact(text, environ) == "[redacted] [redacted] [redacted] k3Jd8sL; [redacted]"


@pytest.mark.parametrize("value", ["$wordfish", "[open sesame", '{"id": "made-up"}', "swordfish"])
def test_a_variable_that_looks_like_a_placeholder_is_none(value):
    assert redact(f"got {value}.", {"DB_PASSWORD": value}) == "got [redacted]."


def test_a_password_that_is_a_word_leaves_sentences_whole():
    text = "postgres is slow, and the orange button hangs: postgres"
    assert redact(text, {"POSTGRES_PASSWORD": "postgres", "DB_PASSWORD": "orange"}) == text


def test_values_of_other_variables_stay():
    environ = {
        "PWD": "/home/me/work",
        "SSH_AUTH_SOCK": "/run/agent",
        "SSH_KEY": "/home/me/.ssh/id",
        "GIT_AUTHOR_NAME": "Test Author",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "MAX_TOKENS": "200000",
        "USE_AUTH": "enabled",
        "KEYMAP": "dvorak",
        "JIRA_KEY": "PROJ-1234",
        "EMPTY_SECRET": "",
    }
    text = " ".join(environ.values())
    assert redact(text, environ) == text


def test_the_real_environment_is_the_default(monkeypatch):
    monkeypatch.setenv("DEPLOY_SECRET", "made-up-value")
    assert redact("it is made-up-value") == "it is [redacted]"


PIECES = [
    *CERTAIN[:3],
    *" =:\"'\n@İ密",
    "token",
    "password",
    "://a:",
    "made-up-value",
    "x1y2z3",
    "[redacted]",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_redact_masks_exactly_what_scan_finds(text):
    environ = {"A_TOKEN": "made-up-value", "B_TOKEN": "redacted"}
    found = list(scan(text, environ))
    ends = [0, *(end for secret in found for end in (secret.start, secret.end)), len(text)]
    assert ends == sorted(ends)
    kept = [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]
    assert redact(text, environ) == "[redacted]".join(kept)
    assert "made-up-value" not in "\n".join(kept)


def test_a_name_between_another_and_its_value_counts_too():
    text = f"The token that goes with password hunter2 is {samples.KEY}"
    assert redact(text, {}) == "The token that goes with password [redacted] is [redacted]"


@pytest.mark.parametrize("place", places._PLACES, ids=lambda place: place.cues[0])
def test_a_search_from_a_cue_has_a_bound(place):
    """Otherwise `curlcurlcurl...` takes quadratic time."""
    outline = re.sub(r"\\.|\[(?:\\.|[^\]\\])+\]", "x", place.lead)
    assert not re.search(r"\*|(?<![}?])\+|,\}", outline)
