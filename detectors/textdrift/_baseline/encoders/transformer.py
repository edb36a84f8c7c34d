"""A sentence transformer, on ONNX Runtime or torch: the static encoder's teacher, and an encoder itself."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from math import ceil
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _extras
from ..._arrays import Floats, unit_rows
from ..._errors import ModelError
from ..._parallel import in_order
from ..._progress import Progress, silent
from ..._storage.model import TransformerEncoderState
from ..._text.lexer import Lexer, Tokens
from . import pretrained
from .encoded import Encoded
from .hub import ModelFiles
from .pretrained import CPU, Run
from .sentence_settings import graph_pooling, has_usual_layout, is_plain_bert, longest
from .teacher_cache import cached

# These set only the speed. A run on one core should stay in its cache; torch spreads a run over all cores or a GPU.
_TOKENS_PER_RUN = 512
_TOKENS_PER_TORCH_RUN = 8_192
_DEVICE_LENGTH_STEP = 32  # a run for every length would leave a GPU idle
_opening = Lock()


def _graph(files: ModelFiles, rough: bool) -> bytes | str | None:
    """The model as ONNX or the path to that, if it has either form without torch."""
    config = files.settings("config.json")
    if is_plain_bert(config) and (weights := files.weights("model.safetensors")):
        build = partial(_bert_graph, config, weights, rough)
        if not rough:
            return build()
        builder = Path(__file__).with_name("bert_graph.py").read_bytes()  # to import it takes longer than to build
        return cached("graphs", files, (config, builder), lambda: np.frombuffer(build(), np.uint8)).tobytes()
    path = files.graph()
    return str(path) if path else None


def _bert_graph(config: dict[str, Any], weights: Path, rough: bool) -> bytes:
    from safetensors import safe_open

    from . import bert_graph

    with safe_open(weights, "numpy") as tensors:
        names = {_current(name): name for name in tensors.keys()}  # noqa: SIM118

    def weight(name: str) -> Floats:
        with safe_open(weights, "numpy") as tensors:  # while the file is open, all that was read stays in memory
            return np.asarray(tensors.get_tensor(names[name]), np.float32)

    return bert_graph.build(config, weight, rough)


def _current(weight: str) -> str:
    """The name of a weight in today's checkpoints; the first BERT models have others."""
    return weight.removeprefix("bert.").replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def open_graph(model: bytes | str, pooling: str = "mean") -> Run:
    """The texts of one run must be of one length."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports usage to its maker; read once, on import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole runs go side by side instead, which scales better
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
    inputs = [node.name for node in session.get_inputs()]

    def run(rows: Sequence[Any]) -> Floats:
        ids = np.array(rows, np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Floats = session.run(None, {name: feed[name] for name in inputs})[0]
        if states.ndim == 2:
            return states
        pooled: Floats = states[:, 0] if pooling == "cls" else states.mean(axis=1)
        return pooled

    return run


class Runner:
    """Puts a model's special tokens and prompt around texts, and runs those of like length together.

    With a `length_step` of 1, no text needs padding.
    """

    def __init__(
        self, lexer: Lexer, longest: int, prompt: str = "", tokens_per_run: int = _TOKENS_PER_RUN, length_step: int = 1
    ) -> None:
        probe = lexer.tokenizer.encode("a")
        inside = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        opening, _, closing = np.split(np.array(probe.ids, np.int32), [inside[0], inside[-1] + 1])
        prompt_ids = lexer.tokenizer.encode(prompt.rstrip(" "), add_special_tokens=False).ids
        self._before, self._after = np.array([*opening, *prompt_ids], np.int32), closing
        self._room = longest - len(self._before) - len(self._after)
        if self._room < 1:
            raise ModelError(f"the model reads {longest} tokens, which leaves none for a text; choose another")
        self._tokens_per_run, self._length_step = tokens_per_run, length_step

    def inputs(self, ids: NDArray[np.int32], starts: NDArray[np.int32]) -> list[NDArray[np.int32]]:
        """The ids that the model reads for each text."""
        bodies = (ids[start:end][: self._room] for start, end in pairwise(starts))
        return [np.concatenate([self._before, body, self._after]) for body in bodies]

    def map(
        self,
        run: Run,
        width: int,
        ids: NDArray[np.int32],
        starts: NDArray[np.int32],
        stage: str = "",
        progress: Progress = silent,
    ) -> Floats:
        texts = self.inputs(ids, starts)
        lengths = np.array(list(map(len, texts)))
        steps = lengths // self._length_step
        jobs: list[NDArray[np.intp]] = []
        for step in np.unique(steps):
            rows = np.flatnonzero(steps == step)
            texts_per_run = max(1, self._tokens_per_run // lengths[rows].max())
            jobs += np.array_split(rows, ceil(len(rows) / texts_per_run))
        result = np.empty((len(texts), width), np.float32)

        def work(rows: NDArray[np.intp]) -> None:
            result[rows] = run([texts[row] for row in rows])

        for done, _ in enumerate(in_order(work, jobs, len(jobs)), 1):
            progress(stage, done, len(jobs))
        return result


def _open_on_torch(files: ModelFiles, device: str) -> Run:
    files.require_cached_weights()
    if graph_pooling(files) and not has_usual_layout(files):  # only a format 1 baseline names such a model
        raise ModelError(f"torch would pool {files.name!r} differently from the fit; use the CPU, or fit again")
    why = "" if files.on_torch else " is neither a plain BERT nor exported to ONNX with plain pooling, so it"
    _extras.require(f"the model {files.address!r}{why}", "torch")
    return pretrained.open_sentence_encoder(files.name, files.revision, device)


class Transformer:
    """Embeds token ids. No result depends on the texts beside it, beyond rounding.

    On the CPU it runs on ONNX Runtime if it can, and `rough` then allows 8-bit products. Other devices need torch.
    """

    def __init__(
        self, files: ModelFiles, lexer: Lexer, rough: bool = False, prompt: str = "", device: str = CPU
    ) -> None:
        try:
            pooling = graph_pooling(files) if device == CPU else None
            if pooling and (graph := _graph(files, rough)):
                self._run, self._runner = open_graph(graph, pooling), Runner(lexer, longest(files), prompt)
            else:
                length_step = 1 if device == CPU else _DEVICE_LENGTH_STEP
                self._run = _open_on_torch(files, device)
                self._runner = Runner(lexer, longest(files), prompt, _TOKENS_PER_TORCH_RUN, length_step)
            probe = lexer(["a"])
            self.dimensions: int = self._run(self._runner.inputs(lexer.tokenizer_ids[probe.ids], probe.starts)).shape[1]
        except ModelError:
            raise
        except Exception as error:  # ONNX Runtime's and safetensors' errors have no common base
            raise ModelError(f"cannot run the model {files.name!r} as a sentence encoder: {error}") from error

    def embed(
        self, ids: NDArray[np.int32], starts: NDArray[np.int32], stage: str = "", progress: Progress = silent
    ) -> Floats:
        """Return the pooled, unnormalised embedding of each run of `ids`."""
        return self._runner.map(self._run, self.dimensions, ids, starts, stage, progress)


@lru_cache(maxsize=4)
def _open(state: TransformerEncoderState, device: str) -> tuple[Transformer, Lexer]:
    files = ModelFiles(state.name, state.revision)
    lexer = Lexer(files.tokenizer_json)
    return Transformer(files, lexer, prompt=state.prompt, device=device), lexer


@dataclass(frozen=True)
class TransformerEncoder:
    """Names a model, which is opened on first use."""

    state: TransformerEncoderState
    device: str = CPU

    def __call__(self, tokens: Tokens) -> Floats:
        with _opening:
            transformer, lexer = _open(self.state, self.device)
        return unit_rows(transformer.embed(lexer.tokenizer_ids[tokens.ids], tokens.starts))

    def encode(self, tokens: Tokens) -> Encoded:
        return Encoded.of_directions(self(tokens))
