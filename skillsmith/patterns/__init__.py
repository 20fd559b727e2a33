"""Gitignore patterns: which files a list matches, and where two lists differ. One automaton does both."""

from skillsmith.patterns.automaton import PatternList
from skillsmith.patterns.search import witness, witnesses
from skillsmith.patterns.syntax import Pattern, parse, printable

__all__ = ["Pattern", "PatternList", "parse", "printable", "witness", "witnesses"]
