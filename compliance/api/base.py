from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from core import audit
from core.actors import Capability
from core.api.paging import page
from core.api.views import ApiView
from core.isolation import all_subjects_transaction


class PrivacyView(ApiView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.actor.require(Capability.HANDLE_PRIVACY)

    def listing(
        self,
        rows: QuerySet[Any],
        params: dict[str, Any],
        present: Callable[[Any], Any],
        *,
        action: str = "",
    ) -> Response:
        """Rows that name people need the `action` under which their reading is audited."""

        def presented(found: list[Any]) -> list[Any]:
            if action:
                people = [row.subject_id for row in found]
                audit.record_reading(actor=self.actor, action=action, subject_ids=people)
            return [*map(present, found)]

        with all_subjects_transaction(self.actor.tenant_id):
            return Response(page(self.request, rows, params, presented))
