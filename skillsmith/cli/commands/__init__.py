"""One module for each command. It defines `command`, whose docstring is the help, and `EXAMPLE`."""
