from django.apps import AppConfig


class RoutingConfig(AppConfig):
    name = "routing"

    def ready(self) -> None:
        from core.tenants import tenant_created
        from memory.recall.indexing import text_removed
        from routing.policies import add_starting_policies
        from routing.traces import remove_copies

        tenant_created.connect(add_starting_policies)
        text_removed.connect(remove_copies)
