"""Which texts belong to an incident."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from .._storage.incidents import Incident, Subject
from .intake import Look
from .meaning import RADII, centre_of, closeness, closeness_to_others, in_balls
from .recent import DIMENSIONS, STEP, WINDOWS, Recent, Rows, tally
from .segment_moves import SEGMENT_ROWS
from .statistics import PSEUDO_COUNT, at_least, quantiles, surge_score
from .stream import Stream
from .surges import Surge
from .terms import TERMS, WORD_TERMS

_MOST_KEYS, _KEYS_AT_ONCE = 24, 6
_LEAST_RISE, _MOST_RISE = 4.0, 12.0
"""By how many times the rows that a ball or a word adds to a subject must exceed what is usual for it."""
_NO_BALL = 2.0  # a cosine that nothing reaches
_MOSTLY = 2 / 3
_COPY = 0.9  # copies have one direction, so this only keeps out other messages with the same hash
_REACH = 0.1  # likewise for words: just under the standard deviation of a random cosine in 64 dimensions
_FEWEST_COMPARED = 10

# In the space of news headlines, a banking intent's texts have a median cosine of 0.78 with their centre, and nine in
# ten pairs of intents have centres with less than 0.71. See benchmarks/tuning/incidents.py for the effect of these.
TIGHT, _CORE_MARGIN = 0.65, 0.03
APART_CENTRE, SAME_CENTRE, _SAME_TIGHT_CENTRE = 0.5, 0.7, 0.85
RELATED_CENTRE, TOGETHER_SCORE = 0.28, 2.0  # chosen on draws of the demo, whose stories are loosely worded
SHARED_ROWS = 0.3
CONCURRENT = 0.7
"""Subjects that began together need only this much of the likeness that makes two subjects one story."""
_LINKING_TEXTS, _AT_ONCE_TEXTS = 2, 3
"""Subjects that begin within three texts of each other are one story if any two texts are about both."""
_NAMING_TERMS = 3
_DRAWN_TEXTS = 3  # about so many texts lie in the core only because it was drawn around them
LATER_SCORE = 4.0  # chance gives it to about 1 in 400 tests of one onset


def since_onset(surge: Surge, end: int) -> Rows:
    """A surge's rows from the one at which their rate most likely rose: the change point of a Poisson process."""
    counts, lengths = np.arange(len(surge.rows), 0, -1), np.maximum(end - surge.rows, WINDOWS[0])
    scores = surge_score(counts, surge.usual_share * lengths, surge.history_rows / lengths)
    return surge.rows[int(scores.argmax()) :]


def is_message(subject: Subject) -> bool:
    return bool(subject.keys) and subject.keys[0] >= WORD_TERMS


def subject_of(surge: Surge, rows: Rows, stream: Stream, names_nothing: NDArray[np.bool_]) -> Subject:
    """Describe a surge, given its rows since its onset."""
    recent = stream.recent
    if surge.ball and surge.segment:
        centre, radius = surge.ball.axis.astype(np.int8), surge.ball.radius
        return Subject(centre, radius, [], _REACH, surge.usual_share, surge.history_rows, segment=surge.segment)
    terms = recent.terms_in(rows)
    messages, copies = np.unique(terms[terms >= WORD_TERMS], return_counts=True)
    if copies.max(initial=0) >= _MOSTLY * len(rows):
        message = int(messages[copies.argmax()])
        centre = centre_of(recent.direction[np.intersect1d(recent.holders(message, rows[0]), rows)]).astype(np.int8)
        return Subject(centre, _NO_BALL, [message], _COPY, surge.usual_share, surge.history_rows)
    keys, usual_share = ([], surge.ball.swing) if surge.ball else ([surge.term or 0], surge.usual_share)
    subject = Subject(np.zeros(0, np.int8), _NO_BALL, keys, _REACH, usual_share, surge.history_rows)
    fit(subject, rows, stream, names_nothing, wide=False)
    if surge.ball and surge.ball.is_sharpened:
        subject.axis, subject.radius = surge.ball.axis.astype(int).tolist(), surge.ball.radius
        subject.usual_share -= subject.usual_in_ball
        subject.usual_in_ball = surge.usual_share - surge.ball.swing
        subject.usual_share += subject.usual_in_ball
    return subject


def whole_segment(segment: int, history_rows: float) -> Subject:
    """For a new segment. No text belongs to it by its meaning, so a surge among its texts is still found."""
    centre, usual_share = np.zeros(DIMENSIONS, np.int8), PSEUDO_COUNT / history_rows
    return Subject(centre, _NO_BALL, [], _REACH, usual_share, history_rows, segment=segment)


def fit(subject: Subject, rows: Rows, stream: Stream, names_nothing: NDArray[np.bool_], wide: bool) -> None:
    """Centre a subject on its rows, and give it the ball and the words that add far more rows than is usual.

    More rows raise the score of a surge of lift r only if their own lift exceeds about r / ln r. A `wide` subject has
    no more need of a high score, and takes in more of its story.
    """
    recent, first = stream.recent, int(rows[0])
    length, centre = len(recent) - first, centre_of(recent.direction[rows])
    near = closeness(recent.direction, centre)
    near[rows] = closeness_to_others(recent.direction[rows])
    edge, median = quantiles(near[rows], [0.2, 0.5])
    subject.centre, subject.cohesion = centre.astype(np.int8), median
    subject.core = edge - _CORE_MARGIN if median >= TIGHT else -1.0

    before = np.append(near[len(recent) - recent.with_direction : first], closeness(stream.past.directions, centre))
    usual_shares = (in_balls(before) + PSEUDO_COUNT) / max(len(before), 1)
    usual_shares = np.maximum(usual_shares, at_least(in_balls(near[:first])) / max(first, length))
    is_other = recent.owner == 0
    is_other[:first], is_other[rows] = False, True
    for key in subject.keys:
        is_other[recent.holders(key, first)] = False
    others = np.flatnonzero(is_other)
    around_half = usual_shares[min(int(np.count_nonzero(median < RADII)), len(RADII) - 1)]
    lift = len(rows) / length / (subject.usual_share if subject.keys else 2 * around_half)
    rise = _LEAST_RISE if wide else float(np.clip(lift / np.log(max(lift, np.e)), _LEAST_RISE, _MOST_RISE))
    gains = in_balls(near[others]) - rise * usual_shares * length
    subject.axis, subject.usual_share = [], subject.usual_share - subject.usual_in_ball
    is_taken = np.zeros(len(recent), bool)
    is_taken[rows] = True
    if gains[best := gains.argmax()] > -1 or not subject.keys:
        subject.radius, subject.usual_in_ball = float(RADII[best]), float(usual_shares[best])
        is_taken[others[near[others] >= subject.radius]] = True
    else:
        subject.radius, subject.usual_in_ball = _NO_BALL, 0.0
    subject.usual_share += subject.usual_in_ball

    for term, usual_share in _common_words(np.flatnonzero(is_taken), stream, names_nothing):
        holders = recent.holders(term, first)
        added = len(holders) - np.count_nonzero(is_taken[holders])
        is_mostly_here = 2 * added <= len(holders)
        if term not in subject.keys and (wide or is_mostly_here) and added + 1 >= rise * usual_share * length:
            subject.keys.append(term)
            subject.usual_share += usual_share
            is_taken[holders] = True


def _common_words(rows: Rows, stream: Stream, names_nothing: NDArray[np.bool_]) -> list[tuple[int, float]]:
    """The words that a quarter of these rows hold, the commonest first, each with its usual share."""
    recent = stream.recent
    terms, counts = tally(recent.terms_in(rows))
    common = (counts >= max(4, len(rows) / 4)) & (terms < WORD_TERMS) & ~names_nothing[terms]
    terms = terms[common][np.argsort(-counts[common], kind="stable")[:_KEYS_AT_ONCE]]
    window = WINDOWS.searchsorted(len(recent) - rows[0])
    shares = stream.usual(terms).mean[:, window] / min(WINDOWS[window], len(recent))
    return list(zip(terms.tolist(), shares.tolist(), strict=True))


def _axis(subject: Subject) -> Floats:
    return np.array(subject.axis or subject.centre, np.float32)


def belonging(subject: Subject, stream: Stream, first: int) -> Rows:
    """The rows from `first` on that are about a subject."""
    recent = stream.recent
    points = recent.direction.since(first)
    near = closeness(points, subject.centre.astype(np.float32))
    inside = (closeness(points, _axis(subject)) if subject.axis else near) >= subject.radius
    for key in subject.keys:
        holders = recent.holders(key, first) - first
        inside[holders[near[holders] >= subject.reach]] = True
    if subject.segment:
        inside &= stream.segments.holds(subject.segment)[first:]
    return first + np.flatnonzero(inside)


def kinship(new: Subject, rows: Rows, old: Incident, recent: Recent, is_calm: bool) -> float:
    """At least 1 if a new subject, which these rows are about, is more of an incident's story.

    The exception is a tight subject that comes while a tight one pages: a second fault, though it shares words.
    """
    if old.is_newcomer or (old.subject.segment != new.segment and _is_common_elsewhere(new, old)):
        return 0.0
    if new.segment and new.segment == old.subject.segment and rows[0] + recent.start - old.onset.row < SEGMENT_ROWS * 2:
        return 1.0
    both = np.count_nonzero(np.abs(recent.owner[rows]) == old.number)
    if is_message(old.subject):
        return both / len(rows) / _MOSTLY
    fewer = min(len(rows), sum(old.counts[(rows[0] - len(recent)) // STEP :]))
    shared = both / max(fewer, _FEWEST_COMPARED)
    near = float(closeness(new.centre.astype(np.float32), old.subject.centre.astype(np.float32)))
    is_named_alike = old.report is not None and not set(new.keys).isdisjoint(old.report.terms[:_NAMING_TERMS])
    kinship = max(shared / SHARED_ROWS, near / SAME_CENTRE, is_named_alike)
    spacing = (len(recent) - rows[0]) / len(rows)
    if both >= _LINKING_TEXTS and abs(rows[0] + recent.start - old.onset.row) <= _AT_ONCE_TEXTS * spacing:
        return max(kinship, 1.0)
    # On a calm stream, two fast surges that begin together have one cause, unless each is a tight subject of its own.
    are_tight = min(new.core, old.subject.core) > 0
    may_share_cause = is_calm and not are_tight and spacing <= STEP and near >= RELATED_CENTRE
    if may_share_cause and _lateness(new, old, recent) < TOGETHER_SCORE:
        return max(kinship, 1.0)
    if kinship < CONCURRENT:
        return kinship
    is_second_fault = are_tight and near < _SAME_TIGHT_CENTRE and old.severity == "page"
    if _lateness(new, old, recent) < (LATER_SCORE if near < SAME_CENTRE else 2 * LATER_SCORE):
        return kinship if is_second_fault else kinship / CONCURRENT
    # A subject that is far from the incident's centre shares rows only with the fringe of a wide ball.
    is_apart = near < APART_CENTRE and not is_named_alike
    return 0.0 if is_second_fault or is_apart else kinship


def _is_common_elsewhere(new: Subject, old: Incident) -> bool:
    """Whether a subject that is news to one segment is so usual for the others that its swings mean nothing there."""
    return bool(old.subject.segment) and not new.segment and _LEAST_RISE * new.usual_share > old.peak_share


def _lateness(new: Subject, old: Incident, recent: Recent) -> float:
    """How surely the core of a new subject was missing from an incident's first part. Another wording of it was not.

    Every one of its texts is tried as the onset, since a surge may have been found by its latest texts alone.
    """
    points = recent.direction.since(max(old.onset.row - recent.start, 0))
    to_old = closeness(points, old.subject.centre.astype(np.float32))
    inside = closeness(points, new.centre.astype(np.float32)) >= np.maximum(to_old, max(new.core, RADII[-3]))
    gaps = np.maximum(inside.nonzero()[0], 1)
    before, history = np.arange(len(gaps)), gaps / np.maximum(len(points) - gaps, WINDOWS[0])
    scores = surge_score(np.maximum(len(gaps) - before - _DRAWN_TEXTS, 0), (before + PSEUDO_COUNT) / history, history)
    return float(scores.max(initial=0))


def widen(subject: Subject, other: Subject) -> None:
    """Let a subject also cover the words of another, and all segments if the other does."""
    if subject.segment and not other.segment:
        subject.segment, subject.centre, subject.axis, subject.radius = 0, other.centre, other.axis, other.radius
        subject.usual_share, subject.keys = other.usual_share, list(other.keys)
    if is_message(subject):
        return
    if keys := [key for key in other.keys if key not in subject.keys][: _MOST_KEYS - len(subject.keys)]:
        subject.keys += keys
        subject.usual_share += other.usual_share


class Sorter:
    """Sorts the rows of a look among subjects, all at once."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._centres = np.array([subject.centre for subject in subjects], np.float32).T
        self._axes = np.array([_axis(subject) for subject in subjects]).T
        self._radii = np.array([subject.radius for subject in subjects], np.float32)
        self._reaches = np.array([subject.reach for subject in subjects], np.float32)
        self._cores = np.array([subject.core for subject in subjects], np.float32)
        self._segments = [(place, subject.segment) for place, subject in enumerate(subjects) if subject.segment]
        self._subject_of_key = np.full(TERMS, -1, np.int16)
        for place, subject in reversed(list(enumerate(subjects))):
            self._subject_of_key[subject.keys] = place

    def __call__(self, look: Look, stream: Stream) -> tuple[Rows, Rows, NDArray[np.bool_]]:
        """Return the new rows that are about a subject, the nearest such subject, and whether each is in its core."""
        recent = stream.recent
        first = len(recent) - len(look.rows)
        points = recent.direction[first:]
        near = closeness(points, self._centres)
        inside = closeness(points, self._axes) >= self._radii
        subjects = self._subject_of_key[look.terms]
        keyed = np.flatnonzero(subjects >= 0)
        rows, subjects = look.holders[keyed], subjects[keyed]
        inside[rows, subjects] |= near[rows, subjects] >= self._reaches[subjects]
        for place, segment in self._segments:
            inside[:, place] &= (stream.segments.recent[first:] == segment).any(axis=1)
        rows = np.flatnonzero(inside.any(axis=1))
        places = np.where(inside[rows], near[rows], -1).argmax(axis=1)
        return rows + first, places, near[rows, places] >= self._cores[places]
