"""The safety net: stop a run from breaking its lists, and keep whatever else it destroys.

start.py     what the rest of skillsmith calls: `Net`
terms.py     how the lists rank a file;  housekeeping.py: where tools tidy up after themselves
record.py    what a run changed and what was stopped, on disk;  undo.py puts it back
copies.py    the net for systems that can't watch: copy before, compare afterwards
watch/       the net that judges each system call, in the supervisor's process
"""
