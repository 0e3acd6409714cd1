"""Fills a database with copies of its one subject: real rows and vectors under new ids."""

import psycopg

TABLES = (
    "memory_subject",
    "memory_subjectname",
    "memory_conversation",
    "memory_message",
    "memory_memory",
    "memory_evidence",
    "recall_entry",
    "recall_entryvector",
)
ID_GAP = 1_000_000


def clone_subject(owner: psycopg.Connection, *, copies: int) -> None:
    owner.execute("SET session_replication_role = replica")
    for table in TABLES:
        columns = owner.execute(
            "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = %s",
            [table],
        ).fetchall()
        names = ", ".join(f'"{name}"' for name, _ in columns)
        values = ", ".join(_copied(table, name, kind) for name, kind in columns)
        owner.execute(
            f"INSERT INTO {table} ({names}) SELECT {values}"
            f" FROM generate_series(1, {copies}) AS copy, LATERAL (TABLE {table} OFFSET 0) AS t"
        )
    owner.execute("VACUUM ANALYZE")
    owner.execute("CHECKPOINT")


def _copied(table: str, name: str, kind: str) -> str:
    if kind == "uuid" and name != "tenant_id":
        return f"md5({name}::text || copy)::uuid"
    if kind == "bigint" and name in ("id", "owner_id"):
        return f"{name} + copy * {ID_GAP}::bigint"
    if (table, name) == ("memory_subjectname", "name"):
        return "name || copy"
    return f'"{name}"'
