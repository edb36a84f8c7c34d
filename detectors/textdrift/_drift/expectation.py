"""What the stream tests know of the reference. All of it comes from held-out scores and embeddings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, look_up, principal_axes, unit_rows
from .._baseline.scored_reference import ScoredReference
from .._storage.drift import ExpectationState, KernelFeaturesState
from .accepted import fit_accepted
from .classes import fit_axes
from .window import BLOCK, REPEAT_SPAN, WINDOW, Window, first_copies

_FREQUENCIES = 64
"""One for each dimension of a text's vector, so that they can be orthogonal."""
_AMPLITUDE = np.float32(_FREQUENCIES**-0.5)
_WHOLE = 32
"""Frequencies are scaled by this and rounded. Sums of their products with 8-bit vectors stay exact in 32-bit floats."""
POPULAR_SHARE = 0.001
"""From this share, a message is expected twice in a window."""
_MOST_LABELLED = 0.99
_RARITY_POWER = 1.5
"""Unseen messages are like those seen once (Good 1953). A power, not a cut, also serves a reference that has none."""
_SAMPLE = 2 * WINDOW
"""Comparing a window with twice as many rows adds only half of its own variance."""

BlockSums = tuple[NDArray[np.float64], NDArray[np.int64]]


@dataclass(frozen=True)
class KernelFeatures:
    """Random Fourier features of length 1, whose dot products approximate a Gaussian kernel.

    features(x) = [cos(W x), sin(W x)] / sqrt(64) (Rahimi and Recht 2007, "Random features for large-scale kernel
    machines"), with orthogonal frequencies W (Yu et al. 2016, "Orthogonal random features"). The kernel is
    exp(-|x - y|^2 / d^2), where d is the root mean square distance between two texts of the reference.
    """

    state: KernelFeaturesState

    @classmethod
    def fit(cls, vectors: NDArray[np.int8], rng: np.random.Generator) -> "KernelFeatures":
        width = vectors.shape[1]
        directions = np.linalg.qr(rng.normal(size=(_FREQUENCIES, _FREQUENCIES)))[0][:width] * np.sqrt(_FREQUENCIES)
        typical_distance = np.sqrt(2 * vectors.var(axis=0).sum())
        frequencies = np.rint(directions * _WHOLE).astype(np.float32)
        return cls(KernelFeaturesState(frequencies, float(np.sqrt(2) / max(typical_distance, 1) / _WHOLE)))

    def __call__(self, vectors: NDArray[np.int8]) -> Floats:
        features = np.hstack(self._waves(vectors))
        features *= _AMPLITUDE
        return features

    def block_sums(self, vectors: NDArray[np.int8], counted: NDArray[np.bool_]) -> Floats:
        """Each block's sum of the features of its `counted` rows, without laying out those of each text."""
        weights = counted.reshape(-1, 1, BLOCK) * _AMPLITUDE
        return np.hstack([(weights @ wave.reshape(-1, BLOCK, _FREQUENCIES))[:, 0] for wave in self._waves(vectors)])

    def _waves(self, vectors: NDArray[np.int8]) -> tuple[Floats, Floats]:
        angles = vectors.astype(np.float32) @ self.state.frequencies
        angles *= np.float32(self.state.scale)
        return np.cos(angles), np.sin(angles, out=angles)


def _retries(reference: ScoredReference) -> NDArray[np.intp]:
    """Each message's further copies within a conversation. They are no sign that others will send it too."""
    keyed = reference.rows.conversation != 0
    pairs = np.column_stack([reference.copy_of.astype(np.uint64), reference.rows.conversation])[keyed]
    distinct = np.unique(pairs, axis=0)[:, 0].astype(np.intp)
    size = len(reference.copies)
    return np.bincount(reference.copy_of[keyed], minlength=size) - np.bincount(distinct, minlength=size)


@dataclass(frozen=True)
class Expectation:
    """What the stream tests expect of normal traffic."""

    state: ExpectationState

    @cached_property
    def features(self) -> KernelFeatures:
        return KernelFeatures(self.state.features)

    @cached_property
    def variance(self) -> float:
        """Of a text's features, summed over them."""
        return max(float(self.state.feature_variances.sum()), 1e-9)

    @classmethod
    def fit(cls, reference: ScoredReference, rng: np.random.Generator) -> "Expectation":
        """Learn all but the normal swing, which `fit_expectation` adds."""
        messages, copies, conversation_size = reference.messages, reference.copies, reference.conversation_size
        vector, p_value, fingerprint = messages.vector, messages.p_value, messages.fingerprint
        texts = int(copies.sum())
        senders = copies - _retries(reference)
        popular = np.flatnonzero((senders > 1) & (senders >= POPULAR_SHARE * texts))
        popular = popular[np.argsort(fingerprint[popular])]

        # Labelled samples stand for a share of traffic of their own, and the other texts for the rest.
        labelled = np.zeros(len(copies)) if reference.shares is None else reference.shares
        popular_share = copies[popular] / texts * (1 - labelled.sum())
        without_repeats = max(1 - popular_share.sum(), labelled.sum() / _MOST_LABELLED, 1e-9)
        labelled = labelled / without_repeats
        chance_in_span = 1 - (1 - min(REPEAT_SPAN / texts, 1.0)) ** copies
        weight, unseen_weight = (
            raw / raw.sum() * (1 - labelled.sum()) + labelled for raw in (chance_in_span, copies**-_RARITY_POWER)
        )

        features = KernelFeatures.fit(vector, rng)
        mapped = features(vector)
        mean, covariance = (weight @ mapped).astype(np.float32), np.cov(mapped.T, aweights=weight)
        # Labelled samples make shifts normal that only `unaccepted_distance` can tell from the others.
        watch_classes = reference.labelled and reference.shares is None
        return cls(
            ExpectationState(
                features=features.state,
                feature_mean=mean,
                feature_variances=principal_axes(covariance, mapped.shape[1])[0],
                vector=vector,
                p_value=p_value,
                weight=weight,
                size=float(1 / (weight @ weight) / conversation_size),
                messages=np.sort(fingerprint),
                unseen_weight=unseen_weight,
                unseen_size=float(1 / (unseen_weight @ unseen_weight) / conversation_size),
                popular=fingerprint[popular],
                popular_share=popular_share,
                texts=texts,
                accepted=fit_accepted(mapped - mean, labelled, covariance),
                class_axes=fit_axes(mapped - mean, reference.topics, weight, covariance) if watch_classes else None,
            )
        )

    def moments(self, of_p_value: Callable[[Floats], NDArray[np.floating]]) -> list[tuple[float, float]]:
        """The mean and variance, among unseen messages without drift, of each row that a function of p-values gives."""
        if of_p_value not in self._moments:
            values = np.atleast_2d(of_p_value(self.state.p_value))
            means = values @ self.state.unseen_weight
            variances = (values - means[:, None]) ** 2 @ self.state.unseen_weight
            self._moments[of_p_value] = list(zip(means.tolist(), variances.tolist(), strict=True))
        return self._moments[of_p_value]

    @cached_property
    def _moments(self) -> dict[object, list[tuple[float, float]]]:
        return {}

    def unseen(self, window: Window) -> NDArray[np.bool_]:
        """The rows whose p-values are evidence: messages that the reference lacks, once in each block.

        The model has learnt the reference's own messages, so their low scores would hide new text.
        """
        messages = window.rows.fingerprint
        unseen = first_copies(messages, BLOCK)
        maybe_known = self._sieve[messages.astype(np.uint16)].nonzero()[0]
        unseen[maybe_known] &= ~look_up(self.state.messages, messages[maybe_known])[1]
        return unseen

    @cached_property
    def _sieve(self) -> NDArray[np.bool_]:
        """Whether any message of the reference ends in these 16 bits, which spares most rows the search."""
        return np.bincount(self.state.messages.astype(np.uint16), minlength=2**16).astype(bool)

    def block_sums(self, window: Window) -> BlockSums:
        """Each block's sum of its first copies' features, less what the reference predicts, and its count of them."""
        counts = window.first_copy.reshape(-1, BLOCK).sum(axis=1)
        sums = self.features.block_sums(window.rows.vector, window.first_copy)
        return sums - counts[:, None] * self.state.feature_mean, counts

    def usual_share(self, fingerprints: NDArray[np.uint64]) -> NDArray[np.float64]:
        """Each message's share of the reference, or 0 if it is not popular."""
        shares, (places, known) = np.zeros(len(fingerprints)), look_up(self.state.popular, fingerprints)
        shares[known] = self.state.popular_share[places[known]]
        return shares

    @cached_property
    def sample(self) -> NDArray[np.intp]:
        """At most 4,000 rows, spread evenly by weight, for comparisons that need the texts one by one."""
        count = min(len(self.state.weight), _SAMPLE)
        return np.searchsorted(self.state.weight.cumsum(), (np.arange(count) + 0.5) / count)

    @cached_property
    def sample_points(self) -> Floats:
        """The sample's vectors, as columns of length 1."""
        return np.ascontiguousarray(unit_rows(self.state.vector[self.sample].astype(np.float32)).T)

    @cached_property
    def sample_halves(self) -> list[tuple[Floats, Floats]]:
        """The features of each half of the sample, and their mean."""
        return [(half, half.mean(axis=0)) for half in np.array_split(self.features(self.state.vector[self.sample]), 2)]
