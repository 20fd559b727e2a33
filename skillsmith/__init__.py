"""Let AI-agent skills get better with use, and never worse."""

__version__ = "0.1.0"
