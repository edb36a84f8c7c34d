"""Run the transformer over the reference once, for all the models that one fit trains."""

from dataclasses import dataclass, replace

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
    tokenizer_json, teacher_ids, tokens = files.tokenizer_json, lexer.tokenizer_ids, lexer(texts)
    embedding = unit_rows(transformer.embed(teacher_ids[tokens.ids], tokens.starts, "Embedding texts", progress))

    if is_static and can_prune(lexer):
        shared = shared_counts(tokens, conversations)
        tokenizer_json, kept = prune(tokenizer_json, shared, token_frequencies(languages, lexer, shared))
        lexer = Lexer(tokenizer_json)
        tokens = lexer(texts)
        token_embedding = embed_each(transformer, kept[lexer.tokenizer_ids].astype(np.int32), progress)
    elif is_static:
        token_embedding = embed_each_cached(files, transformer, teacher_ids, progress)

    language = token_frequencies(languages, lexer, tokens.counts.sum(axis=0))
    if not is_static:
        encoder = TransformerEncoder(TransformerEncoderState(files.address, files.revision, prompt), plan.device)
        return EmbeddedReference(tokenizer_json, tokens, lexer.word_tokens(), language, embedding, encoder, None)
    axes = _static_axes(embedding, token_embedding, tuning.vocabulary_weight)
    reduced, prior = unit_rows(embedding @ axes), prior_table(token_embedding @ axes, language, tuning)
    return EmbeddedReference(tokenizer_json, tokens, lexer.word_tokens(), language, reduced, None, prior)


def _static_axes(embedding: Floats, token_embedding: Floats, vocabulary_weight: float) -> Floats:
    """The directions in which the reference varies most, and in part the vocabulary, so that new words have room."""
    of_texts = embedding.T @ embedding / len(embedding)
    tokens = unit_rows(token_embedding)
    tokens -= tokens.mean(axis=0)
    of_vocabulary = tokens.T @ tokens / len(tokens)
    return principal_axes(of_texts + vocabulary_weight * of_vocabulary, _STATIC_DIMENSIONS)[1]
