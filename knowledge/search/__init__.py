from knowledge.search.service import preview_search, search, search_embedded
from knowledge.search.types import Hit, Mode, Results, Search

__all__ = [
    "Hit",
    "Mode",
    "Results",
    "Search",
    "preview_search",
    "search",
    "search_embedded",
]
