from collections.abc import Iterable
from uuid import UUID


def array_literal(values: Iterable[int | float | UUID]) -> str:
    """A parameter for `%s::type[]`. psycopg inspects a list item by item, several times slower."""
    return "{" + ",".join(map(str, values)) + "}"
