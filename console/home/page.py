from typing import Any

from console import navigation
from console.home.figures import figures
from console.pages import Page
from core.actors import Capability
from core.jobs.status import idle_queues
from core.models import ApiKey
from knowledge.models import Document
from operations.models import SelfcheckRun
from routing.models import Trace


class Home(Page):
    """Each role's waiting work. Tenant admins also see how the service is doing."""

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
        content = {"waiting": waiting, "idle_queues": idle_queues()}
        if not self.actor.can(Capability.ADMINISTER):
            return content
        done = {
            "document": Document.objects.exclude(live_version=None).exists(),
            "key": ApiKey.objects.filter(tenant_id=self.actor.tenant_id).exists(),
            "call": Trace.objects.filter(tenant_id=self.actor.tenant_id).exists(),
        }
        selfcheck = SelfcheckRun.objects.order_by("created_at").last()
        return content | figures(self.actor) | {"done": done, "selfcheck": selfcheck}
