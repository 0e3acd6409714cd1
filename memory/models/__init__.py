from memory.models.agent_tasks import AgentTask, TaskCheckpoint, TaskDetail
from memory.models.history import MemoryConflict, MemoryLink, MemoryRevision
from memory.models.holds import LegalHold
from memory.models.layers import EntityAlias, EntityMention, Episode, LogEntry
from memory.models.memories import KINDS, Echo, Evidence, Memory
from memory.models.merges import SubjectMerge
from memory.models.messages import Conversation, Message
from memory.models.policy import LONGEST_DAYS, PromotionPolicy
from memory.models.subjects import Subject, SubjectName
from memory.models.validity import MemoryQuerySet

__all__ = [
    "KINDS",
    "LONGEST_DAYS",
    "AgentTask",
    "Conversation",
    "Echo",
    "EntityAlias",
    "EntityMention",
    "Episode",
    "Evidence",
    "LegalHold",
    "LogEntry",
    "Memory",
    "MemoryConflict",
    "MemoryLink",
    "MemoryQuerySet",
    "MemoryRevision",
    "Message",
    "PromotionPolicy",
    "Subject",
    "SubjectMerge",
    "SubjectName",
    "TaskCheckpoint",
    "TaskDetail",
]
