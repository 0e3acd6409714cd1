from django.apps import AppConfig


class ComplianceConfig(AppConfig):
    name = "compliance"

    def ready(self) -> None:
        from memory.merging import subjects_merging

        from compliance import receivers
        from knowledge.purging import versions_purged

        versions_purged.connect(receivers.remove_passages_from_traces)
        subjects_merging.connect(receivers.move_register)
