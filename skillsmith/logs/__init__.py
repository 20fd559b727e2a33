"""The ledger and the changelog as values: reading, splicing, and what a later state has lost. No I/O."""
