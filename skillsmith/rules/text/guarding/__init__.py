"""Safeguards: which sentences are ones, and the ways in which a change weakens them or a lesson."""
