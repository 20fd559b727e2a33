"""Let AI-agent skills get better with use, and never worse.

Each operation takes a Library and returns a result, or raises Refused or Unusable with its findings:

    library = skillsmith.Library("skills")
    proposal = skillsmith.propose(library, "workspace-checkup", "Match only numbered dumps", closes=["O001"])
    skillsmith.commit(proposal)
"""

__version__ = "0.3.0"

# Hooks import this package on every event, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillsmith.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        import os

        is_module = any(
            os.path.isfile(f"{os.path.dirname(__file__)}/{name}{end}") for end in (".py", "/__init__.py")
        )
        if is_module or (name.startswith("__") and name != "__all__"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.api"), name)
