"""The prompt block: its text, its size and what fits. Nothing here touches the database."""
