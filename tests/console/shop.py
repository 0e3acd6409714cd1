"""A tenant with something on every page."""

from uuid import uuid4

from django.utils import timezone

from core.actors import Actor
from core.isolation import all_subjects_transaction
from core.jobs.status import finish_jobs
from core.keys import actor_for_key, create_key
from core.models import Job
from core.staff import create_reader_group, create_staff, set_reader_groups, update_staff
from core.tenants import ensure_tenant
from core.webhooks.managing import create_webhook
from knowledge.access import Level
from knowledge.actions.collections import create_collection
from knowledge.actions.drafting import save_document
from knowledge.actions.grants import Grantee, set_grant
from knowledge.actions.sources import create_source
from knowledge.actions.submissions import Submission
from memory.actions.capture import capture
from routing.context import build_context
from routing.policies import save_policy
from routing.types import Ask

QUESTION = "How many days do I have to return an item?"


def stock(tenant_name, words, author=None):
    """Add one of everything, with `words` in each name and text. Returns the ids in addresses."""
    actor = author or Actor.system(ensure_tenant(tenant_name).id)
    name = f"{words} {uuid4().hex[:6]}"
    key, _ = create_key(actor=actor, role="agent", name=name)
    person = create_staff(actor=actor, username=uuid4().hex, password="unused", roles=["Editor"])
    update_staff(actor=actor, user_id=person.id, name=name, roles=["Editor"])
    create_reader_group(actor=actor, name=name)
    set_reader_groups(actor=actor, user_id=person.id, names=[name])
    policy = save_policy(actor=actor, settings={"name": name}, keys=[key.id])
    collection = create_collection(actor=actor, name=name, description=words)
    set_grant(actor=actor, target=collection, grantee=Grantee("group", name), level=Level.VIEW)

    events = ["memory.changed", "document.published"]
    webhook = create_webhook(actor=actor, url=f"https://crm.invalid/{words}", events=events)

    for days in (14, 30):
        text = f"# {words}\n\nYou can return an item within {days} days.\n\n{words} {days}"
        submission = Submission(
            text.encode(), filename=f"{name}.md", title=name, metadata={words: words}
        )
        document = save_document(
            actor=actor, external_id="returns", submission=submission, note=words
        )
        finish_jobs(actor.tenant_id)
    save_document(
        actor=actor, external_id=name, submission=Submission(words, title=name), publish=False
    )
    for grantee in (Grantee("key", str(key.id)), Grantee("user", person.username)):
        set_grant(actor=actor, target=document.document, grantee=grantee, level=Level.VIEW)

    site = create_source(
        actor=actor, name=name, kind="website", url="https://help.example/", every_minutes=None
    )
    with all_subjects_transaction(actor.tenant_id):
        site.pages.create(
            tenant=site.tenant, external_id=name, run=0, outcome="failed", message=words
        )

    agent = actor_for_key(key)
    said = [{"role": "user", "content": f"I live in Leeds. My nickname is {words}"}]
    capture(actor=agent, subject=name, conversation=name, messages=said)
    finish_jobs(actor.tenant_id)
    for question in (QUESTION, f"Helicopters? {words}"):
        ask = Ask(question, subject=name, conversation=name, route="both")
        build_context(actor=agent, ask=ask)
    build_context(actor=agent, ask=Ask(f"{name} zeppelin", route="knowledge", reader_groups=[]))
    with all_subjects_transaction(actor.tenant_id):
        Job.objects.create(
            tenant_id=actor.tenant_id,
            kind="knowledge.index",
            status="failed",
            error=words,
            finished_at=timezone.now(),
        )
    return {
        "document_id": document.document.id,
        "number": document.version.number,
        "collection_id": collection.id,
        "source_id": site.id,
        "webhook_id": webhook.id,
        "key_id": key.id,
        "user_id": person.id,
        "policy_id": policy.id,
    }
