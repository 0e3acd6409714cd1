"""The search index of messages and memories: derived data, in a Django app of its own."""
