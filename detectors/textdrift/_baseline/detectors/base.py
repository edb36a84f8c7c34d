"""What every detector is given, and what it must offer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..._arrays import Floats
from ..._progress import Progress
from ..._storage.model import DetectorState
from ..._text.lexer import Tokens
from ..encoders.encoded import Encoded
from ..encoders.pretrained import CPU
from ..recipe import Recipe
from ..tuning import Tuning
from .kernel import Kernel


def entropy(probabilities: Floats) -> Floats:
    """Shannon's `-sum p log p`, in nats, along the last axis."""
    result: Floats = -(probabilities * np.log(np.maximum(probabilities, np.float32(1e-30)))).sum(axis=-1)
    return result


@dataclass
class Features:
    """Texts in each form that a detector may want."""

    texts: Sequence[str]
    tokens: Tokens
    encoded: Encoded
    kernel: Kernel
    own_entropy: Floats | None = None
    """Of the probabilities that the user's model gave, if they came with the texts."""
    _closeness: Floats | None = field(default=None, init=False)

    @property
    def embedding(self) -> Floats:
        return self.encoded.embedding

    @property
    def closeness(self) -> Floats:
        """The kernel between each prototype and each text."""
        # Before Python 3.12, `cached_property` would let only one thread at a time compute a kernel.
        if self._closeness is None:
            self._closeness = self.kernel(self.embedding)
        return self._closeness


@dataclass(frozen=True)
class Training:
    """The share of the reference that one model learns from."""

    features: Features
    topics: NDArray[np.intp]
    """The labels, if there are any that the text predicts, or else clusters."""
    tuning: Tuning
    language: Floats
    """Each token's frequency in the language at large."""
    is_word: NDArray[np.bool_]
    """Whether each token holds a letter."""
    class_names: list[str]
    """Each text's label, or the number of its cluster."""
    recipe: Recipe
    rng: np.random.Generator
    progress: Progress
    device: str = CPU
    subjects: Floats | None = None
    """The directions of the language's subjects, if the encoder is static."""


@dataclass(frozen=True)
class SplitText:
    """One text, split for an explanation."""

    text: str
    starts: NDArray[np.intp]
    tokens: Tokens
    """A row for each word."""


class Detector(Protocol):
    """Made from its state, which is all that a baseline stores of it."""

    @property
    def state(self) -> DetectorState: ...

    def __call__(self, features: Features) -> Floats: ...
