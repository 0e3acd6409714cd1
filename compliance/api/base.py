from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import Capability
from core.api.paging import page
from core.api.views import ApiView
from core.isolation import all_subjects_scope


class PrivacyView(ApiView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.actor.require(Capability.HANDLE_PRIVACY)

    def listing(
        self, rows: QuerySet[Any], params: dict[str, Any], present: Callable[[Any], Any]
    ) -> Response:
        with all_subjects_scope(self.actor.tenant_id):
            return Response(page(self.request, rows, params, lambda found: [*map(present, found)]))
