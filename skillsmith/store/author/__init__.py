"""A skill's author: the version of theirs that we last took, and the new one that an installer has left."""
