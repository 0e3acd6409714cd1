"""Kombu's PostgreSQL queue, without the schema changes that it makes on every connection.

As shipped, each connection drops and creates the queue's trigger. DROP TRIGGER takes a shared
lock and then an exclusive one, so two at once deadlock. Each also LISTENs, even a sender that
never reads, whose notifications then pile up in the server.
"""

from typing import Any

from kombu.transport import pgmq


class Channel(pgmq.Channel):
    def _new_queue(self, queue: str, **options: Any) -> None:
        name = self._queue_name(queue)
        assert self.pgmq.pool
        with self.pgmq.pool.connection() as database:
            database.execute("SELECT pgmq.acquire_queue_lock(%s)", [name])
            triggers = "SELECT FROM pg_trigger WHERE tgrelid = to_regclass(%s)"
            if not database.execute(triggers, [f"pgmq.q_{name}"]).rowcount:
                # Wake-ups may be lost, so nobody needs to wait for them to reach the disk.
                database.execute("SELECT pgmq.create_unlogged(%s)", [name])
                database.execute("SELECT pgmq.enable_notify_insert(%s, 0)", [name])
            # A crash empties this table, and without its row the trigger notifies nobody.
            database.execute(
                """INSERT INTO pgmq.notify_insert_throttle (queue_name, throttle_interval_ms)
                   VALUES (%s, 0) ON CONFLICT DO NOTHING""",
                [name],
            )

    def _maybe_enable_notify(self, queue: str, queue_name: str | None = None) -> None:
        """Only a consumer gets here."""
        self.connection._register_notify_queue(self._queue_name(queue))


class Transport(pgmq.Transport):
    Channel = Channel
