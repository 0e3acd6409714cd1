"""Who is acting, and what they may do."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal
from uuid import UUID

from core.errors import Forbidden, Invalid


class Capability(StrEnum):
    READ_DOCUMENTS = "read documents"
    EDIT_DOCUMENTS = "edit documents"
    PUBLISH_DOCUMENTS = "publish documents"
    READ_MEMORY = "read memory"
    WRITE_MEMORY = "write memory"
    REVIEW_MEMORY = "review memory"
    HANDLE_PRIVACY = "handle privacy requests"
    ADMINISTER = "administer the tenant"


_EVERYTHING = frozenset(Capability)
_AGENT = frozenset({Capability.READ_DOCUMENTS, Capability.READ_MEMORY, Capability.WRITE_MEMORY})
_EDITOR = frozenset({Capability.READ_DOCUMENTS, Capability.EDIT_DOCUMENTS})
_PUBLISHER = _EDITOR | {Capability.PUBLISH_DOCUMENTS}
_PRIVACY = frozenset({Capability.READ_MEMORY, Capability.HANDLE_PRIVACY})

KEY_ROLES = {"agent": _AGENT, "editor": _PUBLISHER, "privacy": _PRIVACY, "admin": _EVERYTHING}
# Django groups of these names exist after every migration.
STAFF_ROLES = {
    "Support": _AGENT | {Capability.REVIEW_MEMORY},
    "Editor": _EDITOR,
    "Publisher": _PUBLISHER,
    "Privacy officer": _PRIVACY,
    "Tenant admin": _EVERYTHING,
}


@dataclass(frozen=True)
class Actor:
    tenant_id: UUID
    kind: Literal["key", "staff", "system"]
    name: str
    capabilities: frozenset[Capability]
    # A key has a user of its own, so that grants and authorship treat keys and staff alike.
    user_id: int | None = None
    key_id: UUID | None = None
    # The caller's name for the only subject that this actor may touch.
    bound_subject: str = ""

    @classmethod
    def system(cls, tenant_id: UUID, name: str = "Kithbase") -> "Actor":
        """Background work and the operator's commands."""
        return cls(tenant_id, "system", name, _EVERYTHING)

    def can(self, capability: Capability) -> bool:
        return capability in self.capabilities

    def require(self, capability: Capability) -> None:
        if not self.can(capability):
            holder = "This key's role" if self.kind == "key" else "Your role"
            raise Forbidden(f"{holder} may not {capability}.")

    def optional_subject(self, requested: str | None) -> str:
        """The subject that a request is about, or "". A bound key needs to name none."""
        if self.bound_subject and requested and requested != self.bound_subject:
            raise Forbidden("This key is bound to another subject.", field="subject")
        return requested or self.bound_subject

    def subject(self, requested: str | None) -> str:
        if name := self.optional_subject(requested):
            return name
        raise Invalid("This field is required.", field="subject")
