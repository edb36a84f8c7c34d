"""Fit everything that a baseline holds.

The reference is cut into folds. Each is scored by a model, encoder included, that was fitted without it, so every
text helps to calibrate. The baseline keeps one of those models. One fitted on the whole reference would find fresh
texts less strange than the calibration expects, which hides several points of drifted share.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _language
from ._arrays import Floats, cluster
from ._detectors.base import Batch, Detector, Training
from ._detectors.entropy import Entropy
from ._detectors.neighbours import Neighbours
from ._detectors.syntactic import Syntactic
from ._detectors.vae import LinearVae
from ._encoders import hub
from ._encoders.lexer import Lexer
from ._encoders.teaching import Lesson, teach
from ._masking import mask
from ._model import Calibration, Model
from ._observations import Observations
from ._parallel import in_order, serial_blas
from ._progress import Progress
from ._reference import Reference, number, require_enough
from ._stream.compression import Compression, cross_fit
from ._stream.profile import Profile
from ._topics import group
from ._words import Vocabulary

STATIC = "static"
_FOLDS = 12
_PROTOTYPES = 1024
_PROTOTYPES_WITH_TRANSFORMER = 2048  # beside a transformer, they cost nothing
_ENGLISH_ENOUGH = 0.85
# In the order syntactic, vae, entropy, neighbours.
_WEIGHTS_WITH_LABELS = (0.33, 0.02, 1.0, 0.08)
_WEIGHTS_WITHOUT = (0.55, 0.05, 0.7, 0.6)


@dataclass(frozen=True)
class Fitted:
    tokenizer_json: str
    model: Model
    calibration: Calibration
    compression: Compression
    profile: Profile
    teacher: str
    languages: dict[str, float]
    classes: int
    """0 if labels were absent or of no use."""
    held_out: Observations
    """The reference in its own order, each text scored by the model that had not seen it."""


def _assign_folds(conversations: NDArray[np.intp], rng: np.random.Generator) -> tuple[NDArray[np.intp], float]:
    """Return each text's fold, with conversations kept together, and the mean size of a text's conversation."""
    sizes = np.bincount(conversations + 1)[conversations + 1]
    # A key that covers much of the reference names a tenant or a default, not a conversation.
    alone = (conversations < 0) | (sizes > 0.1 * len(conversations))
    _, unit = np.unique(np.where(alone, -1 - np.arange(len(alone)), conversations), return_inverse=True)
    return rng.permutation(unit.max() + 1)[unit] % _FOLDS, float(np.where(alone, 1, sizes).mean())


class _Trainer:
    def __init__(self, texts: list[str], lesson: Lesson, labels: NDArray[np.intp], rng: np.random.Generator) -> None:
        self._texts, self._lesson = texts, lesson
        self.groupings, self.labelled = group(lesson.embedding, labels, rng)
        self._is_word = lesson.lexer.word_tokens()

    def fit(self, rows: NDArray[np.intp], rng: np.random.Generator) -> Model:
        lesson = self._lesson
        # Detectors learn from the teacher's embeddings, which are a less noisy version of the encoder's.
        embedding = lesson.embedding[rows]
        count = _PROTOTYPES_WITH_TRANSFORMER if lesson.encoder else _PROTOTYPES
        prototypes, _ = cluster(embedding, count, rng, rounds=2)
        batch = Batch([self._texts[row] for row in rows], lesson.tokens[rows], embedding, prototypes)
        groupings = [np.unique(grouping[rows], return_inverse=True)[1] for grouping in self.groupings]
        training = Training(batch, groupings, self.labelled, lesson.language, self._is_word)
        detectors: dict[str, Detector] = {
            "syntactic": Syntactic.fit(training),
            "vae": LinearVae.fit(training),
            "entropy": Entropy.fit(training),
            "neighbours": Neighbours.fit(training),
        }
        return Model(lesson.fit_encoder(rows), prototypes, detectors)

    def hold_out(self, held: NDArray[np.bool_], rng: np.random.Generator) -> tuple[Model, Floats, Floats]:
        """Return a model of the texts that are not `held`, and its embeddings and raw scores of those that are."""
        model, rows = self.fit(np.flatnonzero(~held), rng), np.flatnonzero(held)
        embedding = self._lesson.embed(model.encoder, rows)
        raw = model.raw_scores([self._texts[row] for row in rows], self._lesson.tokens[rows], embedding)
        return model, embedding, raw


@serial_blas()
def fit(reference: Reference, encoder: str, teacher: str | None, seed: int, progress: Progress) -> Fitted:
    rng = np.random.default_rng(seed)
    progress("Loading the model", 0, 1)
    languages = _language.identify(list(dict.fromkeys(reference.texts)))
    usual = hub.ENGLISH if languages.get("en", 0) >= _ENGLISH_ENOUGH else hub.MULTILINGUAL
    files = hub.ModelFiles((teacher or usual) if encoder == STATIC else encoder)
    lexer = Lexer(files.tokenizer_json)
    progress("Loading the model", 1, 1)

    _, first, copy_of, copies = np.unique(
        lexer(reference.texts).fingerprint, return_index=True, return_inverse=True, return_counts=True
    )
    require_enough(len(first), "distinct texts (ignoring case, ids, numbers and URLs)")
    texts = [reference.texts[row] for row in first]
    lesson = teach(files, lexer, texts, languages, encoder == STATIC, progress)
    trainer = _Trainer(texts, lesson, number(reference.labels)[first], rng)

    conversations = number(reference.conversations)
    folds, conversation_size = _assign_folds(conversations[first], rng)
    embedding = np.empty_like(lesson.embedding)
    raw = np.empty((len(_WEIGHTS_WITHOUT), len(texts)), np.float32)
    jobs = [(folds == fold, rng.spawn(1)[0]) for fold in np.unique(folds)]
    progress("Fitting and calibrating", 0, len(jobs))
    for done, result in enumerate(in_order(lambda job: trainer.hold_out(*job), jobs, len(jobs))):
        held = jobs[done][0]
        model, embedding[held], raw[:, held] = result
        progress("Fitting and calibrating", done + 1, len(jobs))

    calibration = Calibration.fit(raw, _WEIGHTS_WITH_LABELS if trainer.labelled else _WEIGHTS_WITHOUT)
    p_value = calibration.p_values(calibration.scores(raw))[0].astype(np.float32)
    fingerprint = lesson.tokens.fingerprint
    vocabulary = Vocabulary.fit([mask(text) for text in texts])
    compression, vector = cross_fit(embedding, [held for held, _ in jobs])
    profile = Profile.fit(vector, p_value, fingerprint, copies, conversation_size, vocabulary, rng)
    held_out = Observations(
        source=np.zeros(len(copy_of), np.int32),
        position=np.arange(len(copy_of)),
        fingerprint=fingerprint[copy_of],
        conversation=(conversations + 1).astype(np.uint64),
        p_value=p_value[copy_of],
        vector=vector[copy_of],
        text=np.full(len(copy_of), None),
    )
    classes = int(trainer.groupings[0].max()) + 1 if trainer.labelled else 0
    return Fitted(
        lesson.tokenizer_json, model, calibration, compression, profile, files.name, languages, classes, held_out
    )
