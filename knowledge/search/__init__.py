from knowledge.search.profiles import profiles_of
from knowledge.search.service import search, search_readable
from knowledge.search.types import Hit, Mode, Results, Search
from knowledge.search.visibility import ReadablePassages, find_readable

__all__ = [
    "Hit",
    "Mode",
    "ReadablePassages",
    "Results",
    "Search",
    "find_readable",
    "profiles_of",
    "search",
    "search_readable",
]
