"""Fit everything that a baseline holds, step by step."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .._batch.anchor import fit_anchor
from .._describe.describer import Describer
from .._describe.segment_shares import count_segments
from .._drift.expectation import Expectation
from .._drift.fitting import fit_expectation, normal_swing
from .._drift.sensitivity import smallest_shares
from .._errors import InputError
from .._incidents import history
from .._observations import Observations
from .._parallel import serial_blas
from .._progress import Progress
from .._storage.baseline import BaselineInfo, PartState
from .._storage.cleaning import CleaningState
from .._text import language
from .._text.cleaning import Cleaner
from .._text.lexer import Lexer
from .._text.masking import Masking
from .._text.records import Records
from .compression import cross_fit
from .cross_fitting import Trainer
from .detectors.catalogue import check_plan
from .encoders.teaching import embed_reference, open_transformer
from .model import Calibration
from .part import Part
from .recipe import STATIC, THREE_SIGMA, Plan
from .reference import Reference, number, require_enough
from .scored_reference import ScoredReference
from .timeline import Row, Timeline

_REPLAYED_AT_ONCE = 8_000
_MOST_UNKNOWN = 0.2  # of the tokens; an English model lacks over half of those of Chinese text


@serial_blas()
def fit(
    reference: Reference, plan: Plan, teacher: str | None, masking: Masking, seed: int, progress: Progress
) -> PartState:
    rng, all_texts = np.random.default_rng(seed), reference.column("text")

    # 1. Open the transformer that suits the reference's languages.
    progress("Loading the model", 0, 1)
    check_plan(plan)
    languages = language.identify(list(dict.fromkeys(all_texts)))
    files = open_transformer(plan, teacher, languages)
    lexer = Lexer(files.tokenizer_json)
    progress("Loading the model", 1, 1)

    # 2. Embed each distinct message once.
    tokens = lexer(all_texts)
    if teacher is not None or plan.encoder != STATIC:
        _require_readable(float(np.mean(tokens.ids >= lexer.known_size)), files.address, languages)
    first, copy_of, copies = _distinct_messages(tokens.fingerprint, reference.repeats)
    texts = [all_texts[row] for row in first]
    conversations = number(reference.column("conversation"))
    embedded = embed_reference(files, lexer, texts, conversations[first], languages, plan, progress)

    # 3. Score each message with a model that has not seen it, and calibrate on those scores.
    trainer = Trainer(plan, reference, first, embedded, rng, progress)
    trainer.fit_costly(rng)
    held_out = trainer.score_all(rng)
    calibration = Calibration.fit(held_out.raw_scores, trainer.fusion_weights)
    limits = trainer.three_sigma(held_out.model, held_out.fold, calibration) if plan.threshold == THREE_SIGMA else None
    p_value = calibration.p_values(calibration.scores(held_out.raw_scores))[0].astype(np.float32)

    # 4. Put the reference in the form in which a monitor sees traffic.
    compression, vector = cross_fit(held_out.embedding, [trainer.folds == fold for fold in np.unique(trainer.folds)])
    vector_as_served, repeated = vector.copy(), np.flatnonzero(copies > 1)
    vector_as_served[repeated] = compression(embedded.encode(held_out.model.encoder, repeated).embedding)
    rows = Observations(
        source=np.zeros(len(copy_of), np.int32),
        position=np.arange(len(copy_of)),
        time=np.array(reference.column("time"), np.int64),
        part=np.zeros(len(copy_of), np.uint8),
        segment=np.array(reference.column("segment"), object),
        fingerprint=embedded.tokens.fingerprint[copy_of],
        conversation=(conversations + 1).astype(np.uint64),
        p_value=p_value[copy_of],
        vector=vector[copy_of],
        terms=np.full(len(copy_of), b"", object),
        text=np.full(len(copy_of), None),
    )
    scored = ScoredReference(
        rows=rows,
        copy_of=copy_of,
        in_order=reference.timeline is not None,
        usable=reference.usable,
        languages=languages,
        conversation_size=trainer.conversation_size,
        messages=rows[first],
        texts=[reference.to_show.get(text, text) for text in texts],
        copies=copies,
        shares=None if reference.shares is None else np.bincount(copy_of, reference.shares).astype(np.float64),
        labels=[reference.rows[row].label for row in first],
        labelled=trainer.labelled,
        topics=trainer.grouping.topics,
        folds=trainer.folds,
        teacher_embedding=embedded.embedding,
        embedding=held_out.embedding,
        vector_as_served=vector_as_served,
    )

    # 5. Learn what the stream tests expect, and what describes a change.
    expectation = fit_expectation(scored, rng)
    state = PartState(
        info=_info(reference, scored, plan, files.address, trainer.grouping.classes, expectation),
        tokenizer_json=embedded.tokenizer_json,
        model=held_out.model.state,
        calibration=calibration.state,
        limits=limits,
        compression=compression.state,
        expectation=expectation.state,
        description=Describer.fit(scored, expectation, masking, plan.sampler).state,
        anchor=fit_anchor(scored, expectation),
        cleaning=reference.cleaning,
        shape=reference.shape,
    )

    # 6. Replay every row of an ordered reference, for the history that incidents are judged against. Segments need
    # a past in any case, so without an order their rows are replayed in a random one.
    past: Timeline | list[Row] | None = reference.timeline
    if past is None and any(reference.column("segment")):
        past = [reference.rows[row] for row in rng.permutation(len(reference.rows))]
    if past is None:
        return state
    part = Part(replace(state, cleaning=CleaningState()), 0, plan.device)  # the replay does the cleaning that is left
    replay = _replayed(past, Cleaner(reference.cleaning), part, progress)
    return replace(state, history=history.seed(replay, part.describer.vocabulary))


def _require_readable(unknown_share: float, model: str, languages: dict[str, float]) -> None:
    if unknown_share > _MOST_UNKNOWN:
        raise InputError(
            f"the model {model} cannot read {unknown_share:.0%} of the reference's tokens, which is in "
            f"{' and '.join(languages)}; name a model for that language, or none to get the multilingual one"
        )


def _replayed(past: Timeline | list[Row], cleaner: Cleaner, part: Part, progress: Progress) -> Iterator[Observations]:
    remaining, count = iter(past), past.rows if isinstance(past, Timeline) else len(past)
    for start in range(0, count, _REPLAYED_AT_ONCE):
        progress("Learning what is usual", start, count)
        rows = list(islice(remaining, _REPLAYED_AT_ONCE))
        records = Records(
            texts=[cleaner.trim(row.text)[0] for row in rows],
            positions=np.arange(start, start + len(rows)),
            times=[row.time / 1_000 for row in rows],
            conversations=[row.conversation for row in rows],
            segments=[row.segment for row in rows],
        )
        yield part.observe(records, Masking(), np.array([row.own_entropy for row in rows], np.float32))[1]


def _distinct_messages(
    fingerprints: NDArray[np.uint64], repeats: list[int] | None
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """Return each message's first row, each row's message, and each message's number of copies."""
    _, first, copy_of, copies = np.unique(fingerprints, return_index=True, return_inverse=True, return_counts=True)
    require_enough(len(first), "distinct texts (ignoring case, ids, numbers and URLs)")
    if repeats is not None:
        copies += np.bincount(copy_of, repeats).astype(np.intp)
    return first, copy_of, copies


def _info(
    reference: Reference, scored: ScoredReference, plan: Plan, teacher: str, classes: int, expectation: Expectation
) -> BaselineInfo:
    smallest_share, smallest_share_with_4x = smallest_shares(scored, expectation)
    return BaselineInfo(
        texts=reference.usable,
        rejected=reference.rejected,
        distinct=len(scored.texts),
        classes=classes,
        languages=tuple(scored.languages),
        encoder=plan.encoder,
        teacher=teacher,
        threshold=plan.threshold,
        sampler=plan.sampler,
        smallest_share=smallest_share,
        smallest_share_with_4x=smallest_share_with_4x,
        swing=normal_swing(expectation),
        texts_per_day=reference.timeline.texts_per_day() if reference.timeline else None,
        segment_fields=tuple(sorted({field for field, _ in count_segments(reference.column("segment"))})),
        has_conversations=any(reference.column("conversation")),
    )
