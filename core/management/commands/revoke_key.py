from typing import Any
from uuid import UUID

from django.core.management import CommandError, CommandParser

from core.actors import Actor
from core.keys import revoke_key
from core.management.base import KithbaseCommand
from core.models import ApiKey


class Command(KithbaseCommand):
    help = "Revoke an API key. It is refused from the next request on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", type=UUID, help="The id that create_key or the console shows")

    def handle(self, *args: Any, **options: Any) -> None:
        key = ApiKey.objects.filter(id=options["id"]).first()
        if not key:
            raise CommandError("There is no key with that id.")
        revoke_key(actor=Actor.system(key.tenant_id), key_id=key.id)
        self.stdout.write(f"Revoked {key}.")
