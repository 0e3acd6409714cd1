"""Answers are plain dictionaries, so a newer server's fields arrive too. Times are ISO 8601."""

from typing import Any, Literal, TypedDict

Scope = Literal["subject", "subject_project", "project", "tenant"]
Route = Literal["knowledge", "memory", "both", "none"]
MemoryType = Literal[
    "preference", "fact", "constraint", "decision", "lesson", "event", "procedure", "task"
]
TaskStatus = Literal["open", "in_progress", "blocked", "done", "failed", "cancelled", "expired"]


class Evidence(TypedDict):
    conversation: str
    message_id: str
    start: int
    end: int
    quote: str


class Memory(TypedDict):
    id: str
    type: MemoryType
    scope: Scope
    subject: str | None
    project: str | None
    text: str
    status: str
    origin: str
    confidence: float
    unverified: bool
    disputed: bool
    revision: int
    valid_from: str
    valid_to: str | None
    expires_at: str | None
    metadata: dict[str, Any]
    evidence: list[Evidence]


class History(TypedDict):
    memories: list[Memory]
    revisions: list[dict[str, Any]]


class Recollection(TypedDict):
    source: Literal["memory", "message"]
    id: str
    scope: Scope
    text: str
    score: float
    reason: str
    relevant: bool
    status: str
    unverified: bool
    disputed: bool
    occurred_at: str
    evidence: list[Evidence]


class Recollections(TypedDict):
    results: list[Recollection]
    degraded: list[str]


class Passage(TypedDict):
    document_id: str
    external_id: str
    version: int
    title: str
    heading: str
    page: int | None
    start: int
    end: int
    text: str
    score: float
    reason: str
    url: str
    metadata: dict[str, Any]


class Passages(TypedDict):
    results: list[Passage]
    degraded: list[str]


class Context(TypedDict):
    route: Route
    route_reason: str
    memory: list[Recollection]
    knowledge: list[Passage]
    prompt: str
    tokens: int
    omitted: dict[str, int]
    degraded: list[str]
    trace: str


class Captured(TypedDict):
    job: str
    added: int
    message_ids: list[str]


class SavedDocument(TypedDict):
    id: str
    external_id: str
    version: int
    unchanged: bool
    job: str


class Accepted(TypedDict):
    id: str
    job: str


class Job(TypedDict):
    id: str
    status: Literal["queued", "running", "done", "failed"]
    error: str | None
    result: dict[str, Any] | None


class ProfileSection(TypedDict):
    name: str
    memories: list[Memory]
    omitted: int


class Profile(TypedDict):
    sections: list[ProfileSection]
    text: str


class Episode(TypedDict):
    id: str
    conversation: str
    started_at: str
    ended_at: str
    outcome: str
    mood: str
    memories: list[str]
    text: str


class Merge(TypedDict):
    moved: dict[str, int]
    joined_conversations: int
    preview: bool


class Task(TypedDict):
    id: str
    subject: str | None
    project: str
    title: str
    status: TaskStatus
    state: dict[str, Any]
    holder: str | None
    lease_expires_at: str | None
    expires_at: str | None


class Checkpoint(TypedDict):
    status: TaskStatus
    note: str
    state: dict[str, Any] | None
    holder: str
    created_at: str


class ClaimedTask(Task):
    claim: str
    progress: list[Checkpoint]
