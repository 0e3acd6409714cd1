"""The routes. They are Mem0's, so they are not in our schema."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core.actors import Actor
from core.api.fields import StrictSerializer
from core.api.problems import MEDIA_TYPE
from core.api.views import ApiView
from core.errors import Invalid, NotFound
from core.isolation import all_subjects_transaction, subject_transaction
from core.keys import BadKey, authenticate
from integrations.mem0 import adding, changing, events, reading, requests
from integrations.mem0.filters import read_filters
from integrations.mem0.shapes import history_data, memory_data, only
from memory.visibility import note_reading


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() not in ("token", "bearer") or not secret:
            raise BadKey("Send a Kithbase key in the header `Authorization: Token KEY`.")
        return None, authenticate(secret.strip())


class Mem0View(ApiView):
    authentication_classes = [TokenAuthentication]
    schema = None
    # Mem0 has no Idempotency-Key, so no answer is kept.
    writes = False

    def handle_exception(self, exc: Exception) -> HttpResponse:  # type: ignore[override]
        """The Python client reads an error's `detail` only under the plain media type."""
        response = super().handle_exception(exc)
        if response["Content-Type"] == MEDIA_TYPE:
            response["Content-Type"] = "application/json"
        return response


class Ping(Mem0View):
    def get(self, request: Request) -> Response:
        tenant = self.actor.tenant_id
        return Response(
            {"status": "ok", "org_id": tenant, "project_id": tenant, "user_email": None}
        )


class Add(Mem0View):
    def post(self, request: Request) -> Response:
        job = adding.add(actor=self.actor, options=self.body(requests.AddRequest))
        if not job.finished_at:
            queued = "The messages are stored, and memories will be made from them."
            return Response({"message": queued, "status": "PENDING", "event_id": job.id})
        results = events.read_event(actor=self.actor, event_id=job.id)["results"]
        stored = {"message": "The memories are stored.", "status": "SUCCEEDED"}
        return Response({**stored, "event_id": job.id, "results": results})


class Event(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        return Response(events.read_event(actor=self.actor, event_id=_uuid(id)))


class Search(Mem0View):
    def post(self, request: Request) -> Response:
        options = self.body(requests.SearchRequest)
        selection = read_filters(self.actor, requests.filters_of(options))
        found = [
            {**memory_data(memory, selection.named), "score": score}
            for memory, score in reading.search(self.actor, selection, options)
        ]
        return Response({"results": [only(each, options.get("fields")) for each in found]})


class GetAll(Mem0View):
    query_fields = frozenset({"page", "page_size"})

    def post(self, request: Request) -> Response:
        options, paging = self.body(requests.ListRequest), self.params(requests.PageRequest)
        selection = read_filters(self.actor, requests.filters_of(options))
        page, end = paging["page"], paging["page"] * paging["page_size"]
        with all_subjects_transaction(self.actor.tenant_id):
            memories = reading.listed(self.actor, selection, options).order_by("-stated_at", "id")
            count, shown = memories.count(), list(memories[end - paging["page_size"] : end])
        note_reading(self.actor, "memory.list", *(memory.subject_id for memory in shown))
        address = request.build_absolute_uri()
        results = [only(memory_data(m, selection.named), options.get("fields")) for m in shown]
        return Response(
            {
                "count": count,
                "next": replace_query_param(address, "page", page + 1) if end < count else None,
                "previous": replace_query_param(address, "page", page - 1) if page > 1 else None,
                "results": results,
            }
        )


class DeleteAll(Mem0View):
    def delete(self, request: Request) -> Response:
        options = self.params(requests.DeleteAllRequest)
        selection = read_filters(self.actor, requests.filters_of(options))
        job = changing.delete_all(actor=self.actor, selection=selection)
        return Response({"message": "Memories deleted.", "event_id": job.id, **(job.result or {})})


class OneMemory(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        self.params(StrictSerializer)
        return Response(memory_data(reading.read_memory(self.actor, _uuid(id))))

    def put(self, request: Request, id: str) -> Response:
        options = self.body(requests.UpdateRequest)
        memory = changing.update(actor=self.actor, memory_id=_uuid(id), options=options)
        return Response({**memory_data(memory), "text": memory.text})

    def delete(self, request: Request, id: str) -> Response:
        linked = self.params(requests.DeleteRequest)["delete_linked"]
        count = changing.delete(actor=self.actor, memory_id=_uuid(id), with_replaced=linked)
        return Response({"message": "Memory deleted.", "cascade_count": count})


class History(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        memory = reading.read_memory(self.actor, _uuid(id))
        with subject_transaction(memory.tenant_id, memory.subject_id):
            return Response(history_data(memory))


class Unsupported(Mem0View):
    """Not a 404, which the clients report as a missing memory."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.perform_authentication(request)
        raise Invalid(
            f"{request.method} {request.path} is not supported. Of Mem0's calls Kithbase serves "
            "ping, add, search, get, get_all, update, delete, delete_all, history and an event's "
            "status, from its Python client 2.2 and its TypeScript client 3.3."
        )


def _uuid(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise NotFound("There is nothing with this id.") from None
