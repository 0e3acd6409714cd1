"""How a version moves from approved to live to retired. Callers hold the document's lock."""

from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from core import audit
from core.actors import Actor
from core.errors import Invalid
from core.jobs.queue import enqueue
from knowledge import postings
from knowledge.access import BULKY
from knowledge.models import Document, Version

INDEX_JOB = "knowledge.index"
SCHEDULE_JOB = "knowledge.schedule"


def check_times(publish_at: datetime | None, expires_at: datetime | None) -> None:
    if expires_at and expires_at <= max(publish_at or timezone.now(), timezone.now()):
        raise Invalid(
            "The expiry must be in the future, and after publication.", field="expires_at"
        )


def approve(version: Version, publish_at: datetime | None) -> None:
    """Mark the version, without saving it, to go live when it is indexed and its time has come."""
    check_times(publish_at, version.expires_at)
    now = timezone.now()
    version.status, version.publish_at = Version.Status.SCHEDULED, max(publish_at or now, now)
    if version.publish_at > now:
        look_again_at(version, version.publish_at)


def look_again_at(version: Version, moment: datetime) -> None:
    payload = {"document": version.document_id}
    enqueue(SCHEDULE_JOB, tenant_id=version.tenant_id, payload=payload, run_after=moment)


def queue_indexing(version: Version, *, bulk: bool) -> None:
    payload = {"document": version.document_id, "version": version.id}
    version.job_id = enqueue(INDEX_JOB, tenant_id=version.tenant_id, payload=payload, bulk=bulk).id


def advance(document: Document) -> None:
    """Bring the document up to date with the clock. It is safe to call at any time."""
    now = timezone.now()
    due = Q(status=Version.Status.SCHEDULED, indexing=Version.Indexing.READY, publish_at__lte=now)
    versions = document.versions.defer(*BULKY)
    found = list(
        versions.filter(due | Q(status=Version.Status.LIVE)).order_by("publish_at", "number")
    )
    live = next((version for version in found if version.id == document.live_version_id), None)
    for version in found:
        if version is live:
            continue
        if version.has_expired:
            _mark_retired(version, Version.Retirement.EXPIRED, now)
        elif document.latest_number > 1 and _is_overtaken(version):
            _mark_retired(version, Version.Retirement.SUPERSEDED, now)
        else:
            _replace(document, live, version, Version.Retirement.SUPERSEDED)
            live = version
            audit.record(
                actor=Actor.system(document.tenant_id), action="version.go_live", target=live
            )
    if live and live.has_expired:
        _replace(document, live, None, Version.Retirement.EXPIRED)
        audit.record(actor=Actor.system(document.tenant_id), action="version.expire", target=live)


def take_down(document: Document, why: Version.Retirement) -> None:
    """Retire the live version, and cancel every publication that is still to come."""
    scheduled = document.versions.filter(status=Version.Status.SCHEDULED)
    scheduled.update(status=Version.Status.DRAFT, publish_at=None)
    if live := document.versions.defer(*BULKY).filter(status=Version.Status.LIVE).first():
        _replace(document, live, None, why)


def _is_overtaken(version: Version) -> bool:
    """Of two publications the later wins, whichever of them is indexed first."""
    return Version.objects.filter(
        document_id=version.document_id,
        published_at__isnull=False,
        publish_at__gt=version.publish_at,
    ).exists()


def _replace(
    document: Document, old: Version | None, new: Version | None, why: Version.Retirement
) -> None:
    now = timezone.now()
    if old:
        _mark_retired(old, Version.Retirement.EXPIRED if old.has_expired else why, now)
    if new:
        new.status, new.published_at = Version.Status.LIVE, now
        new.save(update_fields=["status", "published_at"])
        document.title = new.title
        if new.expires_at:
            look_again_at(new, new.expires_at)
    document.live_version, document.updated_at = new, now
    document.save(update_fields=["live_version", "title", "updated_at"])
    postings.switch(document.collection_id, old=old, new=new)


def _mark_retired(version: Version, why: Version.Retirement, now: datetime) -> None:
    version.status, version.retirement = Version.Status.RETIRED, why
    version.retired_at = min(now, version.expires_at or now)
    version.save(update_fields=["status", "retirement", "retired_at"])
