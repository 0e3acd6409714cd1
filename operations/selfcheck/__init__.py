"""Launch tests that run against a live deployment, through its API."""
