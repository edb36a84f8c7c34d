"""A linear variational autoencoder, solved in closed form."""

from dataclasses import dataclass

import numpy as np

from ..._arrays import Floats, principal_axes
from ..._storage.model import LinearVaeState
from .base import Features, Training


@dataclass(frozen=True)
class LinearVae:
    """The loss of a linear VAE at its optimum, less its constant terms: `(|x|² - sum_i (1 - v / v_i) (u_i . x)²) / 2v`.

    x is the centred embedding, `u_i` and `v_i` are the leading principal axes and their variances, and v is the mean
    variance along the others. That is the negative log-likelihood of probabilistic PCA (Tipping and Bishop 1999),
    which a linear VAE attains (Lucas et al. 2019), so there is nothing to train.
    """

    state: LinearVaeState

    def __call__(self, features: Features) -> Floats:
        centred = features.embedding - self.state.mean
        latent = centred @ self.state.axes
        unexplained: Floats = np.einsum("ij,ij->i", centred, centred) - np.einsum("ij,ij->i", latent, latent)
        return unexplained / np.float32(2 * self.state.noise)

    @classmethod
    def fit(cls, training: Training) -> "LinearVae":
        points = training.features.embedding
        mean, dimensions = points.mean(axis=0), points.shape[1]
        centred = points - mean
        covariance = centred.T @ centred / (len(points) - 1)
        variances, axes = principal_axes(covariance, min(training.tuning.latent, dimensions // 2))
        left_over = float(np.trace(covariance) - variances.sum())
        noise = max(left_over / (dimensions - len(variances)), 1e-6)
        signal_share = 1 - noise / np.maximum(variances, noise)
        return cls(LinearVaeState(mean, axes * np.sqrt(signal_share), noise))
