"""A sentence transformer on ONNX Runtime: the static encoder's teacher, and an encoder itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, unit_rows
from .._errors import ModelError
from .._packing import stored
from .._parallel import in_order
from .._progress import Progress, silent
from .hub import ModelFiles
from .lexer import Lexer, Tokens

_TOKENS_PER_RUN = 512
_opening = Lock()


def _open_session(files: ModelFiles, rough: bool) -> Any:
    import onnxruntime
    from safetensors import safe_open

    from . import bert_graph

    config = files.settings("config.json")
    model: bytes | str
    if bert_graph.is_supported(config) and (path := files.weights("model.safetensors")):
        with safe_open(path, "numpy") as tensors:
            names = {name.removeprefix("bert."): name for name in tensors.keys()}  # noqa: SIM118
            model = bert_graph.build(config, lambda name: tensors.get_tensor(names[name]).astype(np.float32), rough)
    elif path := files.weights("onnx/model.onnx") or files.weights("model.onnx"):
        model = str(path)
    else:
        raise ModelError(
            f"the model {files.name!r} has neither BERT weights in model.safetensors nor onnx/model.onnx; "
            "export it to ONNX and give the folder"
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole runs go side by side instead, which scales better
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Transformer:
    """Embeds token ids. Texts of one length run together, unpadded, so no result depends on its batch."""

    def __init__(self, files: ModelFiles, lexer: Lexer, rough: bool = False) -> None:
        self.rough = rough
        self.name = files.name
        self._first_token = bool(files.settings("1_Pooling/config.json").get("pooling_mode_cls_token"))
        probe = lexer.tokenizer.encode("a")
        inside = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self._before, self._after = probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :]
        longest = files.settings("sentence_bert_config.json").get("max_seq_length") or 256
        self._longest = longest - len(self._before) - len(self._after)
        try:
            self._session = _open_session(files, rough)
            self._inputs = [node.name for node in self._session.get_inputs()]
            self.dimensions: int = self._run(np.array([probe.ids])).shape[1]
        except ModelError:
            raise
        except Exception as error:  # ONNX Runtime's and safetensors' errors have no common base
            raise ModelError(f"cannot run the model {files.name!r} as a sentence encoder: {error}") from error

    def _run(self, ids: NDArray[np.int64]) -> Floats:
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        if states.ndim == 2:
            return states
        pooled: Floats = states[:, 0] if self._first_token else states.mean(axis=1)
        return pooled

    def embed(
        self, ids: NDArray[np.int32], starts: NDArray[np.int32], stage: str = "", progress: Progress = silent
    ) -> Floats:
        """Return the pooled, unnormalised embedding of each run of `ids`."""
        lengths = np.minimum(np.diff(starts), self._longest)
        jobs: list[NDArray[np.intp]] = []
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            jobs += np.array_split(rows, -(-len(rows) // max(1, _TOKENS_PER_RUN // (length + 2))))
        result = np.empty((len(lengths), self.dimensions), np.float32)

        def run(rows: NDArray[np.intp]) -> None:
            body = ids[starts[rows, None] + np.arange(lengths[rows[0]])]
            result[rows] = self._run(np.hstack([_repeat(self._before, rows), body, _repeat(self._after, rows)]))

        for done, _ in enumerate(in_order(run, jobs, len(jobs)), 1):
            progress(stage, done, len(jobs))
        return result


@lru_cache(maxsize=4)
def _open(name: str, revision: str | None) -> tuple[Transformer, Lexer]:
    files = ModelFiles(name, revision)
    lexer = Lexer(files.tokenizer_json)
    return Transformer(files, lexer), lexer


@stored("transformer_encoder")
@dataclass(frozen=True)
class TransformerEncoder:
    """Names a model, which is opened on first use."""

    name: str
    revision: str | None

    def __call__(self, tokens: Tokens) -> Floats:
        with _opening:
            transformer, lexer = _open(self.name, self.revision)
        return unit_rows(transformer.embed(lexer.tokenizer_ids[tokens.ids], tokens.starts))


def _repeat(ids: Sequence[int], rows: NDArray[np.intp]) -> NDArray[np.int64]:
    return np.tile(np.array(ids, np.int64), (len(rows), 1))
