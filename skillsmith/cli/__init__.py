"""The command line: it parses, asks and prints. The work is done in `loop` and `survey`."""
