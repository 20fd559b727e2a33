"""Merging an author's new version of a skill with ours, three ways. Nothing here reads a disk or runs git.

`base` is the author's version that we last took, `ours` is what we made of it, and `theirs` is the new one.
"""
