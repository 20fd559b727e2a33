"""The command line: it parses, asks and prints. The work is done in `skillsmith.loop`."""
