"""What is derived from messages and memories: episodes, the log, the profile and entities."""
