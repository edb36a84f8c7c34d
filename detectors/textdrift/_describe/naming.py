"""Find the words that set some texts apart, and make a name of them, such as "card payment declined"."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from math import hypot, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._observations import Observations
from .privacy import FEWEST_AUTHORS, authors_of, one_author_a_wording
from .vocabulary import Vocabulary
from .words import is_piece, join_words, prose_words

MOST_WORDS = 10
_BEYOND_CHANCE = 6.0  # a merit that chance gives to under exp(-6), one in 400, of the few hundred words that are tried

# These shape how a name reads, and decide no verdict.
_NAME_WORDS = 3  # a phrase is never cut, so a name can have one more
_PHRASE_CHARACTERS = 32  # two names of two such phrases still fit in a summary
_LEAST_OF_BEST = 1 / 5  # of the best word's merit
_BOUND = 0.5  # a neighbour joins a phrase if it stands there more often than not
_TOGETHER = 1 / 3  # parts that meet in fewer of the rarer one's texts are about different things, and get a comma
_PARTICLES = {"up", "out", "off", "down"}  # the function words that may end a phrase, as in "top up"
_LINKS = {"of", "not", "de"}  # those that may stand inside one, as in "card not working"
_LESSER_AUTHORS = 3
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3


class TopicName(NamedTuple):
    name: str
    """Empty if no word may be published."""
    words: tuple[str, ...]
    """The most distinctive first."""

    @classmethod
    def of_words(cls, words: tuple[str, ...]) -> "TopicName":
        """For want of texts, list the best words that are not another form of an earlier one."""
        distinct = [word for at, word in enumerate(words) if not any(_same_stem(word, other) for other in words[:at])]
        return cls(", ".join(distinct[:_NAME_WORDS]), words)


class _Phrase(NamedTuple):
    words: tuple[str, ...]
    places: list[tuple[int, int]]
    """The message and the index of its first word, for each occurrence."""

    @property
    def messages(self) -> set[int]:
        return {message for message, _ in self.places}


class _Messages:
    """The distinct messages among some rows that hold their text, indexed by word."""

    def __init__(self, rows: Observations, weights: NDArray[np.float64]) -> None:
        held = np.flatnonzero(rows.text.astype(bool) & (weights > 0))
        first = np.sort(held[np.unique(rows.fingerprint[held], return_index=True)[1]])
        self.texts = [prose_words(text) for text in rows.text[first]]
        self.weights: list[float] = weights[first].tolist()
        self._authors: list[int] = one_author_a_wording(self.texts, authors_of(rows[first]))
        self.holding: defaultdict[str, list[int]] = defaultdict(list)
        for message, words in enumerate(self.texts):
            for word in dict.fromkeys(words):
                self.holding[word].append(message)

    def count_authors(self, messages: list[int] | set[int]) -> int:
        return len({self._authors[message] for message in messages})


def _merits(
    words: Iterable[str], fewest_authors: int, messages: _Messages, usual_share: Callable[[str], float]
) -> dict[str, float]:
    """How far each of these words that has enough authors stands above its usual share.

    merit = n (log r + 1/r - 1), where r is the word's share over its usual share. That is half the Poisson deviance of
    n texts, as in Dunning's log-likelihood ratio (1993). n is Kish's effective size (sum w)² / sum w² of the weighted
    texts that hold the word, and at most the number of their authors.
    """
    total, merits = sum(messages.weights), {}
    for word in words:
        holders = messages.holding[word]
        weights = [messages.weights[message] for message in holders]
        ratio = sum(weights) / total / max(usual_share(word), 1e-9)
        if ratio > 1 and (authors := messages.count_authors(holders)) >= fewest_authors:
            effective_size = (sum(weights) / hypot(*weights)) ** 2
            merits[word] = min(effective_size, authors) * (log(ratio) + 1 / ratio - 1)
    return merits


def _content_words(messages: _Messages, vocabulary: Vocabulary, fewest_messages: int) -> Iterator[str]:
    frequent = (word for word, holders in messages.holding.items() if len(holders) >= fewest_messages)
    return filter(vocabulary.is_content_word, frequent)


def _best(merits: dict[str, float]) -> tuple[str, ...]:
    best = sorted(merits, key=merits.__getitem__, reverse=True)[:MOST_WORDS]
    return tuple(word for word in best if merits[word] >= _LEAST_OF_BEST * merits[best[0]])


def distinctive_words(rows: Observations, weights: NDArray[np.float64], vocabulary: Vocabulary) -> tuple[str, ...]:
    """The shared words of some rows, if any sets them apart from the reference. Each row stands for `weights` texts."""
    messages = _Messages(rows, weights)
    words = _content_words(messages, vocabulary, FEWEST_AUTHORS)
    merits = _merits(words, FEWEST_AUTHORS, messages, vocabulary.usual_share)
    return _best(merits) if max(merits.values(), default=0) >= _BEYOND_CHANCE else ()


def _extensions(phrase: _Phrase, messages: _Messages, vocabulary: Vocabulary) -> Iterator[_Phrase]:
    """Each phrase that is longer by one content word or particle, with perhaps a link before it."""
    found: defaultdict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
    for message, start in phrase.places:
        text, end = messages.texts[message], start + len(phrase.words)
        before = start - (2 if start and text[start - 1] in _LINKS else 1)
        if before >= 0 and vocabulary.is_content_word(text[before]):
            found[text[before:end]].append((message, before))
        after = end + (1 if end < len(text) and text[end] in _LINKS else 0)
        if after < len(text) and (vocabulary.is_content_word(text[after]) or text[end] in _PARTICLES):
            found[text[start : after + 1]].append((message, start))
    return (_Phrase(words, places) for words, places in found.items())


def _length(words: tuple[str, ...], vocabulary: Vocabulary) -> int:
    """In content words. Pieces that grow together count as one."""
    return sum(map(vocabulary.is_content_word, join_words(words).split()))


def _phrase_around(word: str, messages: _Messages, vocabulary: Vocabulary) -> _Phrase:
    """Add neighbours to a word while most of its messages have them. A phrase must be shared just as a word must."""
    places = [
        (message, index)
        for message in messages.holding[word]
        for index, other in enumerate(messages.texts[message])
        if other == word
    ]
    phrase, fewest = _Phrase((word,), places), _BOUND * len(messages.holding[word])
    while True:
        longer = (
            one
            for one in _extensions(phrase, messages, vocabulary)
            if len(one.places) >= fewest
            and messages.count_authors(one.messages) >= FEWEST_AUTHORS
            and len(join_words(one.words)) <= _PHRASE_CHARACTERS
            and _length(one.words, vocabulary) <= _NAME_WORDS
            and len(set(one.words)) == len(one.words)
        )
        if (best := max(longer, key=lambda one: len(one.messages), default=None)) is None:
            return phrase
        phrase = best


def _same_stem(*words: str) -> bool:
    """Whether one word is the other with a short ending, or both end differently after a long stem."""
    short, long = sorted(words, key=len)
    stem = short if len(short) <= _SHORTEST_STEM else short[:-1]
    return (
        short == long
        or long == f"{short}s"
        or (len(stem) >= _SHORTEST_STEM and long.startswith(stem) and len(long) <= len(short) + _LONGEST_ENDING)
    )


def _phrases(words: tuple[str, ...], messages: _Messages, vocabulary: Vocabulary) -> list[_Phrase]:
    """The phrases around the best words, without saying anything twice."""
    phrases: list[_Phrase] = []
    said: list[str] = []
    length = 0

    def is_said(word: str) -> bool:
        return any(_same_stem(word, other) for other in said)

    for word in words:
        if length >= _NAME_WORDS:
            break
        if is_said(word):
            continue
        phrase = _phrase_around(word, messages, vocabulary)
        if any(map(is_said, phrase.words)) or length + _length(phrase.words, vocabulary) > _NAME_WORDS + 1:
            if is_piece(word):
                continue
            phrase = _Phrase((word,), [(message, messages.texts[message].index(word)) for message in phrase.messages])
        phrases.append(phrase)
        said += phrase.words
        length += _length(phrase.words, vocabulary)
    return phrases


def _meet(first: _Phrase, second: _Phrase) -> bool:
    ours, theirs = first.messages, second.messages
    return len(ours & theirs) >= _TOGETHER * min(len(ours), len(theirs))


def _comes_before(first: _Phrase, second: _Phrase) -> bool:
    """Whether it does in most of the messages that hold both."""
    ours, theirs = dict(first.places), dict(second.places)
    both = ours.keys() & theirs.keys()
    return 2 * sum(ours[message] < theirs[message] for message in both) > len(both)


def _written(phrases: list[_Phrase]) -> str:
    """Phrases that meet run together, in the order in which people write them. Commas part the others."""
    groups: list[list[_Phrase]] = []
    for phrase in phrases:
        group = next((group for group in groups if any(_meet(phrase, other) for other in group)), None)
        if group is None:
            groups.append([phrase])
        else:
            place = next((at for at, other in enumerate(group) if _comes_before(phrase, other)), len(group))
            group.insert(place, phrase)
    return ", ".join(" ".join(join_words(phrase.words) for phrase in group) for group in groups)


def name_topic(
    rows: Observations,
    vocabulary: Vocabulary,
    usual_share: Callable[[str], float] | None = None,
    in_traffic: Container[str] = (),
) -> TopicName:
    """Name the topic of some rows, by shared content words and phrases alone.

    Args:
        rows: Their texts have passed the current masking. Rows without text are skipped, and copies count once.
        vocabulary: The reference's.
        usual_share: The share of texts that usually hold a word, if that is not to be the reference's.
        in_traffic: Words that the traffic around these rows shares.
    """
    messages = _Messages(rows, np.ones(len(rows)))
    usual_share = usual_share or vocabulary.usual_share
    merits = _merits(_content_words(messages, vocabulary, FEWEST_AUTHORS), FEWEST_AUTHORS, messages, usual_share)
    if not merits:  # a small topic makes do with what two of its authors use, and the reference shares
        known = (word for word in _content_words(messages, vocabulary, 2) if word in vocabulary.shared)
        merits = _merits(known, 2, messages, usual_share)
    elif len(_best(merits)) == 1:  # one word says little, so it is joined by those that are shared elsewhere
        lesser = _merits(_content_words(messages, vocabulary, _LESSER_AUTHORS), _LESSER_AUTHORS, messages, usual_share)
        telling = (word for word in _best(lesser) if lesser[word] >= _BEYOND_CHANCE)
        merits |= {word: lesser[word] for word in telling if word in vocabulary.shared or word in in_traffic}
    words = _best(merits)
    return TopicName(_written(_phrases(words, messages, vocabulary)), words)
