from knowledge.search.service import preview_search, search, search_shelf
from knowledge.search.types import Hit, Mode, Results, Search
from knowledge.search.visibility import Shelf, find_shelf

__all__ = [
    "Hit",
    "Mode",
    "Results",
    "Search",
    "Shelf",
    "find_shelf",
    "preview_search",
    "search",
    "search_shelf",
]
