from django.apps import AppConfig
from django.db.models.signals import post_migrate


class RetrievalConfig(AppConfig):
    name = "retrieval"

    def ready(self) -> None:
        from retrieval.indexes import prepare_vector_tables

        post_migrate.connect(prepare_vector_tables, sender=self)
