"""The words of a sentence, in English and Chinese, with its formatting gone."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import chain, filterfalse

from skillsmith.rules.text.shortcuts import ByWord

HAN = "\u3400-\u9fff"

_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()\s]*)[^()]*\)")
_EMPHASIS = re.compile(
    r"(?=[`*_])(?:(`[^`]*`)|(?<![\w/.*])[*_]{1,3}(?=[^\s.*/])|(?<=[^\s/*])[*_]{1,3}(?![\w/*])|\*\*)"
)
_TAG = re.compile(r"</?(?:b|i|em|strong|code|kbd|br|p|li|ul|ol|summary|details) ?/?>|<(http[^<>\s]*)>")
_STEP_NUMBER = re.compile(r"\b(step|phase|stage|section)s? \d+(?:\.\d+)*|第 ?[\d一二三四五六七八九十]+ ?(步)")
_SPELLINGS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "dont": "do not"}
_SPELLINGS |= {"'s": "", "'re": " are", "'ll": " will", "'ve": " have", "❌": " not ", "🚫": " not "}
_SPELLING = re.compile(r"can't|cannot|won't|n't|\bdont\b|(?<=\w)'(?:s|re|ll|ve)\b|[❌🚫]")
_PART = rf"(?:[^\W{HAN}]|[-+*/~$%@=<>.^&\\])"
_WORD = re.compile(rf"[{HAN}≤≥]|{_PART}*(?:[^\W{HAN}]|[*/~%=<>])")
_HYPHEN = re.compile(r"-(?<=[a-z]-)(?=[a-z])")
_BACK_UP = re.compile(r"\bback(?:s|ed|ing)? (?:it |them )?up\b")
_SILENT = frozenset(["a", "an", "the", "please", "的", "地", "得", "了", "请"])
_COUNTING = ("zero one two three four five six seven eight nine ten", "零 一 二 三 四 五 六 七 八 九 十")
_NUMBERS = {name: str(value) for names in _COUNTING for value, name in enumerate(names.split())} | {"两": "2"}
_WRITTEN = _NUMBERS | {"its": "it", "一": "一"}
_ONE = re.compile("(?<![统唯万])一(?![律定般些起直切并旦致样下])")
"""一 as a number, and not as part of another word."""
_COMMON_ENGLISH = """about all also always and any are as at be been being but by can do does each ever every
    for from has have here how if in into is it its just make may must need no nor not never of on once only
    or our out shall should so sure than that their them then there these they this those to up us was we were
    what when where which while will with without would you your avoid instead rather before after first"""
_COMMON_CHINESE = (
    "是在和与及或把被将要不别勿请先再后前时都也就还并且对从到为以之其这那个些可应该须必禁止严得能"
)
_COMMON = frozenset([*_COMMON_ENGLISH.split(), *_COMMON_CHINESE])
_ENDING = re.compile(r"(?:(?<=[a-z]{3})(?:ations?|ions?|ing|ed|es|ly|al|e|y|ies|ied)|(?<=[a-z]{2}[^s])s)$")
_LAST_LETTERS = tuple("sngdyle")
_NAME = re.compile(r"`([^`]+)`|(?<=[a-z,] )([A-Z][a-z]\w*)|[\"“「]([^\s\"“”「」]{1,30})[\"”」]")
_OPPOSITE_SOUNDALIKES = ({"买", "卖"}, {"授", "受"}, {"收", "售"}, {"是", "时"}, {"全", "权"})
SOUNDALIKE_DISTANCE = 24


@lru_cache(maxsize=1 << 13)
def words(text: str) -> tuple[str, ...]:
    """In lower case, without markup, punctuation, articles or step numbers. Each hanzi is a word."""
    is_ascii = text.isascii()
    text = (text if is_ascii else unicodedata.normalize("NFKC", text).replace("’", "'")).lower()
    # Each pattern is tried only where it may match, which makes this three times as fast.
    if "](" in text:
        text = _LINK.sub(lambda link: f"{link[1]} {link[2]}" if "://" in link[2] else link[1], text)
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub(lambda found: found[1] or "", text)
    if "<" in text:
        text = _TAG.sub(r" \1 ", text)
    if "step" in text or "phase" in text or "stage" in text or "section" in text or "步" in text:
        text = _STEP_NUMBER.sub(r"\1\2", text)
    if not is_ascii or "'" in text or "cannot" in text or "dont" in text:
        text = _SPELLING.sub(lambda found: _SPELLINGS[found[0]], text)
    if "-" in text:
        text = _HYPHEN.sub(" ", text)
    if "back" in text:
        text = _BACK_UP.sub("backup", text)
    text = text.replace("one by one", "one at a time")
    if not is_ascii:  # By itself, 得 is silent.
        text = _ONE.sub(" 1 ", text).replace("不得", "不准")
    return tuple(chain.from_iterable(map(_between_spaces.__getitem__, text.split())))


@ByWord
def _between_spaces(piece: str) -> tuple[str, ...]:
    bare = piece.rstrip(".,:")
    if bare.isascii() and bare.isalpha():
        return () if bare in _SILENT else (_WRITTEN.get(bare, bare),)
    return tuple([_WRITTEN.get(word, word) for word in _WORD.findall(piece) if word not in _SILENT])


def has_hanzi(text: str) -> bool:
    return not text.isascii() and bool(re.search(f"[{HAN}]", text))


def spelled(run: tuple[str, ...]) -> str:
    """Words as one string for patterns to search: spaces between them, but none inside Chinese."""
    text = " ".join(run)
    return text if text.isascii() else re.sub(rf"(?<=[{HAN}]) (?=[{HAN}])", "", text)


def terms(run: tuple[str, ...]) -> frozenset[str]:
    """The stems of the words that carry the subject."""
    return frozenset(map(_terms.__getitem__, filterfalse(_COMMON.__contains__, run)))


def stem(word: str) -> str:
    if len(word) > 5 and word.endswith(("ying", "ied", "ies")):
        word = f"{word.removesuffix('ying').removesuffix('ied').removesuffix('ies')}y"
    short = _ENDING.sub("", word) if word.endswith(_LAST_LETTERS) and word.isalpha() else word
    return short[:-1] if len(short) > 3 and short[-1] == short[-2] and short.isalpha() else short


_terms = ByWord(stem)


def facts(text: str, run: tuple[str, ...]) -> frozenset[str]:
    """Numbers and names: what is quoted, in code or capitalised, and whatever is not made of letters."""
    named = (word for name in _NAME.finditer(text) for word in words(name[name.lastindex or 0]))
    return frozenset([*named, *(word for word in run if not word.isalpha())])


def is_slip(one: str, other: str) -> bool:
    """Whether two words are as near as a typo and its mending. Opposites tend to differ at the start."""
    from rapidfuzz.distance import OSA

    if not (one.isalpha() and other.isalpha()):
        return False
    if len(one) == len(other) == 1:
        return _sound_alike(one, other)
    if sorted(one) == sorted(other):
        return OSA.distance(one, other) <= 2
    longer = max(len(one), len(other))
    is_long_enough = longer > (4 if len(one) == len(other) else 3)  # "Lock" and "look" are both words.
    return is_long_enough and one[0] == other[0] and OSA.distance(one, other) <= (2 if longer > 8 else 1)


def _sound_alike(one: str, other: str) -> bool:
    """A Chinese typo is a character of the same sound, and GB 2312 lists the common ones by their sound."""
    codes = [char.encode("gb2312", "ignore") for char in (one, other)]
    if {one, other} in _OPPOSITE_SOUNDALIKES or not all(b"\xb0" <= code < b"\xd8" for code in codes):
        return False
    first, second = (code[0] * 94 + code[1] for code in codes)
    return abs(first - second) <= SOUNDALIKE_DISTANCE
