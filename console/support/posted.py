"""Values from small forms and links, which need no form class."""

from collections.abc import Sequence
from uuid import UUID

from django.http import HttpRequest

from core.errors import Invalid

# As many as one page of a queue shows.
MOST_AT_ONCE = 25
INCOMPLETE = "The form is incomplete. Reload the page and try again."


def posted_text(request: HttpRequest, name: str) -> str:
    if "\0" in (text := request.POST.get(name, "")):
        raise Invalid("The text holds a null character.")
    return text.strip()


def ids_in(values: Sequence[str]) -> list[UUID]:
    if len(values) > MOST_AT_ONCE:
        raise Invalid(f"Select at most {MOST_AT_ONCE} items.")
    try:
        return [UUID(value) for value in values]
    except ValueError:
        raise Invalid(INCOMPLETE) from None
