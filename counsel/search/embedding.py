"""A small sentence model, run on this machine's CPU."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from counsel.core.errors import CounselError
from counsel.search.models import POOLING, TOKENIZER, folder_of, weights_of

_TOKENS = 192
_BATCH = 16


class Embedder:
    def __init__(self, model: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation

        folder, weights = folder_of(model), weights_of(model)
        self.identity = f"{model} {weights.stat().st_size}"
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            tokenizer.truncation, tokenizer.padding = Truncation(_TOKENS), Padding()
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            pooling = json.loads(path.read_bytes()) if (path := folder / POOLING).exists() else {}
            self._first_token = bool(pooling.get("pooling_mode_cls_token"))
            self.embed(["a trial"])
        except Exception as error:  # onnxruntime raises nothing narrower.
            hint = f"Delete or repair {folder}, then run `counsel semantic on`."
            raise CounselError(f"Cannot use {model}: {str(error)[:200]}", hint) from error

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors, one row for each text."""
        # Texts of a length go together, so that little is spent on padding.
        distinct = sorted(dict.fromkeys(texts), key=len)
        batches = (distinct[first : first + _BATCH] for first in range(0, len(distinct), _BATCH))
        rows = dict(zip(distinct, np.concatenate([*map(self._batch, batches)]), strict=True))
        return np.stack([rows[text] for text in texts])

    def _batch(self, texts: list[str]) -> NDArray[np.float32]:
        # A query gets no prefix, even for a model that expects one.
        encoded = self._tokenizer.encode_batch(texts)
        ids = np.array([item.ids for item in encoded], dtype=np.int64)
        mask = np.array([item.attention_mask for item in encoded], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        wanted = {item.name: given[item.name] for item in self._session.get_inputs()}
        states = self._session.run(None, wanted)[0]
        if states.ndim == 3:
            states = states[:, 0] if self._first_token else (states * mask[..., None]).sum(axis=1)
        lengths = np.linalg.norm(states, axis=1, keepdims=True).clip(1e-9)
        return np.asarray(states / lengths, dtype=np.float32)


@lru_cache(maxsize=1)
def embedder(model: str) -> Embedder:
    """Loaded once, for a server's many searches."""
    return Embedder(model)
