"""all-MiniLM-L6-v2 on ONNX Runtime: no key, no torch, a few milliseconds a query."""

import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from retrieval.embedders.base import EmbedderUnavailable, Matrix, Vector, unit_length

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL_FILE = "onnx/model_quantized.onnx"
TOKENIZER_FILE = "tokenizer.json"
HUB_TIMEOUT_SECONDS = 30
DIMENSIONS = 384
# The model was trained on 256 tokens, two of which mark the start and the end.
WINDOW = 254
# On one core, larger batches fall out of the processor's cache and run slower.
BATCH_TOKENS = 256


@cache
def model_file(name: str) -> Path:
    """A file of the model: from KITHBASE_MODEL_DIR, the Hugging Face cache, or the hub."""
    if folder := os.environ.get("KITHBASE_MODEL_DIR"):
        path = Path(folder, name)
        if not path.is_file():
            raise EmbedderUnavailable(f"KITHBASE_MODEL_DIR holds no {name}.")
        return path

    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(REPOSITORY, name), str):
        return Path(cached)
    try:
        # Fails at once if the hub is out of reach, where a download would retry for a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, name), timeout=HUB_TIMEOUT_SECONDS)
        print(f"Downloading {name} of {REPOSITORY}...", file=sys.stderr)
        return Path(hub.hf_hub_download(REPOSITORY, name))
    except Exception as error:
        raise EmbedderUnavailable(
            f"Could not download {REPOSITORY} from the model hub ({type(error).__name__}). "
            "Check the network, or set KITHBASE_MODEL_DIR to a copy of the model."
        ) from error


@cache
def tokenizer() -> Tokenizer:
    loaded = Tokenizer.from_file(str(model_file(TOKENIZER_FILE)))
    loaded.no_padding()
    loaded.no_truncation()
    return loaded


def count_tokens(text: str) -> int:
    return len(tokenizer().encode(text, add_special_tokens=False))


class BuiltinEmbedder:
    def __init__(self) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Requests and jobs already run side by side; more threads would only compete with them.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            model_file(MODEL_FILE), options, providers=["CPUExecutionProvider"]
        )
        self._start, self._end = tokenizer().encode("").ids

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Text longer than the window is read window by window, never cut.

        The int8 model scales each batch as a whole, so a vector varies a little with its
        neighbours (cosine about 0.994). `embed_query` always gives the same one.
        """
        windows = [
            (row, window) for row, text in enumerate(texts) for window in self._windows(text)
        ]
        windows.sort(key=lambda entry: len(entry[1]), reverse=True)
        sums = np.zeros((len(texts), DIMENSIONS), dtype=np.float32)
        position = 0
        while position < len(windows):
            size = max(1, BATCH_TOKENS // len(windows[position][1]))
            rows, batch = zip(*windows[position : position + size], strict=True)
            np.add.at(sums, list(rows), self._summed_tokens(batch))
            position += size
        return unit_length(sums)

    def embed_query(self, text: str) -> Vector:
        return self.embed([text])[0]

    def _windows(self, text: str) -> list[list[int]]:
        ids = tokenizer().encode(text, add_special_tokens=False).ids
        starts = range(0, len(ids) or 1, WINDOW)
        return [[self._start, *ids[start : start + WINDOW], self._end] for start in starts]

    def _summed_tokens(self, longest_first: Sequence[list[int]]) -> Matrix:
        ids = np.zeros((len(longest_first), len(longest_first[0])), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, window in enumerate(longest_first):
            ids[row, : len(window)] = window
            mask[row, : len(window)] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, feed)[0].sum(axis=1, where=mask[:, :, None] == 1)


@cache
def builtin_embedder() -> BuiltinEmbedder:
    return BuiltinEmbedder()
