from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from tqdm import tqdm

from core.management.base import KithbaseCommand
from retrieval.embedders.base import EmbedderUnavailable
from retrieval.reindex import count_missing, switch_to, target_space


class Command(KithbaseCommand):
    help = (
        "Embed all documents and memory with a model, then switch to it. Search keeps working "
        "meanwhile. If interrupted, run it again to resume."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--model",
            help="builtin, sentence-transformers:NAME or openai:NAME (default: KITHBASE_EMBEDDER)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            space = target_space(options["model"] or settings.KITHBASE_EMBEDDER)
            missing = count_missing(space)
            with tqdm(total=missing, unit="text", desc="Embedding", disable=None) as bar:
                switch_to(space, bar.update)
        except EmbedderUnavailable as error:
            raise CommandError(f"{error} Run the command again to resume.") from None
        self.stdout.write(f"Searches now use {space.model} ({space.dimensions} dimensions).")
