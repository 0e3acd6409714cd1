import json
from typing import Any

from django.core.management import CommandError, CommandParser

from core.management.base import KithbaseCommand
from operations.selfcheck.runs import run_selfcheck


class Command(KithbaseCommand):
    help = "Run seven launch tests against this deployment, in throwaway tenants."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--url",
            default="",
            help="Go through the running server at this address, and its workers",
        )
        parser.add_argument(
            "--timeout", type=float, default=60, help="Seconds to wait for an answer or a job"
        )
        parser.add_argument("--json", action="store_true", help="Print the results as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        run = run_selfcheck(url=options["url"], timeout=options["timeout"])
        if options["json"]:
            self.stdout.write(json.dumps(run.results, indent=2))
        else:
            for each in run.results:
                verdict = "pass" if each["passed"] else "FAIL"
                self.stdout.write(f"{verdict}  {each['name']}. {each['detail']}".rstrip())
        if failed := sum(not each["passed"] for each in run.results):
            raise CommandError(f"{failed} of {len(run.results)} checks failed.")
