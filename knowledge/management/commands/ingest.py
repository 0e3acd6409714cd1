import os
import re
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.management import CommandError
from tqdm import tqdm

from core import limits
from core.actors import Actor
from core.errors import Invalid
from core.management.base import KithbaseCommand
from core.tenants import chosen_tenant
from knowledge.actions.sources import REMOTE_KINDS
from knowledge.actions.submissions import check_address, check_length
from knowledge.models import SyncedSource
from knowledge.sources import once
from knowledge.sources.interface import Outcome
from knowledge.sources.syncing import Result, Run

Kind = SyncedSource.Kind

_KINDS = {
    Kind.GIT: r"\.git/?$|^https://(?:github|gitlab)\.com/[^/]+/[^/]+/?$",
    Kind.ZENDESK: r"^https://[\w-]+\.zendesk\.com(?:/|$)",
    Kind.INTERCOM: r"^https://api(?:\.\w+)?\.intercom\.io(?:/|$)",
}
_SETTINGS = ("branch", "path", "base_url", "include", "exclude")


class Command(KithbaseCommand):
    help = (
        "Publish the documents of a folder, site, help centre or git repository. A later run takes "
        "what changed and withdraws what is gone. A token is read from KITHBASE_SOURCE_TOKEN."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("place", metavar="FOLDER|URL")
        parser.add_argument("--tenant", help="Needed if there is more than one.")
        parser.add_argument("--collection", help="Created, closed, if it is new.")
        parser.add_argument(
            "--name",
            help="Names this source and starts each external id. Default: from the folder or URL.",
        )
        parser.add_argument("--draft", action="store_true", help="Save drafts; publish nothing.")
        kinds = [kind.value for kind in REMOTE_KINDS]
        parser.add_argument("--kind", choices=kinds, help="Default: told from the URL.")
        parser.add_argument("--base-url", default="", help="Where the files are published.")
        parser.add_argument("--branch", default="", help="Of a git repository.")
        parser.add_argument("--path", default="", help="A folder in a git repository.")
        for flag in ("--include", "--exclude"):
            parser.add_argument(
                flag, action="append", default=[], metavar="PATTERN", help="As in .gitignore."
            )

    def handle(self, *args: Any, **options: Any) -> None:
        place, token = _place(options), os.environ.get("KITHBASE_SOURCE_TOKEN", "")
        check_length(place.name or "", limits.NAME_CHARACTERS, "--name")
        actor = Actor.system(chosen_tenant(options["tenant"]).id)
        source = once.begin(actor, place, token, {name: options[name] for name in _SETTINGS})
        if source.name not in (place.name, place.default_name):
            self.stderr.write(f"{place.default_name} is another source. This one is {source.name}.")
        run = Run(source, token=token, publish=not options["draft"], moves=bool(place.collection))
        counts: Counter[Outcome] = Counter()
        unit = "file" if source.kind in (Kind.FOLDER, Kind.GIT) else "page"
        with tqdm(unit=unit, mininterval=0.5, disable=None) as bar:
            for key, result in once.results(run):
                counts[result.outcome] += 1
                bar.total = run.listing.total
                bar.update(result.outcome != Outcome.REMOVED)
                self._report(key, result)
        self.stdout.write(", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome))
        had_documents = any(each.is_live for each in run.listing.known.values())
        if source.message and (had_documents or source.kind != Kind.FOLDER):
            raise CommandError(source.message)
        if failed := counts[Outcome.FAILED]:
            total = counts.total() - counts[Outcome.REMOVED]
            raise CommandError(f"{failed} of {total} {unit}s failed. The others are in.")

    def _report(self, key: str, result: Result) -> None:
        line = key + (f": {result.message}" if result.message else "")
        with tqdm.external_write_mode():
            self.stdout.write(f"{result.outcome:<9} {line if line.isprintable() else repr(line)}")


def _place(options: dict[str, Any]) -> once.SourceAddress:
    given, chosen = str(options["place"]), {name: options[name] for name in ("name", "collection")}
    if not options["kind"] and not re.match(r"\w+://|git@", given):
        folder = Path(given).resolve()
        if not folder.is_dir():
            raise Invalid(f"{folder} is not a folder.")
        return once.SourceAddress(Kind.FOLDER, str(folder), folder.name, **chosen)
    check_address(given, "URL")
    told = (kind for kind, pattern in _KINDS.items() if re.search(pattern, given))
    kind = options["kind"] or next(told, Kind.GIT if options["branch"] else Kind.WEBSITE)
    parts = urlsplit(given)
    repository = parts.path.rstrip("/").rpartition("/")[2].removesuffix(".git")
    name = (repository if kind == Kind.GIT else "") or parts.hostname or ""
    return once.SourceAddress(kind, given, name[:200], **chosen)
