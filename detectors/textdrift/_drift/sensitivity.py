"""The smallest drift that a reference can show, measured on its own topics."""

import numpy as np

from .._arrays import Floats, cluster, unit_rows
from .._baseline.scored_reference import ScoredReference
from .._settings import MonitorSettings
from .allowance import first_price
from .expectation import Expectation
from .nearness import Nearness
from .novelty import STAKES, payoff, threshold

_WITHIN_TEXTS = 10_000
_FINE_TOPICS = 60
"""Without labels, topics are as fine as the intents of a support bot. The detectors' 12 clusters stand out too well."""
_FEWEST_IN_TOPIC = 15
_ROUNDS = 8


def smallest_shares(reference: ScoredReference, expectation: Expectation) -> tuple[float, float]:
    """The share of a related new topic that `novelty` finds within 10,000 texts, and that with four times the texts.

    A bet gains `gain` on a new text and `loss` on a usual one, on average. With the share s of new texts, its evidence
    reaches the threshold h within n texts if (s * gain + (1 - s) * loss) * n >= h. benchmarks/tuning/drift.py compares
    the result with what a monitor really finds.
    """
    state, settings = expectation.state, MonitorSettings()
    ((mean, variance),) = expectation.moments(payoff)
    usual, new = payoff(state.p_value), payoff(_left_out_p_values(reference))
    needed = threshold(settings.texts_per_false_alarm()) / _WITHIN_TEXTS

    def smallest(reference_size: float) -> float:
        asked = first_price(mean, variance, reference_size) + (state.swing.swing.new if state.swing else 0)
        loss = np.log1p(STAKES[:, None] * (usual / asked - 1)) @ state.unseen_weight
        gain = np.log1p(STAKES[:, None] * (new / asked - 1)).mean(axis=1)
        share = float(np.min((needed - loss) / np.maximum(gain - loss, 1e-9)))
        return round(min(max(share, settings.min_share), 1.0), 3)

    return smallest(state.unseen_size), smallest(4 * state.unseen_size)


def _left_out_p_values(reference: ScoredReference) -> Floats:
    """How strange texts would be had the reference lacked their topic, by the distance to their nearest neighbour."""
    rng, topics, everything = np.random.default_rng(0), reference.topics, np.ones(len(reference.texts), bool)
    if not reference.labelled:
        count = min(_FINE_TOPICS, len(topics) // _FEWEST_IN_TOPIC)
        topics = cluster(unit_rows(reference.embedding), count, rng, _ROUNDS)[1]
    nearness = Nearness(reference, everything, rng)
    usual, left_out = np.sort(nearness.nearest(everything)), nearness.nearest(topics[nearness.asked, None] != topics)
    return ((usual.searchsorted(left_out, "right") + 1) / (len(usual) + 1)).astype(np.float32)
