"""Puts sign-ins, wrong passwords and lockouts in the audit log, whichever form they came from."""

from collections.abc import Mapping
from typing import Any

from axes.signals import user_locked_out
from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.http import HttpRequest

from core import audit
from core.isolation import tenant_transaction
from core.models import User
from core.staff import actor_for_staff


def audit_sign_ins() -> None:
    user_logged_in.connect(_signed_in)
    user_logged_out.connect(_signed_out)
    user_login_failed.connect(_failed)
    user_locked_out.connect(_locked_out)


def _signed_in(*, user: User, **kwargs: Any) -> None:
    _record(user, "staff.sign_in")


def _signed_out(*, user: User | None, **kwargs: Any) -> None:
    _record(user, "staff.sign_out")


def _failed(*, credentials: Mapping[str, Any], request: HttpRequest | None, **kwargs: Any) -> None:
    # A lockout has one entry, however many tries follow, or a stranger could fill the log.
    if not getattr(request, "axes_locked_out", False):
        _record(_named(credentials.get("username")), "staff.sign_in_failed")


def _locked_out(*, username: str | None, request: HttpRequest, **kwargs: Any) -> None:
    # Axes sends this for each refused try too, but counts failures only for the first.
    if getattr(request, "axes_failures_since_start", None):
        _record(_named(username), "staff.locked_out")


def _named(username: str | None) -> User | None:
    return User.objects.filter(username=username or "", is_staff=True).first()


def _record(user: User | None, action: str) -> None:
    if user and user.tenant_id:
        with tenant_transaction(user.tenant_id):
            audit.record(actor=actor_for_staff(user), action=action, target=user)
