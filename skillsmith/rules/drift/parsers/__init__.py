"""Readers that learn a script's options from its source."""
