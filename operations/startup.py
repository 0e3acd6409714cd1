"""What every long-running process does before it takes work."""

from django.db import connection

from operations.launcher.preflight import require_confined_role, require_model
from retrieval.embedders.builtin import builtin_embedder


def prepare_process() -> None:
    require_confined_role()
    require_model()
    builtin_embedder().embed_query("ready")
    connection.close()
