"""Mem0's library behind a pipe, run by the Python of Mem0's own environment.

Reads one JSON call a line and answers on one line. Arguments: a folder, then a store's settings.
"""

import json
import os
import sys

os.environ["MEM0_TELEMETRY"] = "False"
os.environ["MEM0_DIR"] = sys.argv[1]

from retrieval.embedders.builtin import builtin_embedder  # isort: skip
from retrieval.encoder import DIMENSIONS  # isort: skip
from mem0 import Memory


class SameEmbedder:
    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return builtin_embedder().embed_query(text).tolist()

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return builtin_embedder().embed(texts).tolist()


def main() -> None:
    store = json.loads(sys.argv[2])
    store["config"]["embedding_model_dims"] = DIMENSIONS
    # Mem0 insists on both clients; with `infer=False` and the embedder replaced, it calls neither.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    memory = Memory.from_config({"vector_store": store, "llm": unused, "embedder": unused})
    memory.embedding_model = SameEmbedder()
    for line in sys.stdin:
        call = json.loads(line)
        if "query" in call:
            filters = {"user_id": call["subject"]}
            found = memory.search(
                call["query"], top_k=call["limit"], filters=filters, threshold=0.0
            )
            answer = [result["metadata"]["turn"] for result in found["results"]]
        else:
            metadata = {"turn": call["turn"]}
            memory.add(call["text"], user_id=call["subject"], metadata=metadata, infer=False)
            answer = []
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
