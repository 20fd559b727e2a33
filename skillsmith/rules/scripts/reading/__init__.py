"""A script as a tree of statements made of tokens, alike for every language. Nothing is run."""
