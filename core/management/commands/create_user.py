from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from core.actors import STAFF_ROLES, Actor
from core.management.base import KithbaseCommand
from core.staff import create_staff, new_password
from core.tenants import ensure_tenant

ROLES = {name.lower().replace(" ", "-"): name for name in STAFF_ROLES}


class Command(KithbaseCommand):
    help = "Create a console account. Its generated password is the last line printed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--tenant", required=True)
        parser.add_argument("--role", required=True, choices=ROLES, action="append")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        password = new_password()
        create_staff(
            actor=Actor.system(ensure_tenant(options["tenant"]).id),
            username=options["username"],
            password=password,
            roles=[ROLES[role] for role in options["role"]],
        )
        self.stdout.write(password)
