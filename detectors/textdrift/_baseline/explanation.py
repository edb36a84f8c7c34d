"""Each word's share of a text's score."""

import re

import numpy as np
from msgspec import Struct

from .._arrays import Floats
from .._papers.tagged import TaggedSyntactic
from .._text.lexer import Lexer
from .._text.usable import UNSPACED
from .detectors.base import Features, SplitText
from .detectors.catalogue import SEMANTIC
from .detectors.syntactic import Syntactic
from .model import Calibration, Model

_PUNCTUATION = r"!-/:-@\[-`{-~\u00a1\u00ab\u00bb\u00bf\u2010-\u2027\u3001\u3002\uff01\uff0c\uff1f"
_EDGE = rf"[^\s{_PUNCTUATION}{UNSPACED}]"
_WORD = re.compile(rf"[{UNSPACED}]|{_EDGE}(?:[^\s{UNSPACED}]*{_EDGE})?")


class WordContribution(Struct, frozen=True):
    """A word's shares of the text's strangeness. A share is None if the baseline has no detector of that kind.

    >>> words = baseline.explain("My parcel fell into a volcano").words
    >>> max(words, key=lambda word: word.syntactic).word
    'volcano'
    """

    word: str
    syntactic: float | None
    """How rare the word is in the reference. The shares add up to 1, or to 0 in a text without content words."""
    semantic: float | None
    """How much more familiar the text's meaning is without the word. The shares add up to 1."""


class Explanation(Struct, frozen=True):
    """What `Baseline.explain` returns: one text's score, as in `Scores`, and what each of its words adds.

    >>> explanation = baseline.explain("Volcanic basalt erodes into fertile soil")
    >>> explanation.drifted, [word.word for word in explanation.words][:2]
    (True, ['Volcanic', 'basalt'])
    """

    score: float
    p_value: float
    drifted: bool
    cut: bool
    """Whether only the start of the text was read."""
    words: tuple[WordContribution, ...]


def contributions(text: str, lexer: Lexer, model: Model, calibration: Calibration) -> tuple[WordContribution, ...]:
    found = list(_WORD.finditer(text)) or list(re.finditer(r"\S+", text))
    if not found:
        return ()
    words = [match[0] for match in found]
    syntactic = _syntactic(SplitText(text, np.array([match.start() for match in found]), lexer(words)), model)
    without = [f"{text[: match.start()]} {text[match.end() :]}" for match in found]
    semantic = _semantic([text, *without], lexer, model, calibration)
    columns = ([None] * len(words) if shares is None else shares.tolist() for shares in (syntactic, semantic))
    return tuple(map(WordContribution, words, *columns))


def _syntactic(words: SplitText, model: Model) -> Floats | None:
    detector = model.detectors.get("syntactic")
    if not isinstance(detector, Syntactic | TaggedSyntactic):
        return None
    blame = detector.blame(words)
    return blame / max(float(blame.sum()), 1e-12)


def _semantic(texts: list[str], lexer: Lexer, model: Model, calibration: Calibration) -> Floats | None:
    """DriftWatch's equation 3: a softmax of how many standard deviations the score falls without each word."""
    used = {row: one for row, one in enumerate(model.detectors.values()) if isinstance(one, SEMANTIC)}
    if not used:
        return None
    tokens = lexer(texts)
    features = Features(texts, tokens, model.encoder.encode(tokens), model.kernel)
    weights = calibration.state.weights[list(used)]
    in_deviations = np.array([one(features) / calibration.state.spread[row] for row, one in used.items()])
    score = weights @ in_deviations / weights.sum()
    fall = score[0] - score[1:]
    odds = np.exp(fall - fall.max())
    shares: Floats = odds / odds.sum()
    return shares
