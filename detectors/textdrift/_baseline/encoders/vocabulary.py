"""A teacher's embedding of each token alone."""

import numpy as np
from numpy.typing import NDArray

from ..._arrays import Floats
from ..._progress import Progress, silent
from .hub import ModelFiles
from .teacher_cache import cached
from .transformer import Transformer

_PROBE_TOKENS = 64


def embed_each(transformer: Transformer, ids: NDArray[np.int32], progress: Progress = silent) -> Floats:
    """Embed each token as a text of its own."""
    one_each = np.arange(len(ids) + 1, dtype=np.int32)
    return transformer.embed(ids, one_each, "Embedding the vocabulary", progress)


def embed_each_cached(
    files: ModelFiles, transformer: Transformer, ids: NDArray[np.int32], progress: Progress
) -> Floats:
    """`embed_each` for a whole vocabulary. A pruned one must not be kept, since it would tell of its reference.

    A few tokens, embedded afresh, stand for everything that takes part in the arithmetic: the model's settings, our
    graph, the runtime and the processor.
    """
    probe = embed_each(transformer, ids[:: max(1, len(ids) // _PROBE_TOKENS)])
    inputs = files.tokenizer_json, ids, probe
    return cached("vocabularies", files, inputs, lambda: embed_each(transformer, ids, progress))
