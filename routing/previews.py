"""The context that an agent would get if a version were live."""

from dataclasses import replace
from uuid import UUID

from core.actors import Actor, Capability
from core.errors import Conflict, Forbidden
from core.isolation import tenant_transaction
from knowledge import access
from knowledge.access import BULKY, Level
from knowledge.models import Version
from routing.context import build_context
from routing.types import Ask, Context


def preview_context(
    *, actor: Actor, document_id: UUID, number: int, ask: Ask, audience: Actor
) -> Context:
    """With the audience's grants and policy, less memory and what the editor may not read."""
    if audience.tenant_id != actor.tenant_id:
        raise Forbidden("That audience belongs to another tenant.")
    with tenant_transaction(actor.tenant_id):
        editable = access.documents_for(actor, Level.CHANGE).filter(id=document_id)
        draft = access.numbered(Version.objects.filter(document__in=editable).defer(*BULKY), number)
    if draft.indexing != Version.Indexing.READY:
        raise Conflict(draft.error or "This version is still being indexed.")
    ask = replace(ask, subject="", draft=draft, editor=actor)
    return build_context(actor=without_memory(audience), ask=ask, trace=False)


def without_memory(actor: Actor) -> Actor:
    capabilities = actor.capabilities - {Capability.READ_MEMORY}
    return replace(actor, capabilities=capabilities, bound_subject="")
