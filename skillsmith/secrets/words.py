"""The words that tell a sample or a sentence from a secret."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


SAMPLE = _listed("""
    your example sample dummy fake mock placeholder redacted masked hidden here todo tbd fixme replace
    insert change changeme changeit foo bar baz foobar xxx yyy abc xyz test testing demo
""")
"""One of these among a value's words makes it a sample, unless the rest is random."""

MARKS_A_SAMPLE = "|".join(
    spelling
    for word in sorted(_listed("example sample placeholder dummy redacted changeme your fake notreal"))
    for spelling in (word, word.upper(), word.title())
)
"""These are too long to be in a random value by chance."""

_STOCK = _listed("""
    password passwd pass pwd passphrase secret token key api auth credential cred access refresh bearer
    basic jwt oauth private public client server session cookie hash salt sign cert certificate tls ssl
    ssh id name user username login account admin administrator root guest master owner app application
    service db database dev development prod production stage local localhost default postgres postgresql
    mysql mariadb mongo mongodb redis rabbit rabbitmq minio minioadmin elastic grafana oracle sa neo
    docker vault keychain keyring env environment config setting variable var value val string str text
    number int integer bool boolean bytes object array list map char varchar true false none null nil
    undefined empty blank unset unknown yes no on off ok auto manual always never required optional
    missing invalid valid incorrect wrong bad good weak strong secure safe super very long short new old
    current same other another some any random plain plaintext raw temp temporary real actual top expired
    enabled disabled denied failed failure error success reset confirm forgot forgotten enter input prompt
    option argument parameter param arg field file path header query body form stdin type length policy
    manager a an the is are was be not must should can will may to of in for from with and or if it this
    that my our me please use set get see ask instead include omit inherit write read unchanged protected
    provided generated encrypted stored changed rotated removed accepted rejected mismatch needed ignored
    skipped supplied specified authentication authorization description unavailable available present
    absent hardcoded qwerty
    case sensitive
""")
"""What settings, code and messages about secrets are made of. A value of only these guards nothing."""

_PAIRS = """
    a:bcdfghiklmnprstuvwxyz b:aeilorstuy c:acehiklorstuy d:abdegilorsuvy e:abcdefgiklmnopqrstuvwxy
    f:aefilorstuy g:aeghilmnorsu h:aeilmnorstuy i:abcdefgklmnoprstuvxz j:aeiosu k:aeilnsu
    l:abcdefiklmopstuvy m:abeimopsuy n:acdefgiklmnopstuvy o:abcdefgiklmnoprstuvwxy p:adehiloprstuy q:lu
    r:abcdefgiklmnoprstuvy s:acehiklmnopqstuwy t:acefhilmoprstuwy u:abcdefgilmnoprst v:aeio w:aehilnors
    x:ceipt y:aeilmnopst z:aehio
"""
_USUAL = frozenset(row[0] + letter for row in _PAIRS.split() for letter in row[2:])
"""The half of all pairs of letters that English and pinyin commonly have."""


@lru_cache(maxsize=4096)
def is_stock(word: str) -> bool:
    """Whether the word is a stock word, or several run together as in `mysecretkey`."""
    if word in _STOCK or word.removesuffix("s") in _STOCK:
        return True
    heads = (word[:length] for length in range(2, min(len(word) - 2, 12)))
    return len(word) <= 40 and any(
        (head in _STOCK or head in SAMPLE)
        and (len(head) > 2 or head in ("my", "db"))
        and is_stock(word[len(head) :])
        for head in heads
    )


@lru_cache(maxsize=4096)
def could_be_a_word(piece: str) -> bool:
    word = piece.lower()
    if len(word) < 3 or not word.isalpha() or re.fullmatch(r"[^aeiouy]+|[a-f]{1,5}", word):
        return False
    return sum(a + b not in _USUAL for a, b in pairwise(word)) <= len(word) // 7
