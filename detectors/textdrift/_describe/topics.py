"""Break drift into topics: those that appeared, grew or shrank, and messages that are repeated."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, group_sums, unit_rows
from .._drift.expectation import Expectation
from .._drift.flood import flooding, popular_shortfall
from .._drift.window import BLOCK, Window
from .._observations import Observations
from .._outputs import REPEATED, UNNAMED, Change, Sample, Topic
from .._storage.description import Onsets
from .._text.masking import Masking
from .describer import Describer
from .naming import TopicName, name_topic
from .overview import with_text
from .privacy import FEWEST_AUTHORS, SharedWords, publish_samples
from .sampler import Candidates, spread
from .segment_shares import SegmentShare, standing_out
from .tuning import FITTED
from .words import prose_words

# How much an event shows.
MOST_TOPICS = 6
_WORDS = 5
_EXAMPLES = 2
_LEAST_OF_LARGEST = 1 / MOST_TOPICS
_LEAST_REPEATED = 0.05  # half of the share at which the flood test fires
_POPULAR = "the usual repeated messages"

_SEEDS = 16  # nearly three for each topic that can be shown, so that a small one gets its own
_ROUNDS = 3  # of k-means, which starts from clusters that are nearly settled
_FEWEST_TEXTS = FEWEST_AUTHORS  # fewer could share no word
_STRANGE = 0.22  # about halfway between the mean p-value of a new topic, near 0, and that of a known one, 0.5
_DEVIATIONS = 4.0  # chance gives 6 in 100,000, so one false topic in 60 events if there are 256 regions
_FACTOR = 1.4  # about the square root of 2: a count that is nearer to double, or to half, than to the usual
_STILL_THE_SAME = 0.7  # the cosine of 45 degrees: more of a centre lies along the earlier one than across it
_WORD_BONUS = 0.2  # in cosines: a text with one of the topic's words beats a somewhat more central one with none


@dataclass(frozen=True)
class _Found:
    """A topic before it is put into words."""

    kind: Change
    rows: NDArray[np.bool_]
    centre: Floats
    share: float
    usual_share: float = 0.0
    region: int | None = None

    @property
    def change(self) -> float:
        return abs(self.share - self.usual_share)


def _repeated(part: Window, floods: NDArray[np.bool_], expectation: Expectation) -> Iterator[_Found]:
    messages, copies = np.unique(part.rows.fingerprint[floods], return_counts=True)
    for message in messages[copies >= _LEAST_REPEATED * len(part)]:
        rows = part.rows.fingerprint == message
        centre = unit_rows(part.rows.vector[rows][:1].astype(np.float32))[0]
        yield _Found("repeated", rows, centre, float(rows.mean()), float(expectation.usual_share(message[None])[0]))


def _rarer_repeats(part: Window, expectation: Expectation) -> Iterator[_Found]:
    """The reference's popular messages, as one topic, if they have become rare."""
    if popular_shortfall(part, expectation).share:
        rows = expectation.usual_share(part.rows.fingerprint) > 0
        nowhere = np.zeros(part.rows.vector.shape[1], np.float32)
        yield _Found("shrank", rows, nowhere, float(rows.mean()), float(expectation.state.popular_share.sum()))


def clusters(points: Floats, weights: NDArray[np.float64], same_topic: float = FITTED.same_topic) -> NDArray[np.intp]:
    """Cut unit rows into small cells, and join the closest until the rest are few and further apart than `same_topic`.

    That is agglomerative clustering with centroid linkage on cosines, polished by spherical k-means.
    """
    seeds = points[spread(points, weights, np.ones(len(points)), _SEEDS)]
    weighted = points * weights[:, None].astype(np.float32)
    sums = group_sums((points @ seeds.T).argmax(axis=1), len(seeds), weighted)
    while len(sums) > 1:
        centres = unit_rows(sums)
        similarity = centres @ centres.T
        similarity[np.tri(len(sums), dtype=bool)] = -np.inf  # each pair once
        first, second = np.unravel_index(similarity.argmax(), similarity.shape)
        if similarity[first, second] < same_topic and len(sums) <= MOST_TOPICS:
            break
        sums[first] += sums[second]
        sums = np.delete(sums, second, axis=0)
    for _ in range(_ROUNDS):
        nearest: NDArray[np.intp] = (points @ unit_rows(sums).T).argmax(axis=1)
        sums = group_sums(nearest, len(sums), weighted)
    return nearest


def with_words(points: Floats, messages: Observations, describer: Describer) -> Floats:
    """The vectors span only what varies in the reference, so words must help to tell new topics apart."""
    return unit_rows(np.hstack([points, describer.vocabulary.bags(messages.text)]))


def _appeared(
    part: Window, weights: NDArray[np.float64], rest: NDArray[np.bool_], describer: Describer
) -> list[_Found]:
    """Clusters of strange texts that the reference does not explain. Copies add to a share, but make no cluster."""
    if not weights[rest].any():
        return []
    texts = Candidates.of(part.rows[rest], weights[rest], len(part), describer.expectation)
    likely = texts.excess > FITTED.likely
    if not likely.any():
        return []
    messages, points, mass = texts.rows[likely], texts.points[likely], (texts.sizes * texts.excess)[likely]
    groups = clusters(with_words(points, messages, describer), texts.excess[likely])
    found = []
    for members in (groups == group for group in np.unique(groups)):
        if members.sum() >= _FEWEST_TEXTS and np.average(messages.p_value[members], weights=mass[members]) < _STRANGE:
            rows = np.isin(part.rows.fingerprint, messages.fingerprint[members])
            centre = unit_rows(points[members].sum(axis=0, keepdims=True))[0]
            found.append(_Found("appeared", rows, centre, min(float(mass[members].sum()) / len(part), 1.0)))
    return found


def _dilution(found: NDArray[np.intp], usual: NDArray[np.float64]) -> float:
    """By what factor drift elsewhere has thinned the typical region: the weighted median of found over usual."""
    ratio = (found + 0.5) / (usual * found.sum() + 0.5)
    order = np.argsort(ratio, kind="stable")
    median = order[np.searchsorted(usual[order].cumsum(), 0.5)]
    return min(float(ratio[median]), 1.0)


def _resized(part: Window, rest: NDArray[np.bool_], describer: Describer) -> Iterator[_Found]:
    """Known topics that have changed by more than chance, and more than the typical one, which any drift dilutes.

    The square root of a Poisson count has a variance near 1/4 (Bartlett 1936), so a region stands
    z = 2 (sqrt(found + 1) - sqrt(expected + 1)) / sqrt(v) from the usual. v allows for conversations, and for the
    error of the reference's own shares.
    """
    if not rest.any():
        return
    regions, count = describer.regions.state, int(rest.sum())
    region, usual = describer.regions(part.rows.vector), regions.share
    found = np.bincount(region[rest], minlength=len(usual))
    expected = usual * count * _dilution(found, usual)
    variance = part.clumping() + count / describer.expectation.state.size
    deviations = 2 * (np.sqrt(found + 1) - np.sqrt(expected + 1)) / np.sqrt(variance)
    for index in np.flatnonzero(np.abs(deviations) > _DEVIATIONS).tolist():
        rows, share = rest & (region == index), found[index] / part.first_copy.sum()
        if share > _FACTOR * usual[index] and part.rows.p_value[rows].mean() >= _STRANGE:
            yield _Found("grew", rows, regions.centres[index], share, usual[index], index)
        elif found[index] * _FACTOR < expected[index]:
            yield _Found("shrank", rows, regions.centres[index], share, usual[index], index)


def _largest_changes(part: Window, weights: NDArray[np.float64], describer: Describer) -> list[_Found]:
    expectation = describer.expectation
    floods = flooding(part.rows.fingerprint, expectation)[0]
    new, rest = _appeared(part, weights, part.first_copy & ~floods, describer), part.first_copy
    for topic in new:
        rest = rest & ~topic.rows
    repeats = [*_repeated(part, floods, expectation), *_rarer_repeats(part, expectation)]
    found = sorted([*repeats, *new, *_resized(part, rest, describer)], key=lambda topic: -topic.change)
    return [topic for topic in found[:MOST_TOPICS] if topic.change >= _LEAST_OF_LARGEST * found[0].change]


def _change_point(part: Window, topic: _Found) -> int | None:
    """The block from which a topic's rate is clearly another, or None if it is level throughout.

    For a cut after k of n rows, z = 2 (sqrt(rate after) - sqrt(rate before)) sqrt(k (n - k) / n), by the same
    square-root transform as in `_resized`.
    """
    if len(part) < 2 * BLOCK:
        return None
    rows_before = np.arange(BLOCK, len(part), BLOCK)
    rows_after = len(part) - rows_before
    found_before = topic.rows.cumsum()[rows_before - 1]
    found_after = topic.rows.sum() - found_before
    rise = np.sqrt(found_after / rows_after) - np.sqrt(found_before / rows_before)
    direction = -1 if topic.kind == "shrank" else 1
    deviations = 2 * direction * rise * np.sqrt(rows_before * rows_after / len(part))
    return part.start + int(rows_before[deviations.argmax()]) if deviations.max() > _DEVIATIONS else None


def _onset(part: Window, topic: _Found, episode_onset: int, earlier: Onsets) -> int:
    """That of the same topic in the last event, or else the latest that the evidence shows."""
    for centre, kind, onset in zip(earlier.centres, earlier.kinds, earlier.onsets, strict=True):
        if kind == topic.kind and centre @ topic.centre >= _STILL_THE_SAME:
            return onset
    # A kind of change that the last event lacked has not been there since the episode began.
    is_new_kind = bool(earlier.kinds) and topic.kind not in earlier.kinds
    earliest = max(episode_onset, part.start) if is_new_kind else episode_onset
    return max(_change_point(part, topic) or earliest, earliest)


def _named(topic: _Found, shown: Observations, describer: Describer, masking: Masking) -> TopicName:
    """What has gone is best known from the reference, and what has come from the traffic."""
    if topic.kind == "repeated":
        return TopicName(REPEATED, ())
    if topic.region is None and topic.kind == "shrank":
        return TopicName(_POPULAR, ())
    if topic.region is None:
        return name_topic(shown, describer.vocabulary)
    in_reference = describer.region_name(topic.region, masking)
    if topic.kind == "shrank" and in_reference.name:
        return in_reference
    in_traffic = name_topic(shown, describer.vocabulary)
    return in_traffic if len(in_traffic.words) > 1 or not in_reference.name else in_reference


def _title(label: str | None, name: str) -> str:
    """A label such as "3" says little by itself."""
    if label and name and not any(map(str.isalpha, label)):
        return f"{label}: {name}"
    return label or name or UNNAMED


def _examples(topic: _Found, shown: Observations, words: tuple[str, ...], traffic: int) -> Iterator[Sample]:
    """The most typical distinct texts, by their vectors and by their use of the topic's words."""
    rows = shown[np.unique(shown.fingerprint, return_index=True)[1]]
    used = np.array([len(set(words).intersection(prose_words(text))) for text in rows.text])
    typical = unit_rows(rows.vector.astype(np.float32)) @ topic.centre + _WORD_BONUS * np.sqrt(used)
    best = np.argsort(-typical, kind="stable")[:_EXAMPLES]
    for rank, row in enumerate(best, 1):
        importance = round(max(topic.share - topic.usual_share, 0.0) / len(best), 5)
        size = max(round(topic.share * traffic / len(best)), 1)
        yield Sample(rank, int(rows.source[row]), int(rows.position[row]), rows.text[row], float(importance), size)


class Changes(NamedTuple):
    topics: tuple[Topic, ...]
    segments: tuple[SegmentShare, ...]
    """Those that stand out among the texts of the topics that are new, repeated or have grown."""
    onsets: Onsets
    """To remember for the next event."""


def topics(window: Window, describer: Describer, masking: Masking, onset: int, earlier: Onsets) -> Changes:
    """Return the largest changes in the window of an episode that began at `onset`."""
    part, weights = with_text(window, masking)
    found, shared = _largest_changes(part, weights, describer), SharedWords(part.rows)
    described = []
    for topic in found:
        shown = part.rows[topic.rows & (weights > 0)]
        name, words = _named(topic, shown, describer, masking)
        label = None if topic.region is None else describer.regions.state.labels[topic.region]
        examples = _examples(topic, shown, words[:_WORDS], len(part))
        described.append(
            Topic(
                kind=topic.kind,
                label=label,
                words=words[:_WORDS],
                share=round(float(topic.share), 4),
                usual_share=round(float(topic.usual_share), 4),
                onset=_onset(part, topic, onset, earlier),
                examples=publish_samples(examples, masking, shared, describer.vocabulary.shared),
                name=_title(label, name),
                copies=int(topic.rows.sum()) if topic.kind == "repeated" else None,
            )
        )
    centres = np.array([topic.centre for topic in found], np.float32)
    onsets = Onsets(centres, [one.kind for one in described], [one.onset for one in described])
    risen = np.any([np.zeros(len(part), bool), *(topic.rows for topic in found if topic.kind != "shrank")], axis=0)
    return Changes(
        tuple(described), standing_out(part.rows.segment[risen].tolist(), part.rows.segment.tolist()), onsets
    )
