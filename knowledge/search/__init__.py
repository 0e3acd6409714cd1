from knowledge.search.service import compare, preview_search, search, search_embedded
from knowledge.search.types import Boost, Expansion, Hit, Mode, Results, Search

__all__ = [
    "Boost",
    "Expansion",
    "Hit",
    "Mode",
    "Results",
    "Search",
    "compare",
    "preview_search",
    "search",
    "search_embedded",
]
