"""How a document's versions bear on each other, so that an older text never undoes a newer one.

Call these inside the tenant's transaction, and those that write with the document's lock.
"""

from datetime import datetime
from typing import Literal

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from core import audit
from core.actors import Actor
from core.errors import Conflict
from knowledge.access import BULKY
from knowledge.models import Document, Version

Status = Version.Status
# None is no expiry, and "same" that of the version which the new one follows.
Expiry = datetime | Literal["same"] | None

_FAILED = Q(indexing=Version.Indexing.FAILED)
_DISCARDED = Q(retirement=Version.Retirement.DISCARDED)
_LATER = Version.objects.filter(document=OuterRef("document"), number__gt=OuterRef("number"))
IS_NEWEST = ~_DISCARDED & ~Q(Exists(_LATER.exclude(_DISCARDED)))
IS_OVERTAKEN = Q(Exists(_LATER.exclude(published_at=None)))


def working_version(document: Document) -> Version | None:
    """The version that the next one follows: the newest, unless it is for later or of no use."""
    usable = document.versions.defer(*BULKY).exclude(_DISCARDED).exclude(_FAILED & ~Q(file=""))
    usable = usable.order_by("number")
    for_now = usable.exclude(_is_for_later()).exclude(status=Status.RETIRED)
    current = for_now.filter(Q(status=Status.LIVE) | ~IS_OVERTAKEN)
    return current.last() or usable.last()


def inherited_expiry(version: Version | None, publish_at: datetime | None) -> datetime | None:
    """Correcting an offer's wording must not make the offer last for ever."""
    expiry = version.expires_at if version else None
    return expiry if expiry and expiry > max(publish_at or timezone.now(), timezone.now()) else None


def scheduled_before(document: Document, number: int) -> list[Version]:
    """The versions that were written before this number and have yet to go live, soonest first."""
    waiting = document.versions.filter(_is_for_later(), number__lt=number).exclude(_FAILED)
    return list(waiting.defer(*BULKY).order_by("publish_at"))


def due_to_undo(version: Version) -> list[Version]:
    """The older versions whose schedule will replace this approved one."""
    if version.number == 1 or version.status not in (Status.LIVE, Status.SCHEDULED):
        return []
    older, start = scheduled_before(version.document, version.number), version.publish_at
    return [each for each in older if each.publish_at and start and each.publish_at > start]


def undoing_schedules() -> QuerySet[Version]:
    """Scheduled versions that will replace one written after them."""
    sooner = _LATER.filter(
        status__in=[Status.LIVE, Status.SCHEDULED], publish_at__lt=OuterRef("publish_at")
    )
    return Version.objects.filter(_is_for_later(), Exists(sooner.exclude(_FAILED))).exclude(_FAILED)


def missed_by(version: Version) -> Version | None:
    """The live version, if it went live only after this unapproved one had been written."""
    if version.status not in (Status.DRAFT, Status.IN_REVIEW) or version.number == 1:
        return None
    earlier = Version.objects.filter(document=version.document_id, number__lt=version.number)
    return (
        earlier.filter(status=Status.LIVE, publish_at__gt=version.created_at).defer(*BULKY).first()
    )


def warnings_about(version: Version) -> list[str]:
    warnings = [
        f"Version {each.number} was written earlier, but will replace version {version.number} "
        f"on {timezone.localtime(each.publish_at):%d %b %Y at %H:%M %Z}. "
        "Make the same change there, or cancel its schedule."
        for each in due_to_undo(version)
    ]
    if live := missed_by(version):
        warnings.append(
            f"Version {live.number} went live after version {version.number} was written. "
            "Compare them before you publish."
        )
    return warnings


def overtaken_by(version: Version) -> Version | None:
    """A later version that has been published, or is only waiting to be indexed."""
    on_its_way = Q(status=Status.SCHEDULED, publish_at__lte=timezone.now()) & ~_FAILED
    later = Version.objects.filter(document=version.document_id, number__gt=version.number)
    published = later.filter(Q(published_at__isnull=False) | on_its_way)
    return published.defer(*BULKY).order_by("number").last()


def refuse_if_overtaken(version: Version) -> None:
    if later := overtaken_by(version):
        raise Conflict(
            f"Version {later.number} was written and published after version {version.number}, "
            "which would undo it. To use the older text, save it as a new version."
        )


def take_over(actor: Actor, version: Version, *, cancel_scheduled: bool = False) -> None:
    """Earlier versions leave the review queue when a later one is sent there or approved."""
    if version.number == 1:
        return
    earlier = Version.objects.filter(document=version.document_id, number__lt=version.number)
    displaced = Q(status=Status.IN_REVIEW)
    if cancel_scheduled:
        displaced |= _is_for_later() & Q(publish_at__gte=version.publish_at)
    if found := list(earlier.filter(displaced).only("id")):
        earlier.filter(id__in=[each.id for each in found]).update(
            status=Status.DRAFT, publish_at=None
        )
        audit.record_each(actor=actor, action="version.return_to_draft", targets=found)


def _is_for_later() -> Q:
    return Q(status=Status.SCHEDULED, publish_at__gt=timezone.now())
