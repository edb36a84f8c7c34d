"""Every detector that a recipe can name."""

from dataclasses import dataclass
from typing import Any, get_type_hints

from ... import _extras
from ..._papers.deep_vae import DeepVae
from ..._papers.finetuned import ENSEMBLE_MODEL, FinetunedEntropy
from ..._papers.prompts import PROMPT_MODEL, PromptConsistency
from ..._papers.tagged import SPACY_MODEL, TaggedSyntactic, open_tagger
from ..._storage.model import DetectorState, PromptConsistencyState
from ..encoders.hub import ModelFiles
from ..encoders.pretrained import require_device
from ..recipe import Plan, refuse_unused_settings
from .base import Detector
from .entropy import Entropy
from .format_1 import TopicNeighbours, VotingEntropy
from .neighbours import Neighbours
from .own_model import OwnEntropy
from .syntactic import Syntactic
from .vae import LinearVae

FOLDS = 12
"""The kept model learns from 11 twelfths of the reference. More would add little to that, and each costs a fit."""
SEMANTIC = (LinearVae, DeepVae, Entropy, Neighbours, VotingEntropy, TopicNeighbours)
"""The detectors that read only the embedding."""


@dataclass(frozen=True)
class Entry:
    detector: Any
    """A `Detector` class, with a class method `fit` that takes a `Training`."""
    folds: int = FOLDS
    """How many times it is fitted. A divisor of `FOLDS`, so that each of its folds is a few whole ones."""
    extra: str | None = None


CATALOGUE = {
    "syntactic": Entry(Syntactic),
    "vae": Entry(LinearVae),
    "entropy": Entry(Entropy),
    "neighbours": Entry(Neighbours),
    "syntactic:spacy": Entry(TaggedSyntactic, extra="spacy"),
    "vae:deep": Entry(DeepVae, folds=4, extra="torch"),
    "entropy:finetuned": Entry(FinetunedEntropy, folds=2, extra="torch"),
    "probabilities": Entry(OwnEntropy),
    "prompts": Entry(PromptConsistency, folds=2, extra="torch"),
}

_BY_STATE: dict[type, Any] = {
    get_type_hints(detector)["state"]: detector
    for detector in (*(entry.detector for entry in CATALOGUE.values()), VotingEntropy, TopicNeighbours)
}


def open_detector(state: DetectorState, device: str) -> Detector:
    if isinstance(state, PromptConsistencyState):  # the only one that serves on torch
        return PromptConsistency(state, device)
    detector: Detector = _BY_STATE[type(state)](state)
    return detector


def check_plan(plan: Plan) -> None:
    """Find an unused setting, or a missing extra, device or model, before the long work and not after it."""
    refuse_unused_settings(plan)
    extras = {name: extra for name in plan.detectors if (extra := CATALOGUE[name].extra)}
    _extras.require(f"fitting {', '.join(extras)}", *extras.values())
    require_device(plan.device)
    if "syntactic:spacy" in extras:
        open_tagger(plan.recipe.spacy_model or SPACY_MODEL)
    if "entropy:finetuned" in extras:
        ModelFiles(plan.recipe.ensemble_model or ENSEMBLE_MODEL)
    if "prompts" in extras:
        ModelFiles(plan.recipe.prompt_model or PROMPT_MODEL)
