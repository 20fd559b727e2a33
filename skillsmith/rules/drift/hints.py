"""Did you mean?"""

from __future__ import annotations

from collections.abc import Iterable


def closest(wrong: str, known: Iterable[str]) -> str | None:
    """The known path or flag whose last part is most like that of `wrong`, if any is much like it."""
    from difflib import get_close_matches

    by_stem = {_stem(candidate): candidate for candidate in sorted(known, reverse=True)}
    if _stem(wrong) in by_stem:
        return by_stem[_stem(wrong)]
    return next((by_stem[stem] for stem in get_close_matches(_stem(wrong), by_stem, n=1, cutoff=0.75)), None)


def _stem(name: str) -> str:
    return name.rpartition("/")[2].lstrip("-").rsplit(".", 1)[0].lower().replace("_", "-")
