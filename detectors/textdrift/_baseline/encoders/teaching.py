"""Run the transformer over the reference once, for all the models that one fit trains."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._arrays import Floats, principal_axes, unit_rows
from ..._progress import Progress
from ..._storage.model import TransformerEncoderState
from ..._text.language import token_frequencies
from ..._text.lexer import Lexer, Tokens
from ..detectors.subjects import find_subjects
from ..recipe import STATIC, Plan
from ..tuning import UNLABELLED, Tuning
from . import hub
from .encoded import Encoded
from .pruning import can_prune, prune, shared_counts
from .sentence_settings import default_prompt, open_for_fitting
from .static import StaticEncoder, prior_table
from .transformer import Transformer, TransformerEncoder
from .vocabulary import embed_each, embed_each_cached

_STATIC_DIMENSIONS = 192  # 256 detect no better, and 128 lose 0.004 of AUROC on news
_ENGLISH_ENOUGH = 0.85  # a policy: the multilingual teacher is five times the download, and twice as slow

Encoder = StaticEncoder | TransformerEncoder


@dataclass(frozen=True)
class EmbeddedReference:
    """The reference's distinct messages, as the transformer sees them."""

    tokenizer_json: str
    tokens: Tokens
    is_word: NDArray[np.bool_]
    """Whether each token holds a letter."""
    language: Floats
    """Each token's frequency in the language at large."""
    embedding: Floats
    encoder: TransformerEncoder | None
    """None if the encoder is to be static."""
    prior: Floats | None
    """The table that a static encoder starts from."""

    def with_own_tokens_only(self) -> "EmbeddedReference":
        """A model of this is several times cheaper to fit, and scores the reference alike, but no other text."""
        if self.prior is None:
            return self
        own, ids = np.unique(self.tokens.ids, return_inverse=True)
        tokens = replace(self.tokens, ids=ids.astype(np.int32), vocabulary_size=len(own))
        return replace(
            self, tokens=tokens, is_word=self.is_word[own], language=self.language[own], prior=self.prior[own]
        )

    def subjects(self, tuning: Tuning) -> Floats | None:
        """The directions of the language's subjects, if `tuning` has a use for them and there is a table."""
        if self.prior is None or not tuning.subject_weight:
            return None
        return find_subjects(self.prior, self.language, self.is_word, tuning)

    def fit_encoder(self, rows: NDArray[np.intp], tuning: Tuning) -> Encoder:
        """Return the encoder that these rows of the reference give."""
        if self.prior is None:
            assert self.encoder is not None
            return self.encoder
        return StaticEncoder.fit(self.prior, self.language, self.tokens[rows], self.embedding[rows], tuning)

    def encode(self, encoder: Encoder, rows: NDArray[np.intp]) -> Encoded:
        """Return what `encoder` makes of these rows, without running the transformer again."""
        if encoder is self.encoder:
            return Encoded.of_directions(self.embedding[rows])
        return encoder.encode(self.tokens[rows])

    def to_learn_from(self, encoder: Encoder, rows: NDArray[np.intp], tuning: Tuning) -> Encoded:
        """The teacher's embeddings are less noisy, and the encoder's are what detectors will be given: blend them."""
        share, encoded = tuning.encoder_share, self.encode(encoder, rows)
        return encoded._replace(embedding=unit_rows((1 - share) * self.embedding[rows] + share * encoded.embedding))


class _Reading(NamedTuple):
    """The reference in the vocabulary that its baseline will have."""

    tokenizer_json: str
    tokens: Tokens
    teacher_ids: NDArray[np.int32]
    """The transformer's id for each token of that vocabulary."""
    is_word: NDArray[np.bool_]
    language: Floats

    @classmethod
    def of(
        cls, tokenizer_json: str, lexer: Lexer, tokens: Tokens, ids: NDArray[np.int32], languages: dict[str, float]
    ) -> "_Reading":
        language = token_frequencies(languages, lexer, tokens.counts.sum(axis=0))
        return cls(tokenizer_json, tokens, ids, lexer.word_tokens(), language)


def open_transformer(plan: Plan, teacher: str | None, languages: dict[str, float]) -> hub.ModelFiles:
    """The plan's encoder, or else the static encoder's teacher, which by default suits the reference's languages."""
    usual_teacher = hub.ENGLISH if languages.get("en", 0) >= _ENGLISH_ENOUGH else hub.MULTILINGUAL
    return open_for_fitting((teacher or usual_teacher) if plan.encoder == STATIC else plan.encoder)


def embed_reference(
    files: hub.ModelFiles,
    lexer: Lexer,
    texts: list[str],
    conversations: NDArray[np.intp],
    languages: dict[str, float],
    plan: Plan,
    progress: Progress,
    tuning: Tuning = UNLABELLED,
) -> EmbeddedReference:
    """Embed distinct `texts`. `conversations` numbers each one's, with -1 for none."""
    is_static, prompt = plan.encoder == STATIC, default_prompt(files)
    transformer = Transformer(files, lexer, rough=is_static, prompt=prompt, device=plan.device)
    tokens, is_pruned = lexer(texts), is_static and can_prune(lexer)

    def read() -> _Reading:
        if not is_pruned:
            return _Reading.of(files.tokenizer_json, lexer, tokens, lexer.tokenizer_ids, languages)
        shared = shared_counts(tokens, conversations)
        tokenizer_json, kept = prune(files.tokenizer_json, shared, token_frequencies(languages, lexer, shared))
        smaller = Lexer(tokenizer_json)
        teacher_ids = kept[smaller.tokenizer_ids].astype(np.int32)
        return _Reading.of(tokenizer_json, smaller, smaller(texts), teacher_ids, languages)

    with ThreadPoolExecutor(1) as aside:  # Python's work, while the transformer needs no interpreter
        pending = aside.submit(read)
        pooled = transformer.embed(lexer.tokenizer_ids[tokens.ids], tokens.starts, "Embedding texts", progress)
    reading, embedding = pending.result(), unit_rows(pooled)
    embedded = partial(EmbeddedReference, reading.tokenizer_json, reading.tokens, reading.is_word, reading.language)
    if not is_static:
        state = TransformerEncoderState(files.address, files.revision, prompt)
        return embedded(embedding, TransformerEncoder(state, plan.device), None)

    if is_pruned:
        token_embedding = embed_each(transformer, reading.teacher_ids, progress)
    else:
        token_embedding = embed_each_cached(files, transformer, reading.teacher_ids, progress)
    axes = _static_axes(embedding, token_embedding, tuning.vocabulary_weight)
    return embedded(unit_rows(embedding @ axes), None, prior_table(token_embedding @ axes, reading.language, tuning))


def _static_axes(embedding: Floats, token_embedding: Floats, vocabulary_weight: float) -> Floats:
    """The directions in which the reference varies most, and in part the vocabulary, so that new words have room."""
    of_texts = embedding.T @ embedding / len(embedding)
    tokens = unit_rows(token_embedding)
    tokens -= tokens.mean(axis=0)
    of_vocabulary = tokens.T @ tokens / len(tokens)
    return principal_axes(of_texts + vocabulary_weight * of_vocabulary, _STATIC_DIMENSIONS)[1]
