from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from compliance.export.importing import import_export
from compliance.ledger.replay import apply_ledger
from core.actors import Actor
from core.jobs.status import finish_jobs
from core.management.base import KithbaseCommand
from core.tenants import chosen_tenant


class Command(KithbaseCommand):
    help = "Load a person's export, made by another installation, into a tenant."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="The zip, as it was downloaded")
        parser.add_argument("--tenant", help="Needed if there are several")

    def handle(self, *args: Any, **options: Any) -> None:
        tenant = chosen_tenant(options["tenant"])
        try:
            file = options["file"].open("rb")
        except OSError as error:
            raise CommandError(f"Cannot read {options['file']}: {error.strerror}.") from None
        with file:
            apply_ledger()
            counts = import_export(actor=Actor.system(tenant.id), file=file)
        for section, count in counts.items():
            if count:
                self.stdout.write(f"{count:>9,} {section}")
        self.stdout.write("Imported. Building the search index...")
        finish_jobs(tenant.id)
        self.stdout.write("Done.")
