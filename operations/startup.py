"""What every long-running process does before it takes work."""

import gc
from importlib import import_module

from django.db import connection
from django.urls import get_resolver

from compliance.ledger.entries import LedgerError
from compliance.ledger.guard import ensure_ledger_applied
from config.datadir import StartupError
from config.process import collector_paused, keep_returning_freed_memory, return_freed_memory
from memory.pipeline.configured import load_builtin_readers
from memory.recall.question_model import embed_question
from operations.launcher.preflight import require_fit_database, require_model
from retrieval.embedders.builtin import builtin_embedder


def load_before_forking() -> None:
    """Code and models, of which the forks then share one copy.

    Nothing here may start a thread or open a connection: a fork inherits neither whole.
    """
    with collector_paused():
        # Imports every view.
        get_resolver().check()
        import_module("core.jobs.broker")
        builtin_embedder().embed_query("ready")
        embed_question("ready")
        load_builtin_readers()
        # The collector writes to each object that it visits, which would give a fork its own copy.
        gc.freeze()
    return_freed_memory()


def prepare_process() -> None:
    require_fit_database()
    require_ledger_applied()
    require_model()
    builtin_embedder().embed_query("ready")
    connection.close()
    keep_returning_freed_memory()


def require_ledger_applied() -> None:
    try:
        ensure_ledger_applied()
    except LedgerError as error:
        raise StartupError(error.detail) from None
