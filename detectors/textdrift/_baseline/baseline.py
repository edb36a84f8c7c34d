"""What normal text looks like, and the scoring of new text against it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Floats
from .._describe.describer import Describer
from .._drift.expectation import Expectation
from .._errors import InputError
from .._observations import Observations
from .._parallel import serial_blas
from .._progress import Progress, silent
from .._storage import baseline_file
from .._storage.baseline import BaselineState
from .._storage.description import AnchorState
from .._storage.packing import checksum, pack, unpack
from .._text.cleaning import CleaningReport
from .._text.masking import Masking, excerpt, with_stand_ins
from .._text.probabilities import BAD_PROBABILITIES, FORMS
from .._text.records import ONLY_PART, Column, Gap, PlainTexts, Records, Texts, in_batches
from .._text.usable import reject_reason
from . import fitting
from .explanation import Explanation, contributions
from .labelling import MOST_LABELLED, Labelled, extended
from .model import check_device
from .part import Observed, Part
from .recipe import STATIC, Recipe, make_plan
from .reference import gather, number
from .scores import Scores, interleaved

_READ_AT_ONCE = 2_000


class Baseline:
    """Everything that is learnt from the reference texts. Make one with `fit` or `load`. Threads may share it.

    >>> baseline.score(["Where is my parcel?", "Volcanic basalt erodes into fertile soil"]).drifted.tolist()
    [False, True]
    """

    def __init__(self, baseline_id: str, parts: dict[str, Part]) -> None:
        self.id = baseline_id
        """A hash of the content."""
        self.models = parts
        self.cleaning: dict[str, CleaningReport] = {}
        """What `fit` set aside, by part. It quotes the reference, so it is not saved."""
        self.parts = tuple(name for name in parts if name != ONLY_PART)
        """The names of a record's texts, if it has several. The attributes below are those of the first."""
        first = next(iter(parts.values())).state
        self.info = first.info
        self.detectors = tuple(first.model.detectors)
        self.needs_probabilities = "probabilities" in self.detectors
        classifier = first.description.classifier
        self.labels = tuple(classifier.labels) if classifier else ()
        """Those that `classify` chooses from."""
        self.reference_accuracy = classifier.accuracy if classifier else None
        """Of `classify`, on held-out reference texts."""

    @classmethod
    def _of(cls, state: BaselineState, device: str) -> Self:
        return cls(
            state.id, {name: Part(part, number, device) for number, (name, part) in enumerate(state.parts.items())}
        )

    def __repr__(self) -> str:
        return f"<Baseline {self.id} of {self.info.texts:,} texts>"

    @classmethod
    def fit(
        cls,
        texts: Texts,
        labels: Iterable[Any] | None = None,
        *,
        conversations: Iterable[Any] | None = None,
        probabilities: Iterable[Any] | None = None,
        times: Iterable[Any] | None = None,
        segments: Mapping[str, Iterable[Any]] | None = None,
        extract: str | None = None,
        masking: Masking = excerpt,
        labelled: Iterable[Labelled] = (),
        preset: str | None = None,
        recipe: Recipe | None = None,
        encoder: str | None = None,
        teacher: str | None = None,
        device: str = "cpu",
        replay: bool = False,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Self:
        """Learn a baseline. Unusable texts are skipped and counted in `info`.

        Args:
            texts: The reference, or a mapping from the name of each part to its texts. From more than 24,000, a
                uniform sample is taken.
            labels: Each text's class, or None where it has none.
            conversations: Each text's conversation key, if the reference holds whole conversations.
            probabilities: What your own classifier predicted for each text, in a form that `entropy_of` reads. Their
                entropy becomes a detector, and later texts must come with theirs.
            times: Each text's time, as in `Records`. The reference is put in their order.
            segments: A mapping from each field, such as a tenant or a locale, to each text's value.
            extract: A regular expression. Only its groups, or its matches, are read of a text that has any.
            masking: What to keep out of the words that the baseline stores.
            labelled: Samples of drifted traffic, which from now on count as normal at the rate that they had.
            preset: "paper" for the methods that DriftWatch published.
            recipe: Single methods and their settings, which override the preset's.
            encoder: "static", or a sentence encoder's Hub name or folder, which is then run on every text. With
                "torch:" before it, the model runs on torch.
            teacher: The model that the static encoder learns from. By default the reference's language decides.
            device: Where transformers run: "cpu", or one of torch's, such as "cuda", which needs the torch extra.
            replay: Whether texts without `times` are in the order in which they came.
            seed: The same texts and seed give the same baseline on the same machine.
            progress: Called with a stage's name, the steps done and the steps in all.
        """
        recipe = recipe or Recipe()
        encoder = make_plan(preset, encoder, recipe, False, True, device).encoder
        if teacher is not None and encoder != STATIC:
            raise InputError(f"only the static encoder has a teacher; got the encoder {encoder!r}")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"seed must be a whole number, 0 or more; got {seed!r}")
        columns = {"conversations": conversations, "probabilities": probabilities, "times": times, "segments": segments}
        references = gather(
            in_batches(texts, _READ_AT_ONCE, 0, labels=labels, **columns), replay, int(seed), extract, masking
        )
        if len(references) == 1 and ONLY_PART not in references:
            raise InputError(f"only the part {min(references)!r} has usable texts; give it alone, as one column")
        samples = list(islice(labelled, MOST_LABELLED + 1))
        if unknown := {sample.part or ONLY_PART for sample in samples} - references.keys():
            raise _no_such_part(min(unknown), references)
        parts = {}
        for name, gathered in references.items():
            reference = extended(gathered, [sample for sample in samples if (sample.part or ONLY_PART) == name])
            has_classes = bool(number(reference.column("label")).max() > 0)
            plan = make_plan(preset, encoder, recipe, has_classes, reference.rows[0].own_entropy is not None, device)
            parts[name] = fitting.fit(reference, plan, teacher, masking, int(seed), progress or silent)
        baseline = cls._of(BaselineState(parts, id=checksum(pack(BaselineState(parts))).hex()), device)
        baseline.cleaning = {name: reference.cleaning_report for name, reference in references.items()}
        return baseline

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file. An existing one is replaced only once the new one is complete."""
        state = BaselineState({name: part.state for name, part in self.models.items()}, self.id)
        baseline_file.write(Path(path), pack(state))

    @classmethod
    def load(cls, path: str | PathLike[str], *, device: str = "cpu") -> Self:
        """Read a file of any released format. `device` is as in `fit`."""
        state = unpack(baseline_file.read(Path(path)), BaselineState, f"the baseline {path}")
        for part in state.parts.values():
            check_device(part.model, device)
        return cls._of(state, device)

    def part(self, name: str) -> Self:
        """Return one part as a baseline of its own, for the calls that read a single column of texts."""
        if name not in self.parts:
            raise _no_such_part(name, self.models)
        part = self.models[name]
        return self._of(BaselineState({ONLY_PART: part.state}, id=f"{self.id}.{part.number}"), part.device)

    @property
    def _only(self) -> Part:
        if self.parts:
            raise _no_such_part(ONLY_PART, self.models)
        return self.models[ONLY_PART]

    @property
    def expectation(self) -> Expectation:
        return self._only.expectation

    @property
    def describer(self) -> Describer:
        return self._only.describer

    @property
    def anchor(self) -> AnchorState:
        return self._only.state.anchor

    def score(self, texts: Iterable[str] | Records, *, probabilities: Iterable[Any] | None = None) -> Scores:
        """Score each text. Raises `InputError` for one that `reject_reason` refuses."""
        groups, order = self._by_part(_all_usable(texts, probabilities=probabilities))
        return interleaved([part.score(records) for part, records in groups], order)

    def explain(self, text: str, *, probabilities: Any = None) -> Explanation:
        """Score one text, and give each word's contribution."""
        if reason := reject_reason(text):
            raise InputError(
                f"the text cannot be explained ({reason}); give one text of valid Unicode that is not blank"
            )
        scores = self.score([text], probabilities=None if probabilities is None else [probabilities])
        part = self._only
        with serial_blas():
            words = contributions(part.cleaner([text]).texts[0], part.lexer, part.model, part.calibration)
        return Explanation(
            float(scores.score[0]), float(scores.p_value[0]), bool(scores.drifted[0]), bool(scores.cut[0]), words
        )

    def embed(self, texts: Iterable[str]) -> Floats:
        """Return the encoder's embedding of each text, of length 1."""
        part = self._only
        return part.model.encoder(part.lexer(part.cleaner(_all_usable(texts).texts).texts))

    def classify(self, texts: Iterable[str]) -> list[str]:
        """Return the reference's label that fits each text best, however badly."""
        if self.describer.classifier is None:
            raise InputError("this baseline has no labels to suggest; fit it with labels that the text predicts")
        return self.describer.classifier(self.embed(map(with_stand_ins, _all_usable(texts).texts)))

    def reference_vectors(self, count: int) -> NDArray[np.int8]:
        """Return a seeded sample of at most `count` of the reference's vectors, like those of `observe`."""
        rows: NDArray[np.intp] = np.random.default_rng(0).permutation(self.expectation.sample)[:count]
        return self.expectation.state.vector[rows]

    def observe(
        self,
        texts: Iterable[str] | Records,
        *,
        source: ArrayLike = 0,
        position: ArrayLike | None = None,
        masking: Masking = excerpt,
        with_gaps: bool = False,
        **columns: Column,
    ) -> tuple[Scores, Observations]:
        """Score texts, and also return what `Monitor.consume` needs, which may run in another process.

        `source` and `position` say where each text came from, and come back in the monitor's outputs. `columns` are
        those of `Records`, such as `conversations` and `times`.

        Rows line up with scores, unless `with_gaps`: each text that `Records` left out then gets a row too, which is
        not `usable`, so that the monitor can tell how many texts are empty.
        """
        scores, rows = self._observe_unmasked(_all_usable(texts, **columns), masking, with_gaps)
        places = rows.position if position is None else np.full(len(rows), position, np.int64)
        return scores, replace(rows.masked(masking), source=np.full(len(rows), source, np.int32), position=places)

    def _observe_unmasked(
        self, records: Records, masking: Masking, with_gaps: bool = False, by_detector: bool = True
    ) -> Observed:
        """Only for rows that stay in this process."""
        groups, order = self._by_part(records)
        by_part = [part.observe(own, masking, by_detector=by_detector) for part, own in groups]
        return self._joined(by_part, order, records, with_gaps)

    def _read_to_observe(self, records: Records, masking: Masking) -> Callable[[], Observed]:
        """The same for a monitor, in the two halves of `Part.read_to_observe`."""
        groups, order = self._by_part(records)
        halves = [part.read_to_observe(own, masking, by_detector=False) for part, own in groups]
        return lambda: self._joined([compute() for compute in halves], order, records, with_gaps=True)

    def _joined(self, by_part: list[Observed], order: NDArray[np.intp], records: Records, with_gaps: bool) -> Observed:
        scores, rows = zip(*by_part, strict=True)
        usable = Observations.concatenate(rows)[order] if self.parts else rows[0]
        return interleaved(scores, order), self._with_gaps(usable, records) if with_gaps and records.gaps else usable

    def _with_gaps(self, usable: Observations, records: Records) -> Observations:
        gaps = [_beside_sibling(gap, records) for gap in records.gaps]
        pieces, ranks = [usable], [np.arange(len(usable)) * (len(gaps) + 1) + len(gaps)]
        for name, part in self.models.items():
            own = [place for place, gap in enumerate(gaps) if gap.part == name]
            pieces.append(part.observe_gaps([gaps[place] for place in own]))
            ranks.append(np.array([gaps[place].row * (len(gaps) + 1) + place for place in own], np.int64))
        return Observations.concatenate(pieces)[np.argsort(np.concatenate(ranks))]

    def _by_part(self, records: Records) -> tuple[list[tuple[Part, Records]], NDArray[np.intp]]:
        """Return each part with its rows, and the order that puts their joined results back as the rows were."""
        if not records:
            return [(next(iter(self.models.values())), records)], np.arange(0)
        groups = records.by_part()
        if unknown := groups.keys() - self.models.keys():
            raise _no_such_part(min(unknown), self.models)
        order = np.arange(len(records))
        if records.parts:
            order[np.argsort(list(map(list(groups).index, records.parts)), kind="stable")] = order.copy()
        return [(self.models[name], rows) for name, rows in groups.items()], order


def _beside_sibling(gap: Gap, records: Records) -> Gap:
    """Take the time and the conversation from another text of the gap's record, where a reader may have set them."""
    for row in (gap.row - 1, gap.row):
        if 0 <= row < len(records) and records.positions[row] == gap.position:
            time, key = records.times and records.times[row], records.conversations and records.conversations[row]
            return gap._replace(time=time, conversation=key)
    return gap


def _no_such_part(name: str, parts: Iterable[str]) -> InputError:
    if not (names := ", ".join(repr(part) for part in parts if part != ONLY_PART)):
        return InputError(f'this baseline has no part {name!r}, so texts must be one column, such as frame["text"]')
    problem = "say which of them the texts are" if name == ONLY_PART else f"there is no part {name!r}"
    return InputError(f"this baseline has the parts {names}; {problem}")


def _all_usable(texts: PlainTexts | Records, **columns: Column) -> Records:
    """Results have a row for each plain text, so none may be left out. `Records` say for themselves what was."""
    if isinstance(texts, Records):
        return next(in_batches(texts, len(texts), 0, **columns))
    records = Records.of(texts, None, **columns)
    for row, reason in records.rejected.items():
        if reason == BAD_PROBABILITIES:
            raise InputError(f"probabilities[{row}] must be {FORMS}; filter with textdrift.entropy_of")
        raise InputError(f"texts[{row}] cannot be scored ({reason}); filter with textdrift.reject_reason")
    return records
