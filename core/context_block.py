"""The markers around the prompt block: written by `routing`, recognised by capture."""

OPENING = "<kithbase-context>"
CLOSING = "</kithbase-context>"
