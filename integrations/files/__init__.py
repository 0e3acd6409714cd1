"""Each person's files under `/memories`, for Anthropic's memory tool."""
