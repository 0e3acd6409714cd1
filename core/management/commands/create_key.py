from datetime import timedelta
from typing import Any

from django.core.management import CommandParser
from django.db import transaction
from django.utils import timezone

from core.actors import KEY_ROLES, Actor
from core.keys import create_key
from core.management.base import KithbaseCommand
from core.tenants import ensure_tenant


class Command(KithbaseCommand):
    help = "Create an API key, and its tenant if that is new. The key is the last line printed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", required=True)
        parser.add_argument("--role", required=True, choices=KEY_ROLES)
        parser.add_argument("--name", default="", help="What the console calls the key")
        parser.add_argument("--subject", default="", help="Bind an agent key to this subject")
        parser.add_argument("--days", type=int, help="Expire the key after this many days")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        tenant, days = ensure_tenant(options["tenant"]), options["days"]
        key, secret = create_key(
            actor=Actor.system(tenant.id),
            role=options["role"],
            name=options["name"],
            subject=options["subject"],
            expires_at=None if days is None else timezone.now() + timedelta(days=days),
        )
        self.stderr.write(f"Created {key.role} key {key.id}. It is shown only once.", str)
        self.stdout.write(secret)
