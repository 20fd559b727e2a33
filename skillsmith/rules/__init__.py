"""Pure functions from values to findings."""
