"""The shipped weights belong to this code, to the built-in model, and to each other."""

import json
import zlib
from pathlib import Path

import numpy as np

from memory.conflicts import pair_model, trained
from memory.reader import labels, model
from memory.recall import question_model
from retrieval.encoder import MODEL_ID

ROOT = Path(__file__).parents[3]


def test_the_readers_files_come_from_one_training_with_todays_labels():
    with np.load(model.WEIGHTS / "heads.npz") as heads:
        assert heads["layout"] == labels.LAYOUT
        for head, names in labels.HEADS.items():
            assert len(heads[f"heads.{head}.bias"]) == len(names)
    checksum = zlib.crc32((model.WEIGHTS / "layers.onnx").read_bytes())
    assert checksum == model.weights_id() == model.calibration()["weights"]
    assert checksum == trained.calibration()["reader"]


def test_the_judges_files_come_from_one_training():
    checksum = zlib.crc32((pair_model.WEIGHTS / "layers.onnx").read_bytes())
    assert checksum == pair_model.weights_id() == trained.calibration()["pair_model"]


def test_the_question_models_files_come_from_one_training():
    with np.load(question_model.WEIGHTS / "heads.npz") as heads:
        checksum = zlib.crc32((question_model.WEIGHTS / "layers.onnx").read_bytes())
        assert checksum == heads["layers_checksum"]


def test_every_weights_file_names_the_built_in_model():
    arrays = [path for app in ("memory", "routing") for path in (ROOT / app).rglob("*.npz")]
    rankers = list((ROOT / "memory/recall").rglob("*.json"))
    assert len(arrays) >= 3
    assert rankers
    assert {str(np.load(path)["model"]) for path in arrays} == {MODEL_ID}
    assert {json.loads(path.read_text())["model"] for path in rankers} == {MODEL_ID}
