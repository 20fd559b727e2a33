"""What several operations share: a first seal, a free name, a merge into the draft."""
