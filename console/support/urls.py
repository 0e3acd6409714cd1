from functools import partial

from django.urls import path

from console.navigation import Section, SidebarLink, Waiting
from console.support import (
    block,
    conversation,
    customer,
    finding,
    memory_page,
    merging,
    open_cases,
    queues,
    redaction,
    traces,
)
from core.actors import Actor, Capability

_CUSTOMER = "customers/<uuid:subject_id>/"
_CONVERSATION = "customers/conversations/<uuid:conversation_id>/"
_MEMORY = "customers/memories/<uuid:memory_id>/"
_MESSAGE = "customers/messages/<uuid:message_id>/"
_SUPPORT = Capability.REVIEW_MEMORY

urlpatterns = [
    path("customers/", finding.FindCustomer.as_view(), name="customers"),
    path(_CUSTOMER, customer.Customer.as_view(), name="customer"),
    path(f"{_CUSTOMER}details/", customer.Details.as_view(), name="customer_details"),
    path(f"{_CUSTOMER}history/", customer.History.as_view(), name="customer_history"),
    path(f"{_CUSTOMER}conversations/", customer.Conversations.as_view(), name="conversations"),
    path(f"{_CUSTOMER}notes/", customer.Notes.as_view(), name="customer_notes"),
    path(f"{_CUSTOMER}given/", traces.Traces.as_view(), name="customer_traces"),
    path(f"{_CUSTOMER}now/", block.BlockNow.as_view(), name="customer_block"),
    path(f"{_CUSTOMER}merge/", merging.FindOther.as_view(), name="merge"),
    path(f"{_CUSTOMER}merge/<uuid:other_id>/", merging.Merge.as_view(), name="merge"),
    path(_CONVERSATION, conversation.Transcript.as_view(), name="conversation"),
    path(
        f"{_CONVERSATION}<uuid:message_id>/", conversation.Transcript.as_view(), name="conversation"
    ),
    path(_MEMORY, memory_page.MemoryPage.as_view(), name="memory"),
    path(f"{_MEMORY}redact/", redaction.RedactMemory.as_view(), name="redact_memory"),
    path(f"{_MESSAGE}redact/", redaction.RedactMessage.as_view(), name="redact_message"),
    path("open-cases/", open_cases.OpenCases.as_view(), name="open_cases"),
    path("customers/given/<uuid:trace_id>/", traces.Given.as_view(), name="trace"),
    path("review/", queues.Review.as_view(), name="review"),
    path("shared-memories/", memory_page.SharedMemories.as_view(), name="shared_memories"),
]


def _count(queue: str, actor: Actor) -> int:
    return queues.QUEUES[queue].rows(actor).count()


section = Section(
    "Support",
    entries=[
        SidebarLink("Customers", "person_search", "customers", _SUPPORT),
        SidebarLink("Open cases", "support_agent", "open_cases", _SUPPORT),
        SidebarLink("Review queue", "rule", "review", _SUPPORT),
        SidebarLink("Shared memories", "groups", "shared_memories", _SUPPORT),
    ],
    waiting=[
        Waiting(label, partial(_count, queue), "review", _SUPPORT, f"queue={queue}")
        for queue, label in {
            "forget": "Requests to forget",
            "candidates": "Memories to confirm",
            "conflicts": "Conflicts to decide",
            "quarantined": "Quarantined texts",
            "reported": "Items reported wrong",
        }.items()
    ],
)
