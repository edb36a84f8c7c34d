"""The model of one text field, and the scoring of its texts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import xxhash
from numpy.typing import NDArray

from .._arrays import Floats
from .._describe.describer import Describer
from .._drift.expectation import Expectation
from .._errors import InputError
from .._incidents.terms import terms_of
from .._observations import Observations
from .._parallel import in_order, serial_blas, shares
from .._shape.measuring import measure
from .._shape.traits import EMPTY
from .._storage.baseline import PartState
from .._text.cleaning import Cleaner
from .._text.cleaning.cleaner import Cleaned
from .._text.lexer import Lexer, Tokens
from .._text.masking import Masking
from .._text.probabilities import entropies
from .._text.records import Gap, Records
from .._text.times import milliseconds
from .._text.usable import name_of
from .._text.word_batch import WordBatch
from .compression import Compression
from .model import Calibration, Model
from .scores import DetectorScores, Scores, interleaved

_CHUNK = 2_048  # texts in one product. Fewer stay in a core's cache, but threads then trade the interpreter's lock more
_SHARE = 8 * _CHUNK  # texts that one thread takes at once; the more, the fewer of their words are distinct
_SMALLEST_SHARE = 256  # texts, below which another thread gains nothing
_Result = TypeVar("_Result")
Observed = tuple[Scores, Observations]


class _Read(NamedTuple):
    cleaned: Cleaned
    words: WordBatch
    tokens: Tokens

    @property
    def cut(self) -> NDArray[np.bool_]:
        return self.tokens.cut | self.cleaned.cut


class Part:
    """`number` is its place among the baseline's parts."""

    def __init__(self, state: PartState, number: int, device: str) -> None:
        self.state, self.number, self.device = state, number, device
        self.cleaner = Cleaner(state.cleaning)
        self.lexer = Lexer(state.tokenizer_json)
        self.model = Model.of(state.model, device)
        self.calibration = Calibration(state.calibration)
        self.compression = Compression(state.compression)
        self.expectation = Expectation(state.expectation)
        self.describer = Describer(state.description, self.expectation)

    def score(self, records: Records) -> Scores:
        return interleaved(self._in_shares(self._score, records, None))

    def observe(
        self, records: Records, masking: Masking, own_entropy: Floats | None = None, *, by_detector: bool = True
    ) -> Observed:
        """The rows' texts are cleaned. Only the values whose cue was dropped are masked yet.

        `own_entropy` is that of the records' probabilities, if it is known already. Unless `by_detector`, the
        scores are only the fused ones.
        """

        def observe(share: Records, own: Floats | None) -> Observed:
            return self.read_to_observe(share, masking, own, by_detector=by_detector)()

        scores, rows = zip(*self._in_shares(observe, records, own_entropy), strict=True)
        return interleaved(scores), Observations.concatenate(rows)

    def _in_shares(
        self, work: Callable[[Records, Floats | None], _Result], records: Records, own_entropy: Floats | None
    ) -> list[_Result]:
        own = self._own_entropy(records, own_entropy)
        jobs = shares(len(records), _SMALLEST_SHARE, _SHARE)
        with serial_blas():
            return list(
                in_order(lambda rows: work(records.stretch(rows), None if own is None else own[rows]), jobs, len(jobs))
            )

    def _read(self, records: Records) -> _Read:
        cleaned = self.cleaner(records.texts)
        words = WordBatch(cleaned.texts)
        return _Read(cleaned, words, self.lexer(words))

    def _raw_scores(self, read: _Read, own_entropy: Floats | None, vector: NDArray[np.int8] | None = None) -> Floats:
        """Detectors by texts. Each text's compressed embedding is written to `vector`, if there is one."""
        raw = np.empty((len(self.model.detectors), len(read.tokens)), np.float32)
        for start in range(0, len(read.tokens), _CHUNK):
            rows = slice(start, start + _CHUNK)
            chunk, own = read.tokens.stretch(rows), None if own_entropy is None else own_entropy[rows]
            encoded = self.model.encoder.encode(chunk)
            raw[:, rows] = self.model.score(read.cleaned.texts[rows], chunk, encoded, own)
            if vector is not None:
                vector[rows] = self.compression(encoded.embedding)
        return raw

    def _score(self, records: Records, own_entropy: Floats | None) -> Scores:
        read = self._read(records)
        return self._calibrated(self._raw_scores(read, own_entropy), read.cut)

    def read_to_observe(
        self, records: Records, masking: Masking, own_entropy: Floats | None = None, *, by_detector: bool = True
    ) -> Callable[[], Observed]:
        """Do the half of `observe` that holds the interpreter's lock. Return the arithmetic, which does not."""
        read, count, keys = self._read(records), len(records), records.conversations
        own = self._own_entropy(records, own_entropy)
        vector = np.empty((count, self.state.expectation.vector.shape[1]), np.int8)
        rows = partial(
            Observations,
            source=np.zeros(count, np.int32),
            position=records.positions,
            time=milliseconds(records.times) if records.times else np.zeros(count, np.int64),
            part=np.full(count, self.number, np.uint8),
            segment=np.array(records.segments or [""] * count, object),
            conversation=np.fromiter(map(_hash_key, keys), np.uint64) if keys else np.zeros(count, np.uint64),
            fingerprint=read.tokens.fingerprint,
            terms=terms_of(read.words),
            text=np.array(read.cleaned.to_show(masking), object),
            shape=measure(records.texts),
        )

        @serial_blas()
        def compute() -> Observed:
            calibrate = self._calibrated if by_detector else self._fused
            scores = calibrate(self._raw_scores(read, own, vector), read.cut)
            return scores, rows(p_value=scores.p_value.astype(np.float32), vector=vector)

        return compute

    def observe_gaps(self, gaps: Sequence[Gap]) -> Observations:
        """Rows that only say where texts were empty."""
        count = len(gaps)
        return Observations(
            source=np.zeros(count, np.int32),
            position=np.array([gap.position for gap in gaps], np.int64),
            time=milliseconds([gap.time for gap in gaps]),
            part=np.full(count, self.number, np.uint8),
            segment=np.array([gap.segment for gap in gaps], object),
            conversation=np.array([_hash_key(gap.conversation) for gap in gaps], np.uint64),
            fingerprint=np.zeros(count, np.uint64),
            p_value=np.ones(count, np.float32),
            vector=np.zeros((count, self.state.expectation.vector.shape[1]), np.int8),
            terms=np.full(count, b"", object),
            text=np.full(count, None),
            shape=np.full(count, EMPTY, np.uint32),
        )

    def _own_entropy(self, records: Records, known: Floats | None) -> Floats | None:
        if known is not None or not ("probabilities" in self.model.detectors and records):
            return known
        if records.probabilities is None:
            raise InputError("this baseline was fitted with your model's probabilities, so each text needs its own")
        return entropies(records.probabilities)

    def _fused(self, raw: Floats, cut: NDArray[np.bool_]) -> Scores:
        fused = self.calibration.scores(raw)[:1]
        return Scores(fused[0].astype(np.float64), self.calibration.p_values(fused)[0], {}, cut)

    def _calibrated(self, raw: Floats, cut: NDArray[np.bool_]) -> Scores:
        standard = self.calibration.scores(raw)
        score, p_value = standard.astype(np.float64), self.calibration.p_values(standard)
        detectors = {name: DetectorScores(score[row], p_value[row]) for row, name in enumerate(self.model.detectors, 1)}
        beyond = None
        if (limits := self.state.limits) is not None:
            for name, limit in limits.items():
                detectors[name] = replace(detectors[name], beyond_limit=detectors[name].score > limit)
            beyond = np.logical_or.reduce([detector.drifted for detector in detectors.values()])
        return Scores(score[0], p_value[0], detectors, cut, beyond_limit=beyond)


def _hash_key(key: object) -> int:
    """Never 0, which stands for no key."""
    name = key if isinstance(key, bytes) else (name_of(key) or "").encode()
    return xxhash.xxh3_64_intdigest(name) | 1 if name else 0
