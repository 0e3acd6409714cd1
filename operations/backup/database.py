"""Dumping and loading Kithbase's tables with the bundled PostgreSQL programs."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, Any

import psycopg
from django.conf import settings
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from config.postgres import program
from core.database import admin_connection
from core.errors import Unavailable
from core.hosting import table_prefixes
from core.schema import close_to_other_roles, schema_lock
from memory.recall.functions import EMPTY_BUNDLE_FUNCTION

_VECTOR_SCHEMA = re.compile(rb'(\w+|"[^"]+")(?=\.halfvec)')
_POLICY = sql.Identifier("kithbase_backup")


def dump(target: IO[bytes]) -> None:
    """One snapshot of the tables. The queue's are left out: they hold only wake-ups."""
    with _seeing_every_row() as (flags, options):
        tables = [f"--table=public.{prefix}*" for prefix in table_prefixes()]
        flags = ["--format=custom", *tables, "--no-password", *flags]
        connection, env = _connection()
        env["PGOPTIONS"] = options
        with _running("pg_dump", connection, *flags, env=env, stdout=subprocess.PIPE) as process:
            shutil.copyfileobj(process.stdout, target)


def load(source: IO[bytes]) -> None:
    """Replace the tables in one transaction, so that a failure leaves the old ones."""
    connection, env = _connection()
    flags = ["--no-psqlrc", "--no-password", "--quiet", "--set=ON_ERROR_STOP=1"]
    with admin_connection() as owner:
        drop = _drop_tables(owner)
        [(vector_schema,)] = owner.execute(
            "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
        )
    with _running(
        "psql", connection, *flags, env=env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as psql:
        psql.stdin.write(b"BEGIN;\n" + drop + EMPTY_BUNDLE_FUNCTION.encode())
        _write_script(source, psql.stdin, vector_schema.encode())
        psql.stdin.write(b"COMMIT;\n")
    with admin_connection() as owner:
        close_to_other_roles(owner)
        _drop_policies(owner)
        owner.execute("ANALYZE")


def _write_script(source: IO[bytes], target: IO[bytes], vector_schema: bytes) -> None:
    # Backups of earlier releases hold every table of `public`, which must make way.
    flags = [
        "--clean",
        "--if-exists",
        "--file=-",
        "--no-owner",
        "--no-privileges",
        "--no-tablespaces",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with ThreadPoolExecutor(1) as pool, _running("pg_restore", *flags, **pipes) as process:
        feeding = pool.submit(_feed, source, process.stdin)
        target.writelines(_for_this_server(process.stdout, vector_schema))
        feeding.result()


def _for_this_server(script: Iterable[bytes], vector_schema: bytes) -> Iterator[bytes]:
    """It may keep pgvector in another schema, and before PostgreSQL 17 it lacks one setting."""
    is_data = False
    for line in script:
        if is_data:
            is_data = line != b"\\.\n"
            yield line
        elif line != b"SET transaction_timeout = 0;\n":
            is_data = line.startswith(b"COPY ")
            yield _VECTOR_SCHEMA.sub(lambda _: vector_schema, line)


def _feed(source: IO[bytes], pipe: IO[bytes]) -> None:
    with suppress(BrokenPipeError), pipe:
        shutil.copyfileobj(source, pipe)


def _drop_tables(owner: psycopg.Connection) -> bytes:
    """All that the dump would cover, including tables that are newer than the backup."""
    tables = owner.execute(
        """SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace
           AND relkind = 'r' AND relname ^@ ANY(%s)""",
        [table_prefixes()],
    )
    names = [sql.Identifier("public", name) for (name,) in tables]
    statement = sql.SQL("DROP TABLE {} CASCADE;\n").format(sql.SQL(", ").join(names))
    return statement.as_bytes(owner) if names else b""


@contextmanager
def _seeing_every_row() -> Iterator[tuple[list[str], str]]:
    """Forced row-level security binds an ordinary owner too, so it gets a policy for the dump."""
    with admin_connection() as owner:
        [(bypasses, owns_database)] = owner.execute(
            """SELECT rolsuper OR rolbypassrls, pg_has_role('pg_database_owner', 'USAGE')
               FROM pg_roles WHERE rolname = current_user"""
        )
    if bypasses:
        yield [], ""
        return
    if not owns_database:
        raise Unavailable(
            "The role in KITHBASE_ADMIN_DATABASE_URL cannot read every row. "
            "Make it the database's owner, or give it BYPASSRLS."
        )
    create = sql.SQL(
        "CREATE POLICY {} ON {} FOR SELECT TO pg_database_owner"
        " USING (current_setting('kithbase.reach', true) = 'backup')"
    )
    # The lock keeps a migration from adding a table that the dump would see as empty.
    with schema_lock() as owner:
        _drop_policies(owner)
        try:
            for table in _isolated_tables(owner):
                owner.execute(create.format(_POLICY, table))
            yield ["--enable-row-security"], "-c kithbase.reach=backup"
        finally:
            _drop_policies(owner)


def _isolated_tables(owner: psycopg.Connection) -> list[sql.Identifier]:
    tables = owner.execute(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND rowsecurity"
        " AND tablename ^@ ANY(%s)",
        [table_prefixes()],
    )
    return [sql.Identifier("public", name) for (name,) in tables]


def _drop_policies(owner: psycopg.Connection) -> None:
    tables = owner.execute("SELECT tablename FROM pg_policies WHERE policyname = 'kithbase_backup'")
    for (name,) in tables.fetchall():
        owner.execute(sql.SQL("DROP POLICY {} ON {}").format(_POLICY, sql.Identifier(name)))


def _connection() -> tuple[str, dict[str, str]]:
    """The password goes in the environment, where other users cannot list it."""
    options: dict[str, Any] = conninfo_to_dict(settings.KITHBASE_ADMIN_CONNINFO)
    secret = {"PGPASSWORD": options.pop("password")} if "password" in options else {}
    return f"--dbname={make_conninfo('', **options)}", {**os.environ, **secret}


@contextmanager
def _running(name: str, *arguments: str, **options: Any) -> Iterator[Any]:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen([program(name), *arguments], stderr=log, **options)
        try:
            with process:
                try:
                    yield process
                except BaseException:
                    process.kill()
                    # Closing would flush to the dead process, and hide the real error.
                    if process.stdin:
                        with suppress(BrokenPipeError):
                            process.stdin.close()
                    raise
        except BrokenPipeError:
            # It stopped reading and its log says why, unless the pipe was another program's.
            if not log.seek(0, os.SEEK_END):
                raise
        if process.returncode:
            log.seek(0)
            causes = [line.strip() for line in log if "error" in line.lower()]
            raise Unavailable(f"{name} failed: {causes[0] if causes else process.returncode}")
