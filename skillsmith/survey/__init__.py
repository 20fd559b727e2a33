"""The operations that only look: `check`, `audit`, `list`, `show` and `mine`; their cache and workers."""
