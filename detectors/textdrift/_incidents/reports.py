"""Put an incident into words."""

import numpy as np
from msgspec.structs import astuple, replace
from numpy.typing import NDArray

from .._describe.naming import MOST_WORDS, TopicName, name_topic
from .._describe.privacy import FEWEST_AUTHORS, SharedWords, authors_of, count_authors, publish_samples
from .._describe.segment_shares import SegmentShare, count_segments, standing_out
from .._describe.vocabulary import Vocabulary
from .._describe.words import prose_words, split_words
from .._observations import Observations
from .._outputs import UNNAMED, Sample
from .._storage.incidents import Incident, Report
from .._text.masking import Masking
from .._text.segments import split_key
from . import life
from .meaning import centre_of, closeness
from .recent import WINDOWS, directions, tally
from .segments import id_of
from .statistics import Doubles
from .stream import Stream
from .terms import WORD_TERMS, term_of, unpack_terms

REPEATED = "repeated message"
_EXAMPLES = 10
_LEAST_LIFT = 2.0  # these four shape reports, and decide no verdict
_VARIED, _VARIED_OF = 0.6, 25
_PASSAGE_WORDS = 6
"""So many unusual words in nearly every text are a quotation. The longest names of stories have four."""
_LEADING, _STRIKING_LIFT, _STRIKING_TEXTS = 3, 50, 7
_NEARLY_ALL = 0.85


def _distinct(witnesses: Observations) -> NDArray[np.intp]:
    return np.sort(np.unique(authors_of(witnesses), return_index=True)[1])


def _usual_shares(incident: Incident, stream: Stream, terms: NDArray[np.integer]) -> Doubles:
    """The share of texts that held each term before the incident, as far as the windows reach back."""
    window = min(int(WINDOWS.searchsorted(stream.recent.end - incident.onset.row)), len(WINDOWS) - 1)
    window = max(min(window, int(WINDOWS.searchsorted(stream.recent.end)) - 1), 0)
    shares: Doubles = stream.usual(terms).mean[:, window] / WINDOWS[window]
    return shares


class Marks:
    """The terms that set an incident's texts apart.

    What is reported, and when, depends on these and never on the text, which masking may have hidden.
    """

    def __init__(
        self, incident: Incident, witnesses: Observations, stream: Stream, names_nothing: NDArray[np.bool_]
    ) -> None:
        self.witnesses = witnesses
        texts = witnesses.terms[_distinct(witnesses)].tolist()
        entries = unpack_terms(texts)[1]
        terms, counts = tally(entries[entries < WORD_TERMS])
        usual = _usual_shares(incident, stream, terms)
        self._usual: dict[int, float] = dict(zip(terms.tolist(), usual.tolist(), strict=True))
        lift = counts / len(texts) / usual
        marking = (counts >= FEWEST_AUTHORS) & (lift >= _LEAST_LIFT) & ~names_nothing[terms]
        best = np.argsort(-(counts * np.log(lift))[marking], kind="stable")[:MOST_WORDS]
        self.terms: list[int] = terms[marking][best].tolist()
        """The best first."""
        self.striking = {
            *self.terms[:_LEADING],
            *terms[marking & (lift >= _STRIKING_LIFT) & (counts >= _STRIKING_TEXTS)].tolist(),
        }.intersection(self.terms)
        """Those that are worth an event if they are new."""
        self.is_varied = len(texts) >= _VARIED * min(len(witnesses), _VARIED_OF)
        """Whether many people write it, as opposed to a few messages or conversations that keep coming back."""
        fixed = counts >= _NEARLY_ALL * len(texts)
        is_passage = np.count_nonzero(marking & fixed) >= _PASSAGE_WORDS
        self.passage = float(counts[fixed].sum() / counts.sum()) if is_passage else 0.0
        """If the texts share a passage, the part of their words that it makes up."""

    def usual_share(self, word: str) -> float:
        """A word that was not counted, as in the middle of a long text, is taken to be usual."""
        return self._usual.get(term_of(word), 1.0)


def write(
    incident: Incident, id_: str, marks: Marks, traffic: Observations, masking: Masking, vocabulary: Vocabulary
) -> Report:
    """`traffic` holds the latest rows."""
    witnesses = marks.witnesses.masked(masking)
    is_message = incident.kind == "repeated" and not incident.passage
    name, words = TopicName(REPEATED, ())
    if not is_message:
        name, words = name_topic(witnesses, vocabulary, marks.usual_share, SharedWords(traffic, masking))
    if words:
        in_name = [word for word in split_words(name) if word in words]  # first, so that phrases keep their order
        words = tuple(dict.fromkeys([*in_name, *words, *_lesser_words(witnesses, marks, words, vocabulary)]))[
            :MOST_WORDS
        ]
    rows = _typical(witnesses)
    importance = round(life.excess_share(incident) / max(len(rows), 1), 6)
    examples = tuple(
        Sample(
            rank=rank,
            source=int(witnesses.source[row]),
            position=int(witnesses.position[row]),
            text=witnesses.text[row],
            importance=importance,
            size=incident.texts // len(rows),
            repeated=importance if is_message else 0.0,
        )
        for rank, row in enumerate(rows, 1)
    )
    examples = publish_samples(examples, masking, SharedWords(witnesses), vocabulary.shared)
    return Report(
        id_,
        name or UNNAMED,
        words,
        examples,
        incident.texts,
        marks.terms,
        list(map(astuple, _segments(incident, witnesses.segment.tolist(), traffic.segment.tolist()))),
    )


def _segments(incident: Incident, keys: list[str], traffic: list[str]) -> list[SegmentShare]:
    """The segments that stand out. The one that an incident was found in comes first, whatever its share of traffic."""
    found = list(standing_out(keys, traffic))
    for field, value in split_key(keys[0]).items():
        if id_of(field, value) == incident.subject.segment:
            usual_share = count_segments(traffic)[field, value] / len(traffic)
            others = [one for one in found if (one.field, one.value) != (field, value)]
            return [SegmentShare(field, value, 1.0, round(usual_share, 4)), *others]
    return found


def _lesser_words(witnesses: Observations, marks: Marks, said: tuple[str, ...], vocabulary: Vocabulary) -> list[str]:
    """The shared words of the marks that are not said yet. They tell what else a large story is about."""
    held = witnesses[witnesses.text.astype(bool)]
    counts = count_authors(list(map(prose_words, held.text)), authors_of(held))
    shared = [word for word, count in counts.items() if count >= FEWEST_AUTHORS and vocabulary.is_content_word(word)]
    commonest = {term_of(word): word for word in sorted(shared, key=lambda word: (counts[word], word))}
    return [commonest[term] for term in marks.terms if term in commonest and term not in map(term_of, said)]


def _typical(witnesses: Observations) -> list[int]:
    """The rows of distinct authors that lie nearest to the centre of them all."""
    distinct = _distinct(witnesses)
    distinct = distinct[witnesses.text[distinct].astype(bool)]
    points = directions(witnesses.vector[distinct])
    nearest: list[int] = distinct[np.argsort(-closeness(points, centre_of(points)), kind="stable")].tolist()
    return nearest[:_EXAMPLES]


def masked(report: Report, masking: Masking) -> Report:
    """A report that may have been written under other settings, without what these would hide."""
    examples = tuple(replace(example, text=masking(example.text)) for example in report.examples)
    if examples == report.examples and all(masking(word) == word for word in report.words):
        return report
    return replace(report, name=REPEATED if report.name == REPEATED else UNNAMED, words=(), examples=examples)
