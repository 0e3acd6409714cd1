"""Moving in: an importer checks a whole file, stores it as one batch, and queues the slow work."""
