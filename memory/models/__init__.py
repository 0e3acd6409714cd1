from memory.models.memories import Evidence, Memory
from memory.models.messages import Conversation, Message
from memory.models.subjects import Subject, SubjectName

__all__ = ["Conversation", "Evidence", "Memory", "Message", "Subject", "SubjectName"]
