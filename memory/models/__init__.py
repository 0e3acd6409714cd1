from memory.models.agent_tasks import AgentTask, TaskCheckpoint, TaskDetail
from memory.models.layers import EntityAlias, EntityMention, Episode, LogEntry
from memory.models.memories import Evidence, Memory
from memory.models.merges import SubjectMerge
from memory.models.messages import Conversation, Message
from memory.models.subjects import Subject, SubjectName

__all__ = [
    "AgentTask",
    "Conversation",
    "EntityAlias",
    "EntityMention",
    "Episode",
    "Evidence",
    "LogEntry",
    "Memory",
    "Message",
    "Subject",
    "SubjectMerge",
    "SubjectName",
    "TaskCheckpoint",
    "TaskDetail",
]
