"""What can be read off a changed script without running it."""
