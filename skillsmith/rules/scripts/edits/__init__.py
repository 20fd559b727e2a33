"""What an edit does to a skill's scripts, judged from their text. Start at `asking.py`."""
