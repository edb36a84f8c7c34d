"""DriftWatch's concept drift detector: the entropy of five fine-tuned transformers, served by ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._arrays import Floats
from .._baseline.detectors.base import Features, Training, entropy
from .._baseline.encoders import pretrained
from .._baseline.encoders.hub import ENGLISH, ModelFiles
from .._baseline.encoders.pretrained import Run, padded
from .._baseline.encoders.sentence_settings import longest
from .._baseline.encoders.transformer import Runner, open_graph
from .._errors import ModelError
from .._storage.baseline_file import MAX_BYTES
from .._storage.model import FinetunedEntropyState
from .._text.lexer import Lexer
from .descent import Rows, Schedule, descend, seeded

ENSEMBLE_MODEL = ENGLISH
MEMBERS = 5
_ROOM = 0.9 * MAX_BYTES  # the rest of a baseline fits in a tenth
_BYTES_PER_WEIGHT = 2
_SCHEDULE = Schedule(epochs=5, batch_size=64, learning_rate=1e-4, weight_decay=0.1)  # the paper's appendix A.1.2


@dataclass(frozen=True)
class FinetunedEntropy:
    """`-sum_c p_c log p_c`, where p is the mean of the members' class probabilities (Jang et al., equations 4 and 5).

    The members differ in their heads' first weights and in the order of their texts.
    """

    state: FinetunedEntropyState

    @cached_property
    def _opened(self) -> tuple[Lexer, Runner, list[Run]]:
        lexer = Lexer(self.state.tokenizer_json)
        return lexer, Runner(lexer, self.state.longest), [open_graph(graph) for graph in self.state.graphs]

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """Members by texts by classes."""
        lexer, runner, runs = self._opened
        tokens = lexer(texts)
        ids, width = lexer.tokenizer_ids[tokens.ids], self.state.heads.shape[1] - 1
        states = np.array([runner.map(run, width, ids, tokens.starts) for run in runs])
        logits = states @ self.state.heads[:, :-1] + self.state.heads[:, -1:]
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        result: Floats = odds / odds.sum(axis=2, keepdims=True)
        return result

    def __call__(self, features: Features) -> Floats:
        return entropy(self.probabilities(features.texts).mean(axis=0))

    @classmethod
    def fit(cls, training: Training) -> "FinetunedEntropy":
        files = ModelFiles(training.recipe.ensemble_model or ENSEMBLE_MODEL)
        lexer = Lexer(files.tokenizer_json)
        tokens = lexer(training.features.texts)
        examples = Runner(lexer, longest(files)).inputs(lexer.tokenizer_ids[tokens.ids], tokens.starts)
        graphs, heads = zip(*(_member(files, examples, training, index) for index in range(MEMBERS)), strict=True)
        return cls(FinetunedEntropyState(files.tokenizer_json, longest(files), list(graphs), np.array(heads)))


def _member(files: ModelFiles, examples: list[Any], training: Training, index: int) -> tuple[bytes, Floats]:
    from . import export

    recipe, classes, device = training.recipe, training.topics, training.device
    schedule = _SCHEDULE.overridden_by(recipe)
    with seeded(training.rng) as torch:
        files.require_cached_weights()
        body = pretrained.open_model("AutoModel", files.name, files.revision)
        if body.config.is_encoder_decoder or MEMBERS * _BYTES_PER_WEIGHT * body.num_parameters() > _ROOM:
            raise ModelError(
                f"the ensemble needs an encoder of which {MEMBERS} copies fit in {_ROOM / 1024**2:,.0f} MiB, and "
                f"{files.name!r} is not one; choose a model such as google/electra-small-discriminator"
            )
        head = torch.nn.Linear(body.config.hidden_size, int(classes.max()) + 1)
        network = torch.nn.ModuleList([body, head]).to(device)

        def loss_of(rows: Rows) -> Any:
            ids, mask = padded([examples[row] for row in rows], body.config.pad_token_id or 0, device)
            states = body(input_ids=ids, attention_mask=mask).last_hidden_state
            mean_state = (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
            logits = head(mean_state)
            return torch.nn.functional.cross_entropy(logits, torch.from_numpy(classes[rows]).to(device))

        report = partial(training.progress, f"Fine-tuning transformer {index + 1} of {MEMBERS}")
        descend(network, loss_of, np.array(list(map(len, examples))), schedule, training.rng, report)
    return export.export(body), torch.vstack([head.weight.T, head.bias]).detach().cpu().numpy()
