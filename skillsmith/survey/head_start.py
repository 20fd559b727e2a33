"""A worker reads a large library's folders, while this process loads what it will need for the skills."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from importlib import import_module

from skillsmith.findings import SkillsmithError
from skillsmith.store.cache import Look
from skillsmith.store.library import Library
from skillsmith.store.library.names import Surroundings
from skillsmith.survey.workers import handed_over

MANY = 200
"""So many folders side by side pay for a fork."""


def searched(library: Library) -> Surroundings:
    """Its surroundings, for `Library.select`. That finds the same skills without them, only later."""
    around = library.surroundings()
    scanner = around.scanner
    if folders := scanner.unread(library.folders(around), MANY):
        for listings in handed_over(scanner.read_tree, folders, meanwhile=partial(_load, library)):
            scanner.learn(listings)
    return around


def _load(library: Library) -> None:
    """The seals of a governed library, and the rules for one that can't all be in the cache."""
    home, look = library.home, Look()
    if home.repository and home.scratch.exists():
        with suppress(SkillsmithError):  # Each skill that needs git says that it is missing.
            home.seals(home.head)
    if not (look.may_cache and look.has_entries(MANY)):
        import_module("skillsmith.survey.text_facts")
        import_module("skillsmith.formats.yaml_nodes")
