"""Which skill a file belongs to, where one skill's folder lies inside another's."""


def is_fixture(path: str) -> bool:
    """Whether a path, from a skill's folder, is test data. A SKILL.md there does not make another skill."""
    return path.partition("/")[0] == "tests"


def innermost(around: list[str]) -> str | None:
    """The owner among the skills' folders that are around a file, innermost first. All are absolute."""

    def is_own_skill(folder: str) -> bool:
        outer = (other for other in around if folder.startswith(f"{other}/"))
        return not any(is_fixture(folder[len(other) + 1 :]) for other in outer)

    return next(filter(is_own_skill, around), None)
