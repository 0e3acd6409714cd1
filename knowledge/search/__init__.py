from knowledge.search.service import compare, preview_search, search, search_embedded
from knowledge.search.types import Hit, Mode, Results, Search

__all__ = [
    "Hit",
    "Mode",
    "Results",
    "Search",
    "compare",
    "preview_search",
    "search",
    "search_embedded",
]
