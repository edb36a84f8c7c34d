"""What an encoder makes of texts."""

from typing import NamedTuple

import numpy as np

from ..._arrays import Floats


class Encoded(NamedTuple):
    embedding: Floats
    """A row of length 1 for each text."""
    length: Floats
    """Of the sum of each text's token rows, which `embedding` is the direction of."""
    token_lengths: Floats
    """The sum of those rows' own lengths."""

    @classmethod
    def of_directions(cls, embedding: Floats) -> "Encoded":
        """For an encoder that has no rows to add up."""
        ones = np.ones(len(embedding), np.float32)
        return cls(embedding, ones, ones)
