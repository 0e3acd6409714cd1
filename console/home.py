from typing import Any

from console import navigation
from console.pages import Page
from core.jobs.status import idle_queues


class Home(Page):
    capability = None
    title = "Home"
    template_name = "console/home.html"

    def content(self) -> dict[str, Any]:
        waiting = [
            {"label": work.label, "url": work.url, "count": work.count(self.actor)}
            for section in navigation.sections()
            for work in section.waiting
            if self.actor.can(work.capability)
        ]
        return {"waiting": waiting, "idle_queues": idle_queues()}
