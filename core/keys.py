"""API keys. A key is 256 random bits, so a plain SHA-256 of it is safe to store."""

import hashlib
import secrets
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.contrib.auth.hashers import make_password
from django.utils import timezone

from core import audit, limits
from core.actors import KEY_ROLES, Actor, Capability
from core.database import query
from core.errors import Invalid, KithbaseError, NotFound
from core.isolation import tenant_transaction
from core.models import ApiKey, User

PREFIX = "kb_"
_USE_PRECISION = timedelta(minutes=1)


class BadKey(KithbaseError):
    status = 401
    code = "unauthenticated"


class RateLimited(KithbaseError):
    status = 429
    code = "rate_limited"

    def __init__(self, limit: int, retry_after: int) -> None:
        super().__init__(f"This key may make {limit} requests a minute.")
        self.retry_after = retry_after


def create_key(
    *,
    actor: Actor,
    role: str,
    name: str = "",
    subject: str = "",
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    """The key's row and its secret, which is stored nowhere."""
    actor.require(Capability.ADMINISTER)
    name = name or f"{role} key"
    if role not in KEY_ROLES:
        raise Invalid(f"The role must be one of {', '.join(KEY_ROLES)}.", field="role")
    if subject and role != "agent":
        raise Invalid("Only an agent key can be bound to a subject.", field="subject")
    if len(subject) > limits.NAME_CHARACTERS:
        raise Invalid(f"At most {limits.NAME_CHARACTERS} characters.", field="subject")
    if len(name) > 150:
        raise Invalid("At most 150 characters.", field="name")
    if expires_at and expires_at <= timezone.now():
        raise Invalid("The expiry is in the past.", field="expires_at")
    secret, key_id = PREFIX + secrets.token_urlsafe(32), uuid4()
    with tenant_transaction(actor.tenant_id):
        user = User.objects.create(
            tenant_id=actor.tenant_id,
            username=f"key-{key_id}",
            first_name=name,
            password=make_password(None),
        )
        key = ApiKey.objects.create(
            id=key_id,
            tenant_id=actor.tenant_id,
            user=user,
            name=name,
            role=role,
            prefix=secret[:9],
            digest=_digest(secret),
            subject=subject,
            expires_at=expires_at,
        )
        audit.record(actor=actor, action="key.create", target=key, role=role)
    return key, secret


def revoke_key(*, actor: Actor, key_id: UUID) -> ApiKey:
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id):
        key = ApiKey.objects.filter(tenant_id=actor.tenant_id, id=key_id).first()
        if not key:
            raise NotFound("There is no such key.")
        if not key.revoked_at:
            key.revoked_at = timezone.now()
            key.save(update_fields=["revoked_at"])
            audit.record(actor=actor, action="key.revoke", target=key)
    return key


def authenticate(secret: str) -> Actor:
    """The actor behind a key, counting the request against its tenant's rate limit."""
    rows = query(
        """SELECT k.id, k.tenant_id, k.user_id, k.name, k.role, k.subject, k.expires_at,
                  k.revoked_at, k.last_used_at, t.requests_per_minute
           FROM core_apikey k JOIN core_tenant t ON t.id = k.tenant_id WHERE k.digest = %s""",
        [_digest(secret)],
    )
    if not rows:
        raise BadKey("The API key is not known.")
    key_id, tenant_id, user_id, name, role, subject, expires, revoked, used, limit = rows[0]
    now = timezone.now()
    if revoked:
        raise BadKey("The API key was revoked.")
    if expires and expires <= now:
        raise BadKey("The API key has expired.")
    if limit is not None and _count_request(key_id, now) > limit:
        raise RateLimited(limit, retry_after=60 - now.second)
    if not used or now - used > _USE_PRECISION:
        ApiKey.objects.filter(id=key_id).update(last_used_at=now)
    return Actor(tenant_id, "key", name, KEY_ROLES[role], user_id, key_id, subject)


def actor_for_key(key: ApiKey) -> Actor:
    """Act as a key without its secret, as the console's previews do."""
    capabilities = KEY_ROLES[key.role]
    return Actor(key.tenant_id, "key", key.name, capabilities, key.user_id, key.id, key.subject)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _count_request(key_id: UUID, now: datetime) -> int:
    return query(
        """INSERT INTO core_ratewindow AS w (key_id, minute, requests) VALUES (%s, %s, 1)
           ON CONFLICT (key_id) DO UPDATE SET minute = excluded.minute,
             requests = CASE WHEN w.minute = excluded.minute THEN w.requests + 1 ELSE 1 END
           RETURNING requests""",
        [key_id, now.replace(second=0, microsecond=0)],
    )[0][0]
