"""A code from an authenticator app (TOTP), or a recovery code, after the password."""

import math
import secrets
import unicodedata
from datetime import timedelta

from django.utils import timezone

from core import audit, staff
from core.actors import Actor, Capability
from core.errors import Conflict, Invalid
from core.isolation import tenant_transaction
from core.models import SecondStep, Tenant, User
from core.secrets import seal, unseal
from core.tombstones import digest

RECOVERY_CODES = 10
_ATTEMPTS = 5
_FIRST_LOCK = timedelta(minutes=15)
_LONGEST_LOCK = timedelta(days=1)
# Without 0, 1, i, l and o, which are misread on paper. Twelve of them are 59 bits.
_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
_WRONG = "That code is wrong, or has been used. Type the one that the app shows now."


def new_secret() -> str:
    import pyotp

    return pyotp.random_base32()


def app_link(user: User, secret: str) -> str:
    """What the QR code holds."""
    import pyotp

    # In this format a colon ends the issuer's name.
    issuer = f"Kithbase {user.tenant}".replace(":", " ")
    return pyotp.TOTP(secret).provisioning_uri(name=user.username, issuer_name=issuer)


def step_of(user: User) -> SecondStep | None:
    if not user.tenant_id:
        return None
    with tenant_transaction(user.tenant_id):
        return SecondStep.objects.filter(user=user).first()


def must_set_up(user: User) -> bool:
    """A company account has no password, and its provider decides on further steps."""
    is_required = bool(user.tenant and user.tenant.requires_two_step)
    return is_required and user.has_usable_password() and not step_of(user)


def turn_on(*, actor: Actor, password: str, secret: str, code: str, session: str) -> list[str]:
    """Returns the recovery codes. It replaces an earlier app, and ends the other sessions."""
    with tenant_transaction(actor.tenant_id):
        user = staff.confirm_password(actor=actor, password=password)
        if (timecode := _timecode(secret, _bare(code))) is None:
            raise Invalid(
                "That is not the code of this key. Check the phone's clock.", field="code"
            )
        codes, digests = _new_codes(user)
        SecondStep.objects.filter(user=user).delete()
        SecondStep.objects.create(
            tenant_id=actor.tenant_id,
            user=user,
            sealed_secret=seal(secret),
            recovery_digests=digests,
            last_timecode=timecode,
        )
        staff.end_sessions(user, keeping=session)
        audit.record(actor=actor, action="two_step.turn_on", target=user)
    return codes


def turn_off(*, actor: Actor, password: str) -> None:
    with tenant_transaction(actor.tenant_id):
        user = staff.confirm_password(actor=actor, password=password)
        if Tenant.objects.get(id=actor.tenant_id).requires_two_step:
            raise Conflict("Your organisation requires two-step sign-in.")
        _locked_step(user).delete()
        audit.record(actor=actor, action="two_step.turn_off", target=user)


def renew_codes(*, actor: Actor, password: str) -> list[str]:
    with tenant_transaction(actor.tenant_id):
        user = staff.confirm_password(actor=actor, password=password)
        step = _locked_step(user)
        codes, step.recovery_digests = _new_codes(user)
        step.save()
        audit.record(actor=actor, action="two_step.renew_codes", target=user)
    return codes


def reset(*, actor: Actor, user_id: int) -> None:
    """For someone who has lost their phone and their codes. Their sessions end."""
    with tenant_transaction(actor.tenant_id):
        user = staff.get_staff(actor=actor, user_id=user_id)
        if user.id == actor.user_id:
            raise Invalid("Change your own under “Your sign-in” in the menu under your name.")
        _locked_step(user).delete()
        staff.end_sessions(user)
        audit.record(actor=actor, action="two_step.reset", target=user)


def set_required(*, actor: Actor, required: bool) -> None:
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id):
        admin = staff.staff_of(actor.tenant_id).filter(id__in=[actor.user_id]).first()
        if required and admin and admin.has_usable_password() and not step_of(admin):
            raise Conflict("Set up two-step sign-in for your own account first.")
        Tenant.objects.filter(id=actor.tenant_id).update(requires_two_step=required)
        audit.record(actor=actor, action="two_step.require", value=required)


def check(user: User, typed: str) -> int | None:
    """Take a code, or refuse it. After a recovery code, returns how many of those are left.

    Call it outside a transaction, so that a failure stays counted. The count is the account's,
    from any address. Recovery codes cannot be guessed, and so work while the app's are locked.
    """
    actor, code = staff.actor_for_staff(user), _bare(typed)
    with tenant_transaction(actor.tenant_id):
        step = _locked_step(user)
        if is_recovery := _digest(user, code) in step.recovery_digests:
            step.recovery_digests.remove(_digest(user, code))
            audit.record(actor=actor, action="two_step.use_recovery_code", target=user)
        is_right = is_recovery or (not _minutes_locked(step) and _take_app_code(step, code))
        if is_right:
            step.failures, step.locked_until = 0, None
        elif not _minutes_locked(step):
            _count_failure(actor, step)
        step.save()
    if minutes := _minutes_locked(step):
        raise Invalid(f"Too many wrong codes. Use a recovery code, or wait {minutes} minutes.")
    if not is_right:
        raise Invalid(_WRONG)
    return len(step.recovery_digests) if is_recovery else None


def _locked_step(user: User) -> SecondStep:
    if step := SecondStep.objects.select_for_update().filter(user=user).first():
        return step
    raise Conflict("Two-step sign-in is not set up for this account.")


def _take_app_code(step: SecondStep, code: str) -> bool:
    timecode = _timecode(unseal(step.sealed_secret), code)
    if timecode is None or timecode <= step.last_timecode:
        return False
    step.last_timecode = timecode
    return True


def _timecode(secret: str, code: str) -> int | None:
    from pyotp import TOTP
    from pyotp.exceptions import OTPVerificationError

    try:
        return TOTP(secret).verify_and_get_timecode(code, valid_window=1)
    except OTPVerificationError:
        return None


def _count_failure(actor: Actor, step: SecondStep) -> None:
    """Each lock is twice the last, or patience alone would find one code in a million."""
    step.failures += 1
    locks, since_last = divmod(step.failures, _ATTEMPTS)
    if not since_last:
        length = min(_FIRST_LOCK * 2 ** min(locks - 1, 10), _LONGEST_LOCK)
        step.locked_until = timezone.now() + length
        audit.record(actor=Actor.system(actor.tenant_id), action="two_step.lock", target=step.user)


def _minutes_locked(step: SecondStep) -> int:
    left = step.locked_until and step.locked_until - timezone.now()
    return max(0, math.ceil(left / timedelta(minutes=1))) if left else 0


def _new_codes(user: User) -> tuple[list[str], list[str]]:
    codes = [
        "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3))
        for _ in range(RECOVERY_CODES)
    ]
    return codes, [_digest(user, _bare(code)) for code in codes]


def _digest(user: User, code: str) -> str:
    assert user.tenant_id
    return digest(user.tenant_id, "recovery code", str(user.pk), code)


def _bare(typed: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed))).lower()
