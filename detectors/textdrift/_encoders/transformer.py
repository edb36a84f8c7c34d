"""A sentence transformer, on ONNX Runtime where it can be: the static encoder's teacher, and an encoder itself."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from .. import _extras
from .._arrays import Floats, unit_rows
from .._errors import ModelError
from .._packing import stored
from .._parallel import in_order
from .._progress import Progress, silent
from . import pretrained
from .hub import ModelFiles
from .lexer import Lexer, Tokens

_TOKENS_PER_RUN = 512
_TOKENS_PER_TORCH_RUN = 8_192
_opening = Lock()

Run = Callable[[NDArray[np.int64]], Floats]
"""From the token ids of texts of one length to a vector for each."""


def _graph(files: ModelFiles, rough: bool) -> bytes | str | None:
    """The model as ONNX or the path to that, if it has either form without torch."""
    from safetensors import safe_open

    from . import bert_graph

    config = files.settings("config.json")
    if bert_graph.is_supported(config) and (path := files.weights("model.safetensors")):
        with safe_open(path, "numpy") as tensors:
            names = {_current(name): name for name in tensors.keys()}  # noqa: SIM118
            return bert_graph.build(config, lambda name: tensors.get_tensor(names[name]).astype(np.float32), rough)
    path = files.weights("onnx/model.onnx") or files.weights("model.onnx")
    return str(path) if path else None


def _current(weight: str) -> str:
    """The name of a weight in today's checkpoints; the first BERT models have others."""
    return weight.removeprefix("bert.").replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def open_graph(model: bytes | str, pooling: str = "mean") -> Run:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports usage to its maker; read once, on import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole runs go side by side instead, which scales better
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    inputs = [node.name for node in session.get_inputs()]

    def run(ids: NDArray[np.int64]) -> Floats:
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Floats = session.run(None, {name: feed[name] for name in inputs})[0]
        if states.ndim == 2:
            return states
        pooled: Floats = states[:, 0] if pooling == "cls" else states.mean(axis=1)
        return pooled

    return run


class Frame:
    """Puts a model's special tokens around texts. Those of one length run together, so that none needs padding."""

    def __init__(self, lexer: Lexer, longest: int, tokens_per_run: int = _TOKENS_PER_RUN) -> None:
        probe = lexer.tokenizer.encode("a")
        inside = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self.probe = np.array([probe.ids])
        self._before, self._after = probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :]
        self._longest = longest - len(self._before) - len(self._after)
        self._tokens_per_run = tokens_per_run

    def each(self, ids: NDArray[np.int32], starts: NDArray[np.int32]) -> list[NDArray[np.intp]]:
        return [np.array([*self._before, *run[: self._longest], *self._after]) for run in np.split(ids, starts[1:-1])]

    def map(
        self,
        run: Run,
        width: int,
        ids: NDArray[np.int32],
        starts: NDArray[np.int32],
        stage: str = "",
        progress: Progress = silent,
    ) -> Floats:
        lengths = np.minimum(np.diff(starts), self._longest)
        jobs: list[NDArray[np.intp]] = []
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            jobs += np.array_split(rows, -(-len(rows) // max(1, self._tokens_per_run // (length + 2))))
        result = np.empty((len(lengths), width), np.float32)

        def work(rows: NDArray[np.intp]) -> None:
            body = ids[starts[rows, None] + np.arange(lengths[rows[0]])]
            result[rows] = run(np.hstack([_repeat(self._before, rows), body, _repeat(self._after, rows)]))

        for done, _ in enumerate(in_order(work, jobs, len(jobs)), 1):
            progress(stage, done, len(jobs))
        return result


class Transformer:
    """Embeds token ids. No result depends on its batch."""

    def __init__(self, files: ModelFiles, lexer: Lexer, rough: bool = False) -> None:
        self.rough = rough
        self.name = files.address
        try:
            if not files.on_torch and (pooling := files.pooling) and (graph := _graph(files, rough)):
                self._run, self._frame = open_graph(graph, pooling), Frame(lexer, files.longest)
            else:
                why = "" if files.on_torch else " is neither a plain BERT nor exported to ONNX, so it"
                _extras.require(f"the model {files.address!r}{why}", "torch")
                self._run = pretrained.open_sentence_encoder(files.name, files.revision)
                self._frame = Frame(lexer, files.longest, _TOKENS_PER_TORCH_RUN)
            self.dimensions: int = self._run(self._frame.probe).shape[1]
        except ModelError:
            raise
        except Exception as error:  # ONNX Runtime's and safetensors' errors have no common base
            raise ModelError(f"cannot run the model {files.name!r} as a sentence encoder: {error}") from error

    def embed(
        self, ids: NDArray[np.int32], starts: NDArray[np.int32], stage: str = "", progress: Progress = silent
    ) -> Floats:
        """Return the pooled, unnormalised embedding of each run of `ids`."""
        return self._frame.map(self._run, self.dimensions, ids, starts, stage, progress)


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
