from django.apps import AppConfig


class ComplianceConfig(AppConfig):
    name = "compliance"

    def ready(self) -> None:
        from compliance import receivers
        from knowledge.purging import versions_purged
        from memory.merging import subjects_merging

        versions_purged.connect(receivers.remove_passages_from_traces)
        subjects_merging.connect(receivers.move_register)
