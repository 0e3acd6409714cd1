from typing import Any

from django.core.management import CommandError, CommandParser
from tqdm import tqdm

from core.actors import Actor
from core.management.base import KithbaseCommand
from core.tenants import chosen_tenant
from memory.models import Subject
from memory.rereading import Difference, Progress, new_progress, reread_all, reread_person
from memory.subjects import find_subject


class Command(KithbaseCommand):
    help = (
        "Read stored conversations again with today's reader, and clear the secrets in them. "
        "Staff decisions, direct writes and deletions hold."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", help="Needed if there is more than one.")
        parser.add_argument("--subject", help="Only this person.")
        parser.add_argument(
            "--preview", action="store_true", help="List what would change, and change nothing."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        actor, preview = Actor.system(chosen_tenant(options["tenant"]).id), options["preview"]
        if options["subject"]:
            if not (subject := find_subject(actor.tenant_id, options["subject"])):
                raise CommandError(f"There is no subject {options['subject']!r}.")
            progress = Progress()
            difference = reread_person(actor=actor, subject_id=subject.id, preview=preview)
            progress.count(subject, difference)
            self._show(subject, difference, preview=preview)
        else:
            progress = new_progress(actor.tenant_id)
            people = reread_all(actor, progress, preview=preview)
            for subject, difference in tqdm(people, total=progress.total, disable=None):
                with tqdm.external_write_mode():
                    self._show(subject, difference, preview=preview)
        self.stdout.write(
            f"People: {progress.people:,} ({progress.skipped:,} skipped). "
            f"Messages read: {progress.messages:,}. Memories removed: {progress.removed:,}; "
            f"added: {progress.added:,}. Secrets cleared: {progress.secrets:,}."
        )
        if preview:
            self.stdout.write("This was a preview: nothing was changed.")

    def _show(self, subject: Subject, difference: Difference, *, preview: bool) -> None:
        if difference.skipped:
            self.stdout.write(f"{subject.name!r} was skipped. {difference.skipped}")
        elif preview and (difference.removed or difference.added):
            self.stdout.write(repr(subject.name))
            for sign, lines in (("-", difference.removed), ("+", difference.added)):
                for line in lines:
                    self.stdout.write(f"  {sign} {line.status} {line.type}: {line.text!r}")
