"""The Model Context Protocol server: the API's services as tools."""
