"""`evolve`: agents draft a revision for what is due, in rounds, and a person applies it."""
