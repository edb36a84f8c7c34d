"""Describe a window of traffic to a person: its words, its examples, and where to find it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from .._baseline.recipe import UMAP
from .._baseline.scores import FLAG_LEVEL
from .._drift.expectation import Expectation
from .._drift.flood import flooding
from .._drift.window import Window
from .._observations import CARRY_LEVEL, stands_for
from .._outputs import Sample, Span, Topic
from .._papers.umap_sampler import umap_representatives
from .._text.masking import Masking
from .describer import Describer
from .naming import distinctive_words
from .privacy import SharedWords, publish_samples
from .sampler import representatives

SAMPLES = 20
_WORDS_A_TOPIC = 2
_CANDIDATES = (280, 80)
"""The most strange and other texts that are weighed, which is the largest cost of a watcher.

A window without drift carries about 200 and 180, so only the strange texts of a large drift are thinned.
"""


def with_text(window: Window, masking: Masking) -> tuple[Window, NDArray[np.float64]]:
    """Return the part of the window whose texts are still held, and how many rows each text stands for."""
    bounded = window.with_masked_text(masking)
    held = bounded.rows.text.astype(bool)
    start = int(held.argmax())
    part = bounded.between(bounded.start + start, bounded.end)
    return part, stands_for(part.rows.p_value) * held[start:]


def samples(window: Window, describer: Describer, masking: Masking) -> tuple[Sample, ...]:
    """Representatives of what drifted in a window, ready to be published."""
    part, weights = with_text(window, masking)
    if describer.state.sampler == UMAP:
        drifted = part.rows[(weights > 0) & (part.rows.p_value <= FLAG_LEVEL)]
        found = umap_representatives(drifted, drifted.vector.astype(np.float32), np.ones(len(drifted)), SAMPLES)
    else:
        found = unusual_representatives(part, weights, describer.expectation, SAMPLES, _CANDIDATES)
    return publish_samples(found, masking, SharedWords(part.rows), describer.vocabulary.shared)


def thinned(weights: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    """Keep `most` of the rows that have a weight, and give them that of the others."""
    rows, result = np.flatnonzero(weights), np.zeros(len(weights))
    kept = np.random.default_rng(0).permutation(rows)[:most]
    result[kept] = weights[kept] * max(len(rows) / most, 1)
    return result


def candidate_weights(p_value: Floats, weights: NDArray[np.float64], most: tuple[int, int]) -> NDArray[np.float64]:
    """Thin the strange rows and the others, each to its own number."""
    strange = p_value <= CARRY_LEVEL
    return thinned(weights * strange, most[0]) + thinned(weights * ~strange, most[1])


def unusual_representatives(
    part: Window, weights: NDArray[np.float64], expectation: Expectation, count: int, candidates: tuple[int, int]
) -> tuple[Sample, ...]:
    """Pick from at most so many strange `candidates`, and so many others."""
    weights = candidate_weights(part.rows.p_value, weights, candidates)
    # A popular message at its usual rate has not drifted, so its copies must add nothing to a sample's weight.
    usual = (
        (expectation.usual_share(part.rows.fingerprint) > 0)
        & ~part.first_copy
        & ~flooding(part.rows.fingerprint, expectation)[0]
    )
    return representatives(part.rows[~usual], weights[~usual], expectation, count, len(part))


def words(window: Window, describer: Describer, masking: Masking, topics: Iterable[Topic] = ()) -> tuple[str, ...]:
    """The shared words that set a window apart from the reference. A flood's copies count once, so it adds none.

    Several small topics may each have words that do not stand out in the whole window. Those serve then.
    """
    part, weights = with_text(window, masking)
    of_topics = dict.fromkeys(word for topic in topics for word in topic.words[:_WORDS_A_TOPIC])
    return distinctive_words(part.rows, weights, describer.vocabulary) or tuple(of_topics)


def spans(window: Window) -> tuple[Span, ...]:
    """Where the window's texts lie in each source."""
    rows = window.rows
    places = ((int(source), rows.position[rows.source == source]) for source in np.unique(rows.source))
    return tuple(Span(source, int(positions.min()), int(positions.max())) for source, positions in places)
