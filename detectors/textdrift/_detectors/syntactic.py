"""Vocabulary: does one reference topic explain this text's content words?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, one_hot
from .._encoders.static import token_weights
from .._packing import stored
from .base import Batch, Training, Words

_UNSEEN_IN_LANGUAGE = 1e-7


@stored("syntactic")
@dataclass(frozen=True)
class Syntactic:
    """Minus the mean log ratio of each content token's count in the best topic to its expected count.

    The expectation blends the language at large with the whole reference. A word that the reference never uses
    counts for more the commoner it is elsewhere. A text without content words scores 0.
    """

    log_ratio: NDArray[np.float16]
    """Tokens by topics, weighted by content; the last column is the weight itself."""

    @cached_property
    def _table(self) -> Floats:
        return self.log_ratio.astype(np.float32)

    def __call__(self, batch: Batch) -> Floats:
        sums = batch.tokens.counts @ self._table
        score: Floats = -sums[:, :-1].max(axis=1) / (sums[:, -1] + 2)
        return score

    def blame(self, words: Words) -> Floats:
        """How badly the text's best topic explains each word: near 0 for a function word or a typical one."""
        rows = self._table[words.tokens.ids]
        weighted, content = rows[:, rows[:, :-1].sum(axis=0).argmax()], rows[:, -1]
        surprise = content * np.logaddexp(0, -weighted / np.maximum(content, 1e-6))
        blame: Floats = np.add.reduceat(surprise, words.tokens.starts[:-1])
        return blame

    @classmethod
    def fit(cls, training: Training) -> "Syntactic":
        counts = training.batch.tokens.counts.T @ one_hot(training.groupings[0])
        overall = counts.sum(axis=1) / counts.sum()
        usual = 0.35 * overall + 0.65 * (training.language + _UNSEEN_IN_LANGUAGE)
        ratio = (0.7 * counts + 0.03) / (usual[:, None] * counts.sum(axis=0) + 0.2) + 0.05
        content = (token_weights(training.language) ** 2 * training.is_word)[:, None]
        return cls(np.hstack([np.log(ratio) * content, content]).astype(np.float16))
