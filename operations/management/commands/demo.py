from typing import Any

from django.core.management import CommandParser

from core.management.base import KithbaseCommand
from operations.demo.shop import TENANT, USERNAME, ensure_demo

WELCOME = """
  Console        {address}/admin/
  Login          {username} / {password}
  API reference  {address}/api/docs

Ask on behalf of Maya, a customer of the demo bike shop:

  curl -s {address}/api/v1/context \\
    -H 'Authorization: Bearer {key}' \\
    -H 'Content-Type: application/json' \\
    -d '{{"subject": "maya", "query": "How should I store my bike battery over winter?"}}'
"""


class Command(KithbaseCommand):
    help = "Load the demo shop if it is not there, and print how to try it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--address", default="http://127.0.0.1:8000")

    def handle(self, *args: Any, **options: Any) -> None:
        if access := ensure_demo():
            login = {"username": USERNAME, "password": access.password, "key": access.key}
            self.stdout.write(WELCOME.format(address=options["address"], **login))
        else:
            self.stdout.write(
                f'The tenant "{TENANT}" exists. `kithbase create_user` and `kithbase create_key` '
                "give access to it."
            )
        self.stdout.flush()
