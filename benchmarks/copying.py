"""Grows a database by copying one subject's real rows and vectors under new ids."""

import psycopg

HISTORY = (
    "memory_conversation",
    "memory_message",
    "memory_memory",
    "memory_memoryrevision",
    "memory_evidence",
    "memory_episode",
    "recall_entry",
    "recall_entryvector",
)
ID_GAP = 1_000_000


def copy_subject(owner: psycopg.Connection, name: str, *, copies: int, as_others: bool) -> None:
    """The copies belong to new subjects, or else lengthen this subject's own history."""
    found = owner.execute("SELECT subject_id FROM memory_subjectname WHERE name = %s", [name])
    [(subject_id,)] = found.fetchall()
    kept = ("tenant_id",) if as_others else ("tenant_id", "subject_id")
    owner.execute("SET session_replication_role = replica")
    for table in ("memory_subject", "memory_subjectname", *HISTORY) if as_others else HISTORY:
        columns = owner.execute(
            "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = %s",
            [table],
        ).fetchall()
        names = ", ".join(f'"{column}"' for column, _ in columns)
        values = ", ".join(c if c in kept else _copied(table, c, kind) for c, kind in columns)
        whose = "id" if table == "memory_subject" else "subject_id"
        owner.execute(
            f"""INSERT INTO {table} ({names}) SELECT {values}
                FROM generate_series(1, %s) AS copy, {table} WHERE {whose} = %s ORDER BY copy""",
            [copies, subject_id],
        )
    owner.execute("VACUUM ANALYZE")
    owner.execute("CHECKPOINT")


def _copied(table: str, column: str, kind: str) -> str:
    if kind == "uuid":
        return f"md5({column}::text || copy)::uuid"
    if kind == "bigint" and column in ("id", "owner_id"):
        return f"{column} + copy * {ID_GAP}::bigint"
    if column == "name" and table in ("memory_subjectname", "memory_conversation"):
        return "name || '.' || copy"
    return f'"{column}"'
