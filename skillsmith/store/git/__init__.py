"""Git: running it, reading its objects, committing, and the seals in its history."""
