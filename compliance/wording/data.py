"""Each table of personal data under a title that anyone can read, and what it is."""

from collections.abc import Mapping
from typing import NamedTuple

from compliance.tables import personal_tables
from compliance.wording.values import spaced


class Words(NamedTuple):
    title: str
    # For the person, in their export: what it is or, if it is left out, why.
    about: str


# By the name that the table has in manifests, previews and receipts, in the order to show them.
TABLES = {
    "conversations": Words("Conversations", "Each conversation that you had with the assistant."),
    "messages": Words("Messages", "What you and the assistant wrote."),
    "memories": Words("Memories", "What was noted about you, and whether it is still used."),
    "episodes": Words("Conversation summaries", "What each conversation was about."),
    "subject": Words("Customer record", "Your name and email address, if they are known."),
    "names": Words("Customer ids", "The references under which you are known."),
    "evidence": Words("Quotes that memories rest on", "Shown with each memory."),
    "revisions": Words("Changes to memories", "Shown with each memory."),
    "conflicts": Words("Memories that disagreed", "Pairs of which only one may be true."),
    "entities": Words("Names mentioned", "People, places and things that memories name."),
    "entity_aliases": Words("Other names for the same thing", "Such as a nickname."),
    "tasks": Words("Tasks", "Work that the assistant took on for you."),
    "task_checkpoints": Words("Progress on tasks", "What the assistant noted as it worked."),
    "memory_files": Words("The assistant's notes", "Notes that it wrote for its own later use."),
    "memory_file_versions": Words("Versions of the notes", "How each note read after a change."),
    "store_items": Words("Saved items", "Other details that the assistant's software saved."),
    "traces": Words(
        "What the assistant was given",
        "Each time that it looked something up before it answered you.",
    ),
    "feedback": Words("Reports of mistakes", "Things reported as wrong or out of date."),
    "privacy_requests": Words("Privacy requests", "Your requests about your data."),
    "audit": Words("Who looked or changed", "Who read or changed your data, and when."),
    "links": Words("Links between memories", "Which memory replaces or supports which."),
    "log": Words("Monthly summaries", "The months in which you had conversations."),
    "merges": Words("Joined records", "When another record of you was joined to this one."),
    "task_details": Words("Links from tasks to memories", "Which memories end with a task."),
    "noted_statements": Words("Links from notes to memories", "Which memory came from which note."),
    "echoes": Words("Places where a memory is repeated", "So that a correction reaches them."),
    "withheld_spans": Words("Places that are out of use", "Parts of messages that are not used."),
    "jobs": Words("Background jobs", "When the system processed your messages or requests."),
    "entries": Words("Search index entries", "Made from your messages and memories, to find them."),
    "bundles": Words("Packed search index", "The entries and codes, shortened for a long history."),
    "entry_vectors": Words("Search codes", "Numbers made from your messages and memories."),
    "store_vectors": Words("Search codes for saved items", "Numbers made from the saved items."),
    "exports": Words("Exports", "Earlier copies of this same data."),
    "erasures": Words("Erasure receipts", "They hold only dates and counts."),
    "legal_holds": Words("Legal holds", "If there are any, they are the organisation's records."),
    "imported_items": Words("Notes of imports", "Which of the above came from another system."),
    "stored_responses": Words("Recent confirmations", "Copies of the above, deleted after a day."),
    "unanswered_questions": Words(
        "Unanswered questions", "Marks on those of the questions above that no document answered."
    ),
    "webhook_deliveries": Words(
        "Notices to other systems", "They hold only references to the above."
    ),
    "tombstones": Words(
        "Markers of erased data",
        "Scrambled codes that keep erased data from being stored again. They cannot be read.",
    ),
}
# Counts in a preview or a receipt that are not of a whole table.
_OTHER_COUNTS = {
    "shared_memories": "Shared memories",
    "memories_rewritten": "Memories that stay, without the erased words",
}
# What is stored about anyone who has only made a request.
_PAPERWORK = {"subject", "names", "merges", "privacy_requests", "audit", "jobs"}


def title(name: str) -> str:
    if name in TABLES:
        return TABLES[name].title
    return _OTHER_COUNTS.get(name) or spaced(name).capitalize()


def title_of_model(label: str) -> str:
    names = {table.model._meta.label_lower: table.name for table in personal_tables()}
    return title(names.get(label, label.rpartition(".")[2]))


def counted(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    names = [*TABLES, *sorted(counts.keys() - TABLES.keys())]
    return [(title(name), counts[name]) for name in names if counts.get(name)]


def is_only_paperwork(counts: Mapping[str, int]) -> bool:
    exported = {table.name for table in personal_tables() if isinstance(table.rules.export, str)}
    return not any(counts.get(name) for name in exported - _PAPERWORK)
