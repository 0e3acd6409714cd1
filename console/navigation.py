"""The sidebar, and the work that waits for each role. Each area's `urls.py` has a `section`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from console.middleware import actor_of
from core.actors import Actor, Capability

AREAS = ("support", "editors", "privacy", "administration")


@dataclass(frozen=True)
class SidebarLink:
    title: str
    # A Material Symbols name.
    icon: str
    url_name: str
    capability: Capability


@dataclass(frozen=True)
class Waiting:
    """A count on the home page, linked to the list of what it counts."""

    label: str
    count: Callable[[Actor], int]
    url_name: str
    capability: Capability
    query: str = ""

    @property
    def url(self) -> str:
        return reverse(f"admin:{self.url_name}") + (f"?{self.query}" if self.query else "")


@dataclass(frozen=True)
class Section:
    title: str
    entries: Sequence[SidebarLink]
    waiting: Sequence[Waiting] = ()


def sections() -> list[Section]:
    return [import_module(f"console.{area}.urls").section for area in AREAS]


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    """In the form that Unfold's template reads."""
    actor, home = actor_of(request), reverse("admin:index")
    groups: list[dict[str, Any]] = [{"items": [_item("Home", "home", home)]}]
    # Only tenant admins have the last section, and their sidebar is too long to end with it.
    *others, administration = sections()
    for section in (administration, *others):
        items = [
            _item(entry.title, entry.icon, reverse(f"admin:{entry.url_name}"))
            for entry in section.entries
            if actor.can(entry.capability)
        ]
        groups.append({"title": section.title, "items": items})
    above = [
        item
        for group in groups
        for item in group["items"]
        if request.path == item["link"]
        or (item["link"] != home and request.path.startswith(item["link"]))
    ]
    if above:
        max(above, key=lambda item: len(item["link"]))["active"] = True
    return groups


def _item(title: str, icon: str, link: str) -> dict[str, Any]:
    return {"title": title, "icon": icon, "link": link, "has_permission": True, "active": False}
