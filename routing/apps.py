from django.apps import AppConfig


class RoutingConfig(AppConfig):
    name = "routing"

    def ready(self) -> None:
        from core.tenants import tenant_created
        from memory.actions.duplicates import memory_folding
        from memory.actions.verdicts import reviewed
        from memory.changes import text_removed
        from routing.feedback import close_reports, move_reports
        from routing.policies import add_starting_policies
        from routing.traces import remove_copies

        tenant_created.connect(add_starting_policies)
        text_removed.connect(remove_copies)
        reviewed.connect(close_reports)
        memory_folding.connect(move_reports)
