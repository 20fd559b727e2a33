"""Where skills live: the library, git, locks and the user's cache and state folders."""
