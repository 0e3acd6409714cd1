import os

from config.settings.base import env

# One process keeps about one core busy, however many threads it has.
KITHBASE_WEB_PROCESSES = env.int("KITHBASE_WEB_PROCESSES", min(os.cpu_count() or 1, 2))
KITHBASE_WEB_THREADS = env.int("KITHBASE_WEB_THREADS", 16)
# If empty, /metrics does not exist.
KITHBASE_METRICS_TOKEN = env.str("KITHBASE_METRICS_TOKEN", "")
# The private hosts that sources and webhooks may reach: names, addresses or networks.
KITHBASE_FETCH_ALLOWED_HOSTS = env.list("KITHBASE_FETCH_ALLOWED_HOSTS", default=[])

# builtin, sentence-transformers:NAME or openai:NAME. Used for a new database; `reindex` changes it.
KITHBASE_EMBEDDER = env.str("KITHBASE_EMBEDDER", "builtin")
KITHBASE_EMBEDDER_URL = env.str("KITHBASE_EMBEDDER_URL", "")
KITHBASE_EMBEDDER_API_KEY = env.str("KITHBASE_EMBEDDER_API_KEY", "")
KITHBASE_QUERY_PREFIX = env.str("KITHBASE_QUERY_PREFIX", "")
KITHBASE_PASSAGE_PREFIX = env.str("KITHBASE_PASSAGE_PREFIX", "")
# A cross-encoder that reorders the best results of a document search. Needs the `models` extra.
KITHBASE_RERANKER = env.str("KITHBASE_RERANKER", "")


# Whether all of a long assistant or tool turn gets vectors, or only its opening.
KITHBASE_EMBED_WHOLE_ANSWERS = env.bool("KITHBASE_EMBED_WHOLE_ANSWERS", False)

# builtin, or openai:MODEL at any OpenAI-compatible endpoint.
KITHBASE_EXTRACTOR = env.str("KITHBASE_EXTRACTOR", "builtin")
KITHBASE_EXTRACTOR_URL = env.str("KITHBASE_EXTRACTOR_URL", "")
KITHBASE_EXTRACTOR_API_KEY = env.str("KITHBASE_EXTRACTOR_API_KEY", "")
KITHBASE_EXTRACTOR_TIMEOUT = env.float("KITHBASE_EXTRACTOR_TIMEOUT", 60.0)
KITHBASE_EXTRACTOR_TEMPERATURE = env.float("KITHBASE_EXTRACTOR_TEMPERATURE", 0.0)
