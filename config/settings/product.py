from config.settings.base import env

# builtin, sentence-transformers:NAME or openai:NAME. Used for a new database; `reindex` changes it.
KITHBASE_EMBEDDER = env.str("KITHBASE_EMBEDDER", "builtin")
KITHBASE_EMBEDDER_URL = env.str("KITHBASE_EMBEDDER_URL", "")
KITHBASE_EMBEDDER_API_KEY = env.str("KITHBASE_EMBEDDER_API_KEY", "")
