"""Which segments stand out among some texts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log

from msgspec import Struct

from .._text.segments import split_key

MOST_NAMED = 5
_FEWEST_TEXTS = 5
_LEAST_SHARE, _LEAST_RISE = 0.15, 1.25
_SURE = 7.0  # a chance of 1 in 1,000, and only a few values can have 15% of the texts


class SegmentShare(Struct, frozen=True):
    """A segment that has `share` of an event's texts, and `usual_share` of all traffic.

    >>> str(SegmentShare("tenant", "acme", share=0.9, usual_share=0.02))
    'tenant "acme" (90%)'
    """

    field: str
    value: str
    share: float
    usual_share: float

    def __str__(self) -> str:
        return f'{self.field} "{self.value}" ({self.share:.0%})'


def count_segments(keys: Iterable[str]) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for key, count in Counter(keys).items():
        counts.update(dict.fromkeys(split_key(key).items(), count))
    return counts


def _relative_entropy(share: float, usual_share: float) -> float:
    return share * log(share / max(usual_share, 1e-12)) if share else 0.0


def standing_out(keys: Sequence[str], traffic: Sequence[str]) -> tuple[SegmentShare, ...]:
    """The segments that are surely commoner among some texts than in traffic, largest first, given the keys of both.

    With a share p of n texts, and q of the traffic, the binomial log-likelihood ratio is n times the Kullback-Leibler
    divergence of p from q.
    """
    counts = count_segments(keys)
    usual = count_segments(traffic) if counts else counts
    found = []
    for (field, value), count in counts.items():
        share, usual_share = count / len(keys), usual[field, value] / len(traffic)
        score = len(keys) * (_relative_entropy(share, usual_share) + _relative_entropy(1 - share, 1 - usual_share))
        if count >= _FEWEST_TEXTS and share >= max(_LEAST_SHARE, _LEAST_RISE * usual_share) and score >= _SURE:
            found.append(SegmentShare(field, value, round(share, 4), round(usual_share, 4)))
    return tuple(sorted(found, key=lambda one: (-one.share, one.field, one.value))[:MOST_NAMED])
