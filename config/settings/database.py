"""PostgreSQL and the Celery broker: embedded, unless the environment names outside servers."""

from typing import Any

from psycopg.conninfo import make_conninfo

from config import postgres
from config.settings.base import env

if postgres.is_embedded():
    KITHBASE_DATABASE_URL = postgres.embedded_url(postgres.APP)
    KITHBASE_ADMIN_DATABASE_URL = postgres.embedded_url(postgres.OWNER)
else:
    KITHBASE_DATABASE_URL = env.str("DATABASE_URL")
    KITHBASE_ADMIN_DATABASE_URL = (
        env.str("KITHBASE_ADMIN_DATABASE_URL", "") or KITHBASE_DATABASE_URL
    )


def _database(url: str, **options: Any) -> dict[str, Any]:
    parsed = env.db_url_config(url, engine="django.db.backends.postgresql")
    return {
        **parsed,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"connect_timeout": 10, **parsed.get("OPTIONS", {}), **options},
    }


def _conninfo(database: dict[str, Any]) -> str:
    """The key=value form that libpq's programs and the queue take."""
    names = {
        "dbname": "NAME",
        "user": "USER",
        "password": "PASSWORD",
        "host": "HOST",
        "port": "PORT",
    }
    options = {
        k: v for k, v in database["OPTIONS"].items() if k not in ("pool", "prepare_threshold")
    }
    return make_conninfo("", **{k: database[v] or None for k, v in names.items()} | options)


DATABASES = {
    "default": _database(
        KITHBASE_DATABASE_URL,
        pool={
            "min_size": 1,
            "max_size": env.int("KITHBASE_POOL_SIZE", 20),
            "timeout": 10,
            # The pool closes only one unused connection in each such period.
            "max_idle": 10,
        },
        # Only `core.database.query` prepares statements; the ORM binds on the client.
        prepare_threshold=1 if env.bool("KITHBASE_PREPARED_STATEMENTS", True) else None,
    ),
    # Owns the tables: for migrations, index builds and backups only.
    "admin": _database(KITHBASE_ADMIN_DATABASE_URL),
}
KITHBASE_CONNINFO = _conninfo(DATABASES["default"])
KITHBASE_ADMIN_CONNINFO = _conninfo(DATABASES["admin"])

KITHBASE_QUEUE_IN_DATABASE = not env.str("CELERY_BROKER_URL", "")
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or "pgmq://localhost"
if KITHBASE_QUEUE_IN_DATABASE:
    CELERY_BROKER_TRANSPORT = "core.jobs.transport:Transport"
    # Each would hold a server process, and a wake-up takes a millisecond to send.
    CELERY_BROKER_POOL_LIMIT = 1
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "conn_string": KITHBASE_CONNINFO,
        "init_extension": False,
        "use_notify": True,
        "wait_time_seconds": 0,
        "pool_size": 1,
        "pool_timeout": 5,
    }
