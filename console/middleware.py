"""Gives each staff request an actor, and one transaction around its view and its template."""

from collections.abc import Callable
from typing import cast

from django.contrib import messages
from django.contrib.messages.storage import default_storage
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from console.error_pages import is_background, is_signing_in, refusal, signed_out
from console.safeguards import drafts
from core.actors import Actor
from core.errors import Forbidden, KithbaseError, Unavailable
from core.isolation import all_subjects_transaction
from core.models import User
from core.signin import two_step
from core.staff import actor_for_staff

PREFIX = "/admin/"


class StaffRequest(HttpRequest):
    actor: Actor
    user: User


def actor_of(request: HttpRequest) -> Actor:
    return cast(StaffRequest, request).actor


def previous_page(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    ours = url_has_allowed_host_and_scheme(referrer, allowed_hosts=request.get_host())
    return referrer if ours else reverse("admin:index")


class ConsoleMiddleware:
    """A streamed body is read after the transaction has ended, so it must open its own."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: StaffRequest) -> HttpResponse:
        # Signing in stays outside, or a rollback would forget the failed attempt.
        if not request.path_info.startswith(PREFIX) or is_signing_in(request):
            return self.get_response(request)
        if not (request.user.is_staff and request.user.tenant_id):
            return signed_out(request) if is_background(request) else self.get_response(request)
        request.actor = actor_for_staff(request.user)
        if two_step.must_set_up(request.user) and (detour := _to_two_step(request)):
            return detour
        try:
            with all_subjects_transaction(request.actor.tenant_id):
                response = self.get_response(request)
                if response.status_code >= 400 or isinstance(response, _BackWithNotice):
                    transaction.set_rollback(True)
        except Unavailable as error:
            # The ledger refused the commit. The page's notice of success must not be shown.
            vars(request)["_messages"] = default_storage(request)
            with all_subjects_transaction(request.actor.tenant_id):
                return refusal(request, error.status, f"Nothing was changed. {error.detail}")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (isinstance(error, KithbaseError) and hasattr(request, "actor")):
            return None
        if isinstance(error, Forbidden):
            return refusal(request, 403, f"{error.detail} Ask a tenant admin if you need to.")
        if request.method != "POST" or is_background(request):
            return refusal(request, error.status, error.detail)
        messages.error(request, error.detail)
        response = _BackWithNotice(previous_page(request))
        drafts.report(request, response, saved=False)
        return response


def _to_two_step(request: HttpRequest) -> HttpResponse | None:
    if request.path in (reverse("admin:two_step"), reverse("admin:logout")):
        return None
    if is_background(request):
        return refusal(request, 403, "Your organisation now requires two-step sign-in. Reload.")
    return HttpResponseRedirect(reverse("admin:two_step"))


class _BackWithNotice(HttpResponseRedirect):
    """The answer to a change that a service refused."""
