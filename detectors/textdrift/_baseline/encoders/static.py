"""The default encoder: one row per token, summed. Distilled from a transformer and fitted to the reference."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..._arrays import Floats, unit_rows
from ..._storage.model import StaticEncoderState
from ..._text.lexer import Tokens
from ..tuning import Tuning
from .encoded import Encoded

_STEPS = 7  # stopping this early shrinks as the ridge does, and `Tuning.table_ridge` is fitted for it
_TINY = np.float32(1e-12)
_SHORTEST_SUM = 0.05  # a text of function words sums to nearly nothing; this caps its weight at 20 content words'


def token_weights(language: Floats, half_weight_frequency: float) -> Floats:
    """`a / (a + f)` for a token's frequency f in the language: smooth inverse frequency (Arora, Liang and Ma 2017)."""
    return (half_weight_frequency / (half_weight_frequency + language)).astype(np.float32)


def prior_table(token_embedding: Floats, language: Floats, tuning: Tuning) -> Floats:
    """The teacher's embedding of each token alone, less most of what all tokens share, weighted by how rare it is."""
    centred = token_embedding - tuning.centring * token_embedding.mean(axis=0)
    weights = token_weights(language, tuning.half_weight_frequency) / np.linalg.norm(token_embedding, axis=1).mean()
    table: Floats = centred * weights[:, None]
    return table


@dataclass(frozen=True)
class StaticEncoder:
    """A text's embedding is the sum of its tokens' rows, scaled to length 1."""

    state: StaticEncoderState

    @cached_property
    def _table(self) -> Floats:
        return self.state.table.astype(np.float32)

    @cached_property
    def _row_lengths(self) -> Floats:
        lengths: Floats = np.sqrt(np.vecdot(self._table, self._table)) + _TINY
        return lengths

    def __call__(self, tokens: Tokens) -> Floats:
        return self.encode(tokens).embedding

    def encode(self, tokens: Tokens) -> Encoded:
        sums = tokens.counts @ self._table
        length = np.sqrt(np.vecdot(sums, sums)) + _TINY
        sums /= length[:, None]
        return Encoded(sums, length, tokens.counts @ self._row_lengths)

    @classmethod
    def fit(cls, prior: Floats, language: Floats, tokens: Tokens, targets: Floats, tuning: Tuning) -> "StaticEncoder":
        """Correct a `prior_table`, so that it reproduces the teacher's embedding of each text."""
        # 1. One linear map, shrunk towards the identity, also improves tokens that the reference lacks.
        guess = unit_rows(tokens.counts @ prior)
        identity = tuning.map_ridge * np.eye(prior.shape[1], dtype=np.float32)
        table = prior @ np.linalg.solve(guess.T @ guess + identity, guess.T @ targets + identity)

        # 2. Correct the row of each token that the reference uses. Those of rare words may move further.
        sums = tokens.counts @ table
        scale = 1 / np.maximum(np.linalg.norm(sums, axis=1), _SHORTEST_SUM)
        used = np.unique(tokens.ids)
        freedom = np.sqrt(token_weights(language[used], tuning.half_weight_frequency))
        design = (sparse.diags_array(scale) @ tokens.counts[:, used] @ sparse.diags_array(freedom)).tocsr()
        usual_scale = np.minimum(scale, np.quantile(scale, 0.99))  # a few tiny texts must not set everyone's penalty
        penalty = np.float32(tuning.table_ridge * np.mean(usual_scale**2))
        table[used] += freedom[:, None] * _ridge(design, targets - sums * scale[:, None], penalty)
        return cls(StaticEncoderState(table.astype(np.float16)))


def _ridge(design: sparse.csr_array, targets: Floats, penalty: np.float32) -> Floats:
    """Solve `(D'D + penalty I) W = D'Y` by conjugate gradients (Hestenes and Stiefel 1952), scaled by the diagonal.

    It works on all columns at once, which SciPy's solver cannot do.
    """
    transposed = design.T.tocsr()
    inverse_diagonal = (1 / (design.power(2).sum(axis=0) + penalty))[:, None]
    residual = transposed @ targets
    solution: Floats = np.zeros_like(residual)
    direction = residual * inverse_diagonal
    energy = np.einsum("ij,ij->j", residual, direction)
    for _ in range(_STEPS):
        image = transposed @ (design @ direction) + penalty * direction
        step = energy / (np.einsum("ij,ij->j", direction, image) + 1e-20)
        solution += step * direction
        residual -= step * image
        scaled = residual * inverse_diagonal
        energy, previous = np.einsum("ij,ij->j", residual, scaled), energy
        direction = scaled + energy / (previous + 1e-20) * direction
    return solution
