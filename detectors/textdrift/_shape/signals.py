"""The changes of shape that are watched for. Each is a rise or a fall in the share of texts that have one flag."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._storage.shape import Norms
from . import traits
from .traits import DANGLING, EMPTY, GARBLED, LOOP, LOWER, PERSONAL, RAW, REFUSAL, TAGS, UNFINISHED, UPPER, Shapes

Flags = NDArray[np.uint32]
"""A text's traits, and above them these eight, which depend on its length or on the stream's norms."""
FOREIGN, RARE_LANGUAGE, SHORT, LONG, CUT, CURT_REFUSAL, UPPER_HALF, UPPER_QUARTER = (1 << bit for bit in range(11, 19))
FLAGS = 19
EMPTY_BIT = EMPTY.bit_length() - 1
STEP = 50
"""Rows are counted so many at a time."""
_CURT = 160  # characters, or two sentences; three in four of the usual refusals of chat models explain more
_REFUSAL_DISCOUNT = 3.0  # 2% matter where 1% are usual; `chance` in benchmarks/shape.py counts what it costs
_TRUNCATED = CUT | UNFINISHED | DANGLING


class Signal(NamedTuple):
    name: str
    measure: str
    flag: int
    predicate: str
    """Completes "30% of texts ..."."""
    falls: bool = False
    """Whether its texts are those that lack the flag."""
    kin: int = 0
    """Other flags that tell of the same fault, and so share its incident."""
    counts_copies: bool = False
    """Whether one message, many times over, is this fault. If not, that is a `repeated` incident."""
    explains: bool = True
    """Whether the fault changes the words, so that its texts look like a new topic."""
    comes_with_subjects: bool = False
    """Whether a new subject often has this shape, as news items are longer than questions."""
    discount: float = 0.0
    """It is sure at a score that is so much lower."""

    @property
    def bit(self) -> int:
        return self.flag.bit_length() - 1

    @property
    def is_slight(self) -> bool:
        """Whether it is no fault in itself, and only shows that a new segment differs, as a wordier model does."""
        return self.flag in (UPPER_HALF, UPPER_QUARTER)

    @property
    def marks_tenants(self) -> bool:
        """Whether it comes and goes when one segment turns to other subjects, however familiar those are."""
        return self.comes_with_subjects or self.falls or self.is_slight or self.flag in (SHORT, DANGLING, PERSONAL)

    @property
    def family(self) -> tuple[int, bool]:
        return self.flag | self.kin, self.falls

    def holds(self, flags: Flags, measured: NDArray[np.bool_], with_kin: bool = False) -> NDArray[np.bool_]:
        mask = self.flag | self.kin if with_kin else self.flag
        return (flags & mask == 0) & measured if self.falls else flags & mask > 0


def _fall(name: str, measure: str, flag: int, predicate: str) -> Signal:
    return Signal(name, measure, flag, predicate, falls=True, explains=False)


SIGNALS = (
    Signal("empty", "empty", EMPTY, "are empty", counts_copies=True, explains=False),
    Signal("garbled", "garbled", GARBLED, "are garbled: wrongly decoded, escaped or in base64", counts_copies=True),
    Signal("tags", "markup", TAGS, "are HTML or XML markup", counts_copies=True, explains=False),
    Signal("raw", "markup", RAW, "are markup: raw JSON or an unfilled template", counts_copies=True),
    Signal("loop", "repetition", LOOP, "repeat one phrase over and over", counts_copies=True),
    Signal(
        "refusal",
        "refusal",
        REFUSAL,
        "are refusals to answer",
        kin=CURT_REFUSAL,
        counts_copies=True,
        discount=_REFUSAL_DISCOUNT,
    ),
    Signal("curt refusal", "refusal", CURT_REFUSAL, "are short refusals to answer", kin=REFUSAL, counts_copies=True),
    Signal("foreign", "language", FOREIGN, "are in {}", kin=RARE_LANGUAGE),
    Signal("rare language", "language", RARE_LANGUAGE, "are in {}", kin=FOREIGN),
    Signal("upper", "case", UPPER, "are all in capitals", explains=False),
    Signal("personal", "personal_data", PERSONAL, "hold personal data or secrets"),
    Signal("cut", "truncated", CUT, "are cut off at {} characters", kin=_TRUNCATED),
    Signal("short", "length", SHORT, "are far shorter than usual, under {} characters"),
    Signal("long", "length", LONG, "are far longer than usual, over {} characters", comes_with_subjects=True),
    Signal("lower", "case", LOWER, "have no capitals", explains=False, comes_with_subjects=True),
    Signal(
        "unfinished",
        "truncated",
        UNFINISHED,
        "are cut off, or lack a full stop",
        kin=_TRUNCATED,
        comes_with_subjects=True,
    ),
    Signal("dangling", "truncated", DANGLING, "are cut off inside a word or a phrase", kin=_TRUNCATED),
    _fall("no tags", "markup", TAGS, "are without HTML or XML markup"),
    _fall("not raw", "markup", RAW, "are without markup such as JSON"),
    _fall("no refusal", "refusal", REFUSAL, "are not refusals"),
    _fall("not foreign", "language", FOREIGN, "are in no other language than {}"),
    _fall("not upper", "case", UPPER, "are not all in capitals"),
    _fall("not lower", "case", LOWER, "have capitals"),
    _fall("not personal", "personal_data", PERSONAL, "hold no personal data"),
    Signal("longer", "length", UPPER_HALF, "are longer, over {} characters"),
    Signal("much longer", "length", UPPER_QUARTER, "are longer, over {} characters"),
    _fall("shorter", "length", UPPER_HALF, "are shorter, at most {} characters"),
    _fall("not much longer", "length", UPPER_QUARTER, "are shorter, at most {} characters"),
)
"""A cause comes before its effects: base64 is also long and unfinished, and a refusal is also short."""
BY_NAME = {signal.name: signal for signal in SIGNALS}
BITS = np.array([signal.bit for signal in SIGNALS])
FALLS = np.array([signal.falls for signal in SIGNALS])
SLIGHT = np.array([signal.is_slight for signal in SIGNALS])

MEASURES = {
    measure: sum({signal.flag for signal in SIGNALS if signal.measure == measure and not signal.is_slight})
    for measure in dict.fromkeys(signal.measure for signal in SIGNALS)
}
"""The flags of each of the ten measures."""


@lru_cache(maxsize=16)
def _language_flags(main: int, usual: tuple[int, ...]) -> Flags:
    flags = np.full(traits.LANGUAGES, FOREIGN | RARE_LANGUAGE if main else 0, np.uint32)
    flags[list(usual)] = FOREIGN
    flags[[0, main]] = 0
    return flags


@lru_cache(maxsize=16)
def _length_tables(norms: Norms) -> tuple[Flags, Flags]:
    """For each length up to the last that matters: the flags that it adds, and those that it lets through."""
    lengths = np.arange(min(max(norms.long, _CURT, *norms.usual_cuts), traits.LONGEST) + 2)
    added = ((lengths > 0) & (lengths < norms.short)) * SHORT | (lengths > norms.long) * LONG
    added |= (lengths > norms.median) * UPPER_HALF | (lengths > norms.upper_quartile) * UPPER_QUARTER
    kept = np.where(lengths < _CURT, -1, ~CURT_REFUSAL) & np.where(np.isin(lengths, norms.usual_cuts), ~DANGLING, -1)
    return added.astype(np.uint32), kept.astype(np.uint32)


def flags_of(shapes: Shapes, norms: Norms) -> Flags:
    lengths = traits.length_of(shapes)
    added, kept = _length_tables(norms)
    flags: Flags = shapes & np.uint32(traits.TRAITS) | (shapes & np.uint32(REFUSAL)) * np.uint32(
        CURT_REFUSAL // REFUSAL
    )
    flags &= kept.take(lengths, mode="clip")
    flags |= added.take(lengths, mode="clip")
    flags |= _language_flags(norms.language, norms.languages).take(traits.language_of(shapes))
    if norms.cut:  # a cut just after a space leaves a text one shorter
        flags[(flags & UNFINISHED > 0) & (lengths <= norms.cut) & (lengths >= norms.cut - 1)] |= CUT
    return flags


def is_measured(shapes: Shapes) -> NDArray[np.bool_]:
    return traits.length_of(shapes) > 0


def count_flags(flags: Flags, measured: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each step and each flag: the texts that have it, and those that could. The last step may be short."""
    marked = flags | measured * np.uint32(1 << FLAGS)
    bytes_ = np.unpackbits(marked.astype("<u4", copy=False).view(np.uint8), bitorder="little")
    steps = np.arange(0, len(flags), STEP)  # few enough rows for a byte, so eight counts are added at once
    sums = np.add.reduceat(bytes_.view(np.uint64).reshape(len(flags), -1), steps).view(np.uint8).astype(np.intp)
    counts, totals = sums[:, :FLAGS], sums[:, FLAGS, None].repeat(FLAGS, axis=1)
    totals[:, EMPTY_BIT] += counts[:, EMPTY_BIT]
    return counts, totals
