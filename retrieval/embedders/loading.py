from functools import cache

from django.conf import settings

from retrieval.embedders.base import Embedder, EmbedderUnavailable
from retrieval.embedders.builtin import builtin_embedder

BUILTIN = "builtin"


def load_embedder(model: str) -> Embedder:
    """`model` is `builtin`, `sentence-transformers:NAME` or `openai:NAME`."""
    provider, _, name = model.partition(":")
    if model == BUILTIN:
        return builtin_embedder()
    if provider == "sentence-transformers" and name:
        return _transformers(name)
    if provider == "openai" and name:
        return _remote(name, settings.KITHBASE_EMBEDDER_URL, settings.KITHBASE_EMBEDDER_API_KEY)
    raise EmbedderUnavailable(
        f'"{model}" is not builtin, sentence-transformers:NAME or openai:NAME.'
    )


@cache
def _transformers(name: str) -> Embedder:
    from retrieval.embedders.transformers import TransformersEmbedder

    return TransformersEmbedder(name)


@cache
def _remote(name: str, url: str, api_key: str) -> Embedder:
    from retrieval.embedders.remote import RemoteEmbedder

    return RemoteEmbedder(name, url=url, api_key=api_key)
