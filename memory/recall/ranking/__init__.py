"""Ranking one subject's messages and memories. Nothing here touches the database."""
