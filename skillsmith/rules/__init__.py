"""The checks: pure functions from values to findings."""
