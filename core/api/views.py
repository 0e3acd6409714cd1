from functools import cache, partial
from typing import Any, cast

from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from core import limits
from core.actors import Actor
from core.api import idempotency
from core.api.parsers import check_storable
from core.errors import Invalid, TooLarge


class ApiView(APIView):
    """Authenticates the key and validates input. Services check permissions."""

    # False on routes that only read by POST, such as searches.
    writes = True
    # What a request with a body may also have in its address.
    query_fields = frozenset({"cursor"})

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def body(self, serializer: type[Serializer]) -> dict[str, Any]:
        return _validated(serializer, self.request.data)

    def params(self, serializer: type[Serializer]) -> dict[str, Any]:
        return _validated(serializer, self.request.query_params)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if int(request.META.get("CONTENT_LENGTH") or 0) > limits.BODY_BYTES:
            raise TooLarge(
                f"A request's body holds at most {limits.BODY_BYTES // 2**20} MiB, "
                f"and a file in it {limits.FILE_BYTES // 2**20} MiB."
            )
        check_storable(kwargs)
        method = str(request.method).lower()
        if method in ("get", "head", "options"):
            return
        if method != "delete" and (unknown := request.query_params.keys() - self.query_fields):
            raise Invalid("This route takes its fields in the body.", field=min(unknown))
        if self.writes and idempotency.HEADER in request.headers and hasattr(self, method):
            # DRF looks the handler up after this hook, on an instance made for this request.
            write = partial(getattr(self, method), request, *args, **kwargs)
            setattr(self, method, lambda *_, **__: idempotency.once(self.actor, request, write))


@cache
def _shared(serializer: type[Serializer]) -> Serializer:
    """Building the fields costs more than validating, which keeps no state on them."""
    return serializer()


def _validated(serializer: type[Serializer], data: Any) -> dict[str, Any]:
    if type(data) is dict:
        return _shared(serializer).run_validation(data)
    form = serializer(data=data)
    form.is_valid(raise_exception=True)
    return form.validated_data
