"""The one way into the memory tables: load what is believed, admit statements, save and index."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from memory.conflicts.comparing import Comparisons
from memory.conflicts.types import Judge
from memory.entities.mentions import record_entities_of
from memory.models import Evidence, Memory, Message, Subject
from memory.outcomes import Outcome
from memory.pipeline import promotion
from memory.pipeline.beliefs import Admission, Beliefs
from memory.pipeline.changeset import Changeset
from memory.pipeline.known import KnownMemories, Mention, said
from memory.policy import policy_of
from memory.reader.types import Candidate, Span
from memory.recall.bundles.packing import Owner
from memory.recall.indexing import index_new_memories

Scope = Memory.Scope


class MemoryWriter:
    """Use it in the subject's transaction and under their lock. Nothing is written before `save`.

    To judge before the lock is taken: `load`, then `judge` outside any transaction, then
    `catch_up` once the lock is held.
    """

    def __init__(
        self,
        tenant_id: UUID,
        subject_id: UUID | None,
        editor_id: int | None = None,
        *,
        whole: bool = False,
        ignoring: Collection[UUID] = (),
    ) -> None:
        """`whole` is for work on every memory. Those it is `ignoring` are about to go."""
        self.tenant_id = tenant_id
        self.subject_id = subject_id
        self.policy = policy_of(tenant_id)
        self.changes = Changeset(editor_id)
        # By source and text: a memory that is read again keeps the id that callers know.
        self.known_ids: dict[tuple[UUID | None, str], UUID] = {}
        self._whole, self._ignoring = whole, ignoring
        self._beliefs: dict[str, Beliefs] = {}
        self._candidates: dict[UUID, Candidate] = {}
        self._comparisons = Comparisons()
        self._foreseen: dict[str, list[Memory]] = {}

    def load(self, candidates: Sequence[Candidate], messages: Mapping[str, Message]) -> None:
        """What is believed near these candidates, given in the order they were said."""
        for candidate in candidates:
            draft = self.draft_from(candidate, messages)
            self._foreseen.setdefault(draft.project, []).append(draft)
        for project, drafts in self._foreseen.items():
            self.beliefs(project).known.load_near(drafts)

    def judge(self, judge: Judge) -> None:
        pairs = [
            pair
            for project, drafts in self._foreseen.items()
            for pair in self._beliefs[project].foresee(drafts)
        ]
        self._comparisons.judge(pairs, judge)

    def catch_up(self) -> None:
        """Verdicts are kept, so only a memory that another writer added is still to be judged."""
        if not all(beliefs.known.is_current() for beliefs in self._beliefs.values()):
            self.start_afresh()

    def start_afresh(self) -> None:
        self.changes, self._ignoring = Changeset(self.changes.editor_id), ()
        self._beliefs.clear()

    def beliefs(self, project: str) -> Beliefs:
        """Scopes are kept apart: what is said in one project closes nothing outside it."""
        if project not in self._beliefs:
            owner = Owner(self.tenant_id, self.subject_id, project)
            known = KnownMemories(owner, whole=self._whole, ignoring=self._ignoring)
            known.load_near(self._foreseen.get(project, []))
            self._beliefs[project] = Beliefs(known, self.policy, self.changes, self._comparisons)
        return self._beliefs[project]

    def from_messages(self, candidate: Candidate, messages: Mapping[str, Message]) -> Admission:
        """`messages` holds those that the candidate's spans name, by `str(message.id)`."""
        cited = [(span, messages[span.turn_id]) for span in candidate.spans]
        source = cited[0][1]
        draft = self.draft_from(candidate, messages)
        for text in (candidate.text_if_no_change, candidate.text):
            draft.id = self.known_ids.pop((source.id, text), draft.id)
        admission = self.admit(draft, candidate, _mentions(candidate, messages))
        self.changes.evidence += [
            Evidence(
                tenant_id=self.tenant_id,
                subject_id=message.subject_id,
                memory=admission.memory,
                message=message,
                start=span.start,
                end=span.end,
                answer_id=None if message.role == source.role else source.id,
            )
            for span, message in cited
        ]
        return admission

    def draft_from(self, candidate: Candidate, messages: Mapping[str, Message]) -> Memory:
        source, mentions = messages[candidate.spans[0].turn_id], _mentions(candidate, messages)
        conversations = len({mention.conversation_id for mention in mentions})
        return self.draft(
            candidate,
            promotion.standing(candidate, self.policy, conversations=conversations),
            said_at=max(mention.said_at for mention in mentions),
            project=source.project,
            agent_id=source.agent_id,
            source_id=source.id,
            speaker=source.name if source.role == "user" else "",
            origin=_origin(candidate, source),
            created_at=source.created_at,
        )

    def draft(
        self,
        candidate: Candidate,
        standing: promotion.InitialStatus,
        *,
        said_at: datetime,
        project: str,
        **fields: Any,
    ) -> Memory:
        personal = Scope.SUBJECT_PROJECT if project else Scope.SUBJECT
        shared = Scope.PROJECT if project else Scope.TENANT
        expiry = promotion.expiry(candidate, self.policy, status=standing.status, said_at=said_at)
        return Memory(
            tenant_id=self.tenant_id,
            subject_id=self.subject_id,
            project=project,
            scope=personal if self.subject_id else shared,
            type=candidate.type,
            text=candidate.text,
            field=candidate.field_name,
            value=candidate.value,
            about_other=candidate.about_other,
            status=standing.status,
            status_reason=standing.reason,
            confidence=candidate.confidence,
            sensitivity=candidate.sensitivity,
            temporary=candidate.temporary,
            stated_at=said_at,
            affirmed_at=said_at,
            valid_from=candidate.valid_from or said_at,
            expires_at=expiry,
            claim=candidate.claim,
            **{"origin": candidate.origin, **fields},
        )

    def admit(
        self,
        draft: Memory,
        candidate: Candidate,
        mentions: Sequence[Mention] = (),
        *,
        may_join: bool = True,
    ) -> Admission:
        self._candidates[draft.id] = candidate
        return self.beliefs(draft.project).admit(draft, candidate, mentions, may_join=may_join)

    def take_effect(self, memory: Memory) -> None:
        """Apply a stored memory that has just been activated or reworded."""
        self.beliefs(memory.project).take_effect(memory)

    def save(self) -> None:
        self.changes.save()
        for beliefs in self._beliefs.values():
            for first, rest, message_ids in beliefs.splits:
                evidence = Evidence.objects.filter(memory=rest)
                evidence.filter(message__in=message_ids).update(memory=first)
                evidence.filter(answer_id__in=message_ids).update(memory=first)
        created = list(self.changes.created.values())
        read = [self._candidates.get(memory.id) for memory in created]
        if created:
            same = zip(created, read, strict=True)
            index_new_memories(
                created, [c.vector if c and c.text == m.text else None for m, c in same]
            )
        record_entities_of({m: c.entities for m, c in zip(created, read, strict=True) if c})


def reconcile(subject: Subject) -> None:
    """Relate a subject's memories afresh, as after a merge, in their transaction, locked."""
    writer = MemoryWriter(subject.tenant_id, subject.id, whole=True)
    for project in set(subject.memories.values_list("project", flat=True)):
        beliefs = writer.beliefs(project)
        for memory in sorted(beliefs.known.memories, key=said):
            if memory.status == Memory.Status.ACTIVE:
                beliefs.take_effect(memory)
    writer.save()


def _mentions(candidate: Candidate, messages: Mapping[str, Message]) -> list[Mention]:
    cited = [messages[span.turn_id] for span in candidate.spans]
    own = [message for message in cited if message.role == cited[0].role]
    return [Mention(message.occurred_at, message.id, message.conversation_id) for message in own]


def _origin(candidate: Candidate, source: Message) -> str:
    """An inference stays marked as one, wherever its evidence came from."""
    imported = source.imported and candidate.origin == Memory.Origin.STATED
    return Memory.Origin.IMPORTED if imported else candidate.origin


def is_decided(message: Message, span: Span) -> bool:
    outcomes = map(Outcome.from_json, message.outcomes)
    return any(outcome.is_final and outcome.overlaps(span.start, span.end) for outcome in outcomes)


def note_admission(
    candidate: Candidate, admission: Admission, messages: Mapping[str, Message]
) -> None:
    speaker = messages[candidate.spans[0].turn_id].role
    for span in candidate.spans:
        if messages[span.turn_id].role == speaker:
            outcome = Outcome(
                admission.result, admission.reason, span.start, span.end, admission.memory.id
            )
            messages[span.turn_id].outcomes.append(outcome.to_json())
