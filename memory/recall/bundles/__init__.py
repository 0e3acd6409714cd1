"""A large index in brief, thousands of entries a row, to find the few that are worth ranking."""
