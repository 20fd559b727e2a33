"""The operations that only look: `check`, `audit`, `list` and `show`, with their cache and workers."""
