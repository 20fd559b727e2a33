"""The ledger's vocabulary in both languages. The first word of each language is the one that we write."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Generic, Literal, TypeVar

from skillsmith.logs.rows import Language, Signal, Status

RowKind = Literal["runs", "observations", "rules"]
Key = TypeVar("Key", bound=str)

FORMAT = 1
MARKER = f"<!-- skillsmith ledger {FORMAT} -->"


@lru_cache(maxsize=1024)
def letters(text: str) -> str:
    """A keyword without its letter case, emphasis, emoji and separators."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


class Vocabulary(Generic[Key]):
    def __init__(self, words: Mapping[Key, tuple[str, str]]) -> None:
        """Each key's English and Chinese words, with `/` between alternatives."""
        self._written = {key: [both.split("/")[0] for both in pair] for key, pair in words.items()}
        self._keys = {
            letters(word): key for key, pair in words.items() for both in pair for word in both.split("/")
        }

    def read(self, text: str) -> Key | None:
        return self._keys.get(letters(text))

    def write(self, key: Key, language: Language) -> str:
        return self._written[key][language == "zh"]


SECTIONS = Vocabulary[RowKind](
    {
        "runs": ("Runs", "执行记录"),
        "observations": ("Observations", "观察台账"),
        "rules": ("Rules", "规则沉淀"),
    }
)
TITLES = Vocabulary(
    {
        "ledger": ("Learnings", "经验台账"),
        "archive": ("Archived learnings", "经验台账归档"),
        "journal": ("Journal, continued", "续记"),
    }
)
HEADERS = Vocabulary(
    {
        "id": ("ID", "编号"),
        "date": ("Date", "日期"),
        "version": ("Version", "版本"),
        "trigger": ("Trigger", "触发"),
        "result": ("Result", "结果"),
        "reflection": ("Reflection", "自省"),
        "run": ("Run", "执行"),
        "signal": ("Signal", "信号"),
        "category": ("Category", "分类"),
        "text": ("Observation", "观察"),
        "evidence": ("Evidence", "证据"),
        "action": ("Action", "处置"),
        "status": ("Status", "状态"),
        "review_by": ("Review by", "复核期限"),
    }
)
SIGNALS = Vocabulary[Signal](
    {"red": ("🔴 red", "🔴 红/红色/红灯"), "yellow": ("🟡 yellow", "🟡 黄/黄色/黄灯")}
)
STATUSES = Vocabulary[Status](
    {
        "watching": ("watching", "观察中"),
        "to-verify": ("to-verify", "待验证"),
        "revised": ("revised", "已修订"),
        "dropped": ("dropped", "已放弃"),
    }
)
REFLECTIONS = Vocabulary({"pending": ("pending", "待自省"), "clear": ("clear/all clear", "无异常")})
CATEGORIES = Vocabulary(
    {
        "data-loss": ("data-loss", "误删风险"),
        "crash": ("crash", "脚本崩溃"),
        "guardrail": ("guardrail", "护栏失效"),
        "security": ("security", "安全风险"),
        "drift": ("drift", "文档脱节"),
        "false-positive": ("false-positive", "误报"),
        "false-negative": ("false-negative", "漏报"),
        "noise": ("noise", "噪音"),
        "threshold": ("threshold", "阈值"),
        "classification": ("classification", "分类"),
        "wording": ("wording", "措辞"),
        "slow": ("slow", "变慢"),
        "experience": ("experience", "体验"),
        "correction": ("correction", "纠正"),
    }
)

COLUMNS: dict[RowKind, tuple[str, ...]] = {
    "runs": ("id", "date", "version", "trigger", "result", "reflection"),
    "observations": (
        *("id", "date", "run", "signal", "category"),
        *("text", "evidence", "action", "status", "review_by"),
    ),
}
"""Each table's columns, named as the fields of its row type."""
