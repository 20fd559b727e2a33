"""The gate between a change and its commit. `steps.py` has the five steps, and is where a check is added."""
