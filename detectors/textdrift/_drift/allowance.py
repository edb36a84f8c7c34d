"""What `novelty`'s bets pay for the error of the reference's mean payoff.

That error is the same at every look, so with a fixed margin the unlucky references raise nearly all false alarms, and
the others wait in vain. Calm traffic shows what the error is. Taking the reference as a normal prior, and m calm texts:

    known = m + reference size / 1.4
    allowance = (sum of their payoffs less the reference's mean) / known + threshold * mean / (stake * known)

The first term is the posterior mean. The second is the margin that makes up for its spread: an error e multiplies the
rate of false alarms by about exp(2 * threshold * e * mean / (stake * variance)), whose mean over the posterior is then
what it is without any error. The bounds on both are in standard errors of the reference.
"""

from math import sqrt

from .._storage.drift import AllowanceState, PaidState

# benchmarks/tuning/drift.py measures what each of these buys in false alarms, and what it costs in delay.
_ERROR_FACTOR = 1.4
"""The variance of the reference's mean over that of sampling alone: the kept model is only one of the folds' models."""
_LEAST_MARGIN = 1.0
_WIDEST_MARGIN = 2.2
"""That of the smallest stake, until there has been calm traffic."""
_MOST = 2.8
"""Of the whole allowance. A weak drift that is there from the first text on looks like an error of the reference."""


def first_price(mean: float, variance: float, reference_size: float) -> float:
    """The reference's mean payoff with the widest margin."""
    return mean + _WIDEST_MARGIN * sqrt(variance / reference_size)


class Allowance:
    """Changes `state` in place."""

    def __init__(self, state: AllowanceState, mean: float, variance: float, size: float, threshold: float) -> None:
        self._state, self._prior_texts, self._threshold_times_mean = state, size / _ERROR_FACTOR, threshold * mean
        self._error = max(sqrt(variance / size), 1e-9)
        self._revise()

    def __call__(self, stake: float) -> float:
        """How far the mean payoff of normal traffic may lie above the reference's, for a bet with this stake."""
        margin = min(max(self._scale / stake, _LEAST_MARGIN), _WIDEST_MARGIN)
        return self._error * min(self._learnt + margin, _MOST)

    def add(self, excess: float, texts: float, is_calm: bool) -> None:
        """Take a block. Texts count only once traffic `is_calm` again, so that a drift does not raise its own price."""
        settled, pending = self._state.settled, self._state.pending
        pending.excess += excess
        pending.texts += texts
        if is_calm:
            settled.excess += pending.excess
            settled.texts += pending.texts
            self.drop_pending()
            self._revise()

    def drop_pending(self) -> None:
        self._state.pending = PaidState()

    def _revise(self) -> None:
        """In standard errors. Nothing is learnt below 0, since traffic like the reference must stay normal."""
        known = self._state.settled.texts + self._prior_texts
        self._learnt = max(self._state.settled.excess / known, 0.0) / self._error
        self._scale = self._threshold_times_mean / known / self._error
