"""The fitted encoder, detectors and calibration.

A default is the value that format 1, which lacks the field, scored with.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .._arrays import Floats


class _Tagged(Struct, frozen=True, tag_field="kind"):
    """One of several alternatives. Its tag is part of the format."""


class StaticEncoderState(_Tagged, frozen=True, tag="static_encoder"):
    table: NDArray[np.float16]
    """Tokens by dimensions."""


class TransformerEncoderState(_Tagged, frozen=True, tag="transformer_encoder"):
    name: str
    revision: str | None
    prompt: str = ""
    """Goes before every text."""


class SyntacticState(_Tagged, frozen=True, tag="syntactic"):
    log_ratio: NDArray[np.float16]
    """Tokens by topics, weighted by content; the last column is the weight itself."""
    short: float
    """A text with fewer tokens is a fragment, next to those of the reference."""
    shortness_weight: float
    rival: float
    """How much of the second best topic's ratio is taken off, so that a text between two topics is strange too."""
    neutral_words: float = 2.0


class LinearVaeState(_Tagged, frozen=True, tag="linear_vae"):
    mean: Floats
    axes: Floats
    """The latent directions, each scaled by the root of the share of its variance that is not noise."""
    noise: float


class KernelEntropyState(_Tagged, frozen=True, tag="kernel_entropy"):
    weights: Floats
    """Topics by prototypes."""
    floor: float


class SubjectsState(Struct, frozen=True):
    axes: Floats
    """The embedding's dimensions by the subjects, each scaled by its weight over the reference's spread along it."""
    usual: Floats
    """The reference's mean along each of those axes."""


class PrototypeNeighboursState(_Tagged, frozen=True, tag="prototype_neighbours"):
    shares: Floats
    """Of the reference, that each prototype stands for."""
    density_weight: float
    focus_weight: float
    focus_discount: float
    focus_range: tuple[float, float]
    subjects: SubjectsState | None = None


class EntropyState(_Tagged, frozen=True, tag="entropy"):
    """Only in format 1."""

    narrow: Floats
    """Prototypes by the classes of the four classifiers."""
    wide: Floats
    first_class: NDArray[np.intp]
    votes: Floats
    floor: float
    """Added to each probability, so that one classifier's 0 cannot outvote the rest."""
    wide_power: float
    """Below 1, it widens the wide kernel further."""


class NeighboursState(_Tagged, frozen=True, tag="neighbours"):
    """Only in format 1."""

    sizes: Floats
    """Prototypes by topics. Only the nearest topic counts, so a text between two topics is far from both."""


class OwnEntropyState(_Tagged, frozen=True, tag="own_entropy"):
    """Nothing is learnt but the calibration."""


class TaggedSyntacticState(_Tagged, frozen=True, tag="tagged_syntactic"):
    model: str
    counts: dict[int, int]
    """By the XXH3 hash of each word, so that none is readable."""
    usual: float
    """The likelihood of a text without content words: the mean of the reference's."""


class DeepVaeState(_Tagged, frozen=True, tag="deep_vae"):
    centre: Floats
    spread: Floats
    encoder_in: Floats
    encoder_out: Floats
    decoder_in: Floats
    decoder_out: Floats


class FinetunedEntropyState(_Tagged, frozen=True, tag="finetuned_entropy"):
    tokenizer_json: str
    longest: int
    graphs: list[bytes]
    """Each member's transformer."""
    heads: Floats
    """Each member's map from the mean of a text's hidden states to the classes, with the bias as its last row."""


class PromptConsistencyState(_Tagged, frozen=True, tag="prompt_consistency"):
    model: str
    revision: str | None
    adapter: dict[str, Floats]
    prompts: list[str]
    answer_tokens: int


EncoderState = StaticEncoderState | TransformerEncoderState
DetectorState = (
    SyntacticState
    | LinearVaeState
    | KernelEntropyState
    | PrototypeNeighboursState
    | EntropyState
    | NeighboursState
    | OwnEntropyState
    | TaggedSyntacticState
    | DeepVaeState
    | FinetunedEntropyState
    | PromptConsistencyState
)


class MetricState(Struct, frozen=True):
    axes: Floats
    """The embedding's dimensions by the prototypes'."""
    left_out_weight: float
    """Of the squared length in the embedding's later dimensions, for which the static encoder's order stands in."""


class ModelState(Struct, frozen=True):
    encoder: EncoderState
    prototypes: Floats
    detectors: dict[str, DetectorState]
    sharpness: float = 6.0
    metric: MetricState | None = None


class CalibrationState(Struct, frozen=True):
    centre: Floats
    spread: Floats
    weights: Floats
    held_out: Floats
    """The sorted scores of the held-out texts: a row for the fusion, then one for each detector."""


class CompressionState(Struct, frozen=True):
    centre: Floats
    axes: Floats
