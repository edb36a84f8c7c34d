"""The sampler's fitted numbers. `python -m benchmarks.tuning.sampler` fits them, and prints `FITTED`."""

from typing import NamedTuple


class LogOdds(NamedTuple):
    """The coefficients of a logistic regression: a constant, then one for each column of `excess.Evidence`."""

    constant: float
    sparseness: float
    p_value: float
    strange_nearby: float
    strange_around: float
    any_around: float
    neighbours: float
    nearest_in_traffic: float
    nearest_in_reference: float


class Tuning(NamedTuple):
    # The evidence that a text is new. Chosen for the regression's log loss.
    sharpness: float
    """Of the kernel exp(sharpness * cosine)."""
    neighbours: int
    """How many nearest texts of the traffic are averaged."""
    least_p_value: float
    """In a density of strange texts, a text weighs 1 / p, with p raised to at least this."""
    strange_prior: float
    """Added to both densities of strange texts, in reference texts, so that an empty area gives a ratio near 1."""
    plain_prior: float
    """The same for the densities of all texts."""
    log_odds: LogOdds

    # Chosen for the error of the samples' importance, topic by topic.
    deviations: float
    """How many standard errors are taken off the traffic's density before its growth is measured."""
    sureness: float
    """The power of the excess by which importance is shared out."""

    likely: float
    """From this excess on, a text counts as drift. Chosen for the F1 score."""
    caution: float
    """Higher picks more texts that are truly new, from fewer topics. Chosen for the product of the two."""
    same_topic: float
    """The cosine from which two clusters of new texts are joined. Chosen for the adjusted Rand index."""


FITTED = Tuning(
    sharpness=8,
    neighbours=3,
    least_p_value=0.1,
    strange_prior=3,
    plain_prior=0.5,
    log_odds=LogOdds(
        constant=-4.0,
        sparseness=0.65,
        p_value=-0.76,
        strange_nearby=0.66,
        strange_around=4.23,
        any_around=-3.04,
        neighbours=12.58,
        nearest_in_traffic=-7.52,
        nearest_in_reference=-6.16,
    ),
    deviations=0.7,
    sureness=2,
    likely=0.3,
    caution=2.0,
    same_topic=0.2,
)
