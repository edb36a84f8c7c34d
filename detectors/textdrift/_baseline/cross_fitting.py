"""Fit a model for each fold of the reference.

The reference is cut into folds. Each is scored by a model, encoder included, that was fitted without it, so every
text helps to calibrate. The baseline keeps one of those models. One fitted on the whole reference would find fresh
texts less strange than the calibration expects, which hides several points of drifted share.

A detector that is costly to train has fewer, larger folds, and the models share its copies.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from .._parallel import in_order
from .._progress import Progress
from .detectors.base import Detector, Features, Training
from .detectors.catalogue import CATALOGUE, FOLDS
from .detectors.kernel import Kernel
from .encoders.encoded import Encoded
from .encoders.teaching import EmbeddedReference
from .grouping import group
from .model import Calibration, Model
from .recipe import Plan, role
from .reference import Reference, number
from .tuning import UNLABELLED, tuning_for

_LARGEST_CONVERSATION = 0.1  # of the reference: about one fold. A key on more names a tenant or a default
_WITH_THREE_SIGMA = ("syntactic", "vae")


@dataclass(frozen=True)
class HeldOut:
    """Each message's embedding and raw scores under a model that had not seen it."""

    model: Model
    """The one that the baseline keeps, which has not seen `fold`."""
    fold: int
    embedding: Floats
    raw_scores: Floats


def _assign_folds(conversations: NDArray[np.intp], rng: np.random.Generator) -> tuple[NDArray[np.intp], float]:
    """Return each text's fold, with conversations kept together, and the mean size of a text's conversation."""
    sizes = np.bincount(conversations + 1)[conversations + 1]
    alone = (conversations < 0) | (sizes > _LARGEST_CONVERSATION * len(conversations))
    own_key = -1 - np.arange(len(alone))
    units, unit = np.unique(np.where(alone, own_key, conversations), return_inverse=True)
    fold_of_unit = rng.permutation(len(units)) % FOLDS
    return fold_of_unit[unit], float(np.where(alone, 1, sizes).mean())


def _class_names(classes: NDArray[np.intp], labels: list[str | None] | None) -> list[str]:
    """Name each text's class by the commonest label in it, or else by its number."""
    names = {number: str(number) for number in classes.tolist()}
    if labels is not None:
        pairs = Counter((group, label) for group, label in zip(classes.tolist(), labels, strict=True) if label)
        names.update(pair for pair, _ in reversed(pairs.most_common()))
    return [names[number] for number in classes.tolist()]


class Trainer:
    """Fits the models of one reference. `distinct` holds the first row of each message that `embedded` has."""

    def __init__(
        self,
        plan: Plan,
        reference: Reference,
        distinct: NDArray[np.intp],
        embedded: EmbeddedReference,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        self._plan, self._embedded, self._progress = plan, embedded, progress
        messages = [reference.rows[row] for row in distinct]
        self._texts = [message.text for message in messages]
        self._own_entropy = np.array([message.own_entropy for message in messages], np.float32)
        label_numbers = number(reference.column("label"))[distinct]
        self.grouping = group(embedded.embedding, label_numbers, UNLABELLED, rng)
        self.labelled = self.grouping.classes > 0
        self._tuning = tuning_for(self.grouping.classes, is_static=embedded.encoder is None)
        self._subjects = embedded.subjects(self._tuning)
        labels = [message.label for message in messages] if self.labelled else None
        self._class_names = _class_names(self.grouping.topics, labels)
        self.folds, self.conversation_size = _assign_folds(number(reference.column("conversation"))[distinct], rng)
        self._shared: dict[tuple[str, int], Detector] = {}

    @property
    def fusion_weights(self) -> list[float]:
        return [self._tuning.fusion_weight(name) for name in self._plan.detectors]

    def _seen(self, fold: int, folds: int) -> NDArray[np.intp]:
        """The rows that a detector with so many `folds` learns from, in the model that leaves out `fold`."""
        return np.flatnonzero(self.folds % folds != fold % folds)

    def _training(
        self, embedded: EmbeddedReference, rows: NDArray[np.intp], encoded: Encoded, rng: np.random.Generator
    ) -> Training:
        topics, fine = (np.unique(groups[rows], return_inverse=True)[1] for groups in self.grouping[:2])
        kernel = Kernel.fit(encoded.embedding, fine, self._tuning, rng)
        return Training(
            features=Features([self._texts[row] for row in rows], embedded.tokens[rows], encoded, kernel),
            topics=topics,
            tuning=self._tuning,
            language=embedded.language,
            is_word=embedded.is_word,
            class_names=[self._class_names[row] for row in rows],
            recipe=self._plan.recipe,
            rng=rng,
            progress=self._progress,
            device=self._plan.device,
            subjects=self._subjects,
        )

    def fit_costly(self, rng: np.random.Generator) -> None:
        """Train the shared detectors one at a time, since torch uses every core for each."""
        for name in self._plan.detectors:
            if (entry := CATALOGUE[name]).folds < FOLDS:
                for fold in np.unique(self.folds % entry.folds).tolist():
                    rows = self._seen(fold, entry.folds)
                    training = self._training(
                        self._embedded, rows, Encoded.of_directions(self._embedded.embedding[rows]), rng
                    )
                    self._shared[name, fold] = entry.detector.fit(training)

    def _score(self, embedded: EmbeddedReference, model: Model, rows: NDArray[np.intp]) -> tuple[Floats, Floats]:
        encoded, texts = embedded.encode(model.encoder, rows), [self._texts[row] for row in rows]
        return encoded.embedding, model.score(texts, embedded.tokens[rows], encoded, self._own_entropy[rows])

    def _hold_out(
        self, embedded: EmbeddedReference, fold: int, rng: np.random.Generator
    ) -> tuple[Model, Floats, Floats]:
        """Return a model of the texts outside `fold`, and its embeddings and raw scores of those inside."""
        rows = self._seen(fold, FOLDS)
        encoder = embedded.fit_encoder(rows, self._tuning)
        training = self._training(embedded, rows, embedded.to_learn_from(encoder, rows, self._tuning), rng)
        detectors = {
            role(name): self._shared.get((name, fold % CATALOGUE[name].folds)) or CATALOGUE[name].detector.fit(training)
            for name in self._plan.detectors
        }
        model = Model(encoder, training.features.kernel, detectors)
        return model, *self._score(embedded, model, np.flatnonzero(self.folds == fold))

    def three_sigma(self, model: Model, fold: int, calibration: Calibration) -> dict[str, float]:
        """DriftWatch's thresholds: three standard deviations beyond the mean score of a detector's training texts."""
        limits = {}
        for row, name in enumerate(self._plan.detectors):
            if (key := role(name)) in _WITH_THREE_SIGMA:
                alone = replace(model, detectors={key: model.detectors[key]})
                _, (raw,) = self._score(self._embedded, alone, self._seen(fold, CATALOGUE[name].folds))
                raw_limit = raw.mean() + 3 * raw.std()
                limit = (raw_limit - calibration.state.centre[row]) / calibration.state.spread[row]
                limits[key] = float(limit[0])
        return limits

    def score_all(self, rng: np.random.Generator) -> HeldOut:
        """Fit a model without each fold, side by side, and score that fold with it."""
        embedding = np.empty_like(self._embedded.embedding)
        raw = np.empty((len(self._plan.detectors), len(embedding)), np.float32)
        folds, cheaper = np.unique(self.folds).tolist(), self._embedded.with_own_tokens_only()
        # Only the last model is kept, so only it needs the whole vocabulary.
        jobs = [(self._embedded if fold == folds[-1] else cheaper, fold, rng.spawn(1)[0]) for fold in folds]
        results = in_order(lambda job: self._hold_out(*job), jobs, len(jobs))
        self._progress("Fitting and calibrating", 0, len(jobs))
        for done, (fold, result) in enumerate(zip(folds, results, strict=True), 1):
            model, embedding[self.folds == fold], raw[:, self.folds == fold] = result
            self._progress("Fitting and calibrating", done, len(jobs))
        return HeldOut(model, fold, embedding, raw)
