"""DriftWatch's prompt consistency: does a LoRA-tuned model name one class, however it is asked?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from threading import Lock
from typing import Any

import numpy as np

from .. import _extras
from .._arrays import Floats
from .._baseline.detectors.base import Features, Training, entropy
from .._baseline.encoders import pretrained
from .._baseline.encoders.hub import ModelFiles
from .._baseline.encoders.pretrained import CPU, padded
from .._errors import ModelError
from .._storage.model import PromptConsistencyState
from .._text.lexer import Lexer
from .._text.steady import steady
from .._text.usable import MAX_CHARACTERS
from .descent import Rows, Schedule, descend, seeded

PROMPT_MODEL = "google/flan-t5-small"
_PROMPTS = (
    "Name the category of this text.\n{text}",
    "What is this text about?\n{text}",
    "A message follows. Sort it into one category.\n{text}",
    "Which category suits this message best?\n{text}",
    "If you had to file the message below, under what heading would it go?\n{text}",
    "Give this text a label.\n{text}",
    "Read the message, then answer with its main class.\n{text}",
    "{text}\nThe text above belongs to which class?",
    "Text: {text}\nCategory:",
    "Choose one tag for the following.\n{text}",
)
_TEXT_TOKENS = 384  # with its prompt, a text stays within the 512 that such models are trained on
_ANSWER_TOKENS = 32  # bounds the time to generate, far beyond a class's name
_ASKED_AT_ONCE = 32
_IGNORED = -100  # the label that torch's cross-entropy skips
# As in the paper's appendix A.1.3, but for the learning rate, which there is 5e-6 for a model over 30 times the size.
_SCHEDULE = Schedule(epochs=1, batch_size=16, learning_rate=1e-3, weight_decay=1e-3, warm_up=0.03)
_LORA = {"r": 8, "lora_alpha": 32, "lora_dropout": 0.1}
_lock = Lock()


class _Tuned:
    """A sequence-to-sequence model with a LoRA adapter that has learnt nothing yet."""

    def __init__(self, name: str, revision: str | None, device: str) -> None:
        peft = _extras.load("peft", "the detector prompts")
        self.files = ModelFiles(name, revision)
        self.tokenizer = Lexer(self.files.tokenizer_json).tokenizer
        self.device = device
        self.files.require_cached_weights()
        base = pretrained.open_model("AutoModelForSeq2SeqLM", self.files.name, self.files.revision)
        try:
            adapter = peft.LoraConfig(**_LORA, task_type="SEQ_2_SEQ_LM")
            self.model = peft.get_peft_model(base, adapter).to(self.device).eval()
        except ValueError as error:
            raise ModelError(f"LoRA has no layers to tune in {name!r}; choose a T5 or BART model") from error
        self.adapter = {key: value for key, value in self.model.named_parameters() if value.requires_grad}

    def question(self, prompt: str, text: str) -> list[int]:
        text = " ".join(map(steady, text[:MAX_CHARACTERS].split()))
        if beyond := self.tokenizer.encode(text, add_special_tokens=False).offsets[_TEXT_TOKENS:]:
            text = text[: beyond[0][0]]
        return list(self.tokenizer.encode(prompt.replace("{text}", text)).ids)

    def inputs(self, questions: list[list[int]]) -> dict[str, Any]:
        ids, mask = padded(questions, self.model.config.pad_token_id, self.device)
        return {"input_ids": ids, "attention_mask": mask}


@dataclass(frozen=True)
class PromptConsistency:
    """`-sum_a q_a log q_a`, where `q_a` is the share of the prompts that get answer a (Jang et al., equation 7).

    Serving needs torch and the base model.
    """

    state: PromptConsistencyState
    device: str = CPU

    @cached_property
    def _tuned(self) -> _Tuned:
        tuned = _Tuned(self.state.model, self.state.revision, self.device)
        if tuned.adapter.keys() != self.state.adapter.keys():
            raise ModelError(
                f"the model {self.state.model!r} is not the one that this baseline was tuned on; fit again"
            )
        for key, parameter in tuned.adapter.items():
            parameter.data = parameter.new_tensor(self.state.adapter[key])
        return tuned

    def answers(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's greedy answer to each prompt."""
        with _lock:
            tuned = self._tuned
            questions = [tuned.question(prompt, text) for text in texts for prompt in self.state.prompts]
            order = sorted(range(len(questions)), key=lambda index: len(questions[index]))
            answers = [""] * len(questions)
            for start in range(0, len(order), _ASKED_AT_ONCE):
                asked = order[start : start + _ASKED_AT_ONCE]
                inputs = tuned.inputs([questions[index] for index in asked])
                written = tuned.model.generate(
                    **inputs, max_new_tokens=self.state.answer_tokens, min_length=0, num_beams=1, do_sample=False
                )
                for index, answer in zip(asked, tuned.tokenizer.decode_batch(written.tolist()), strict=True):
                    answers[index] = answer.strip().casefold()
        return [
            answers[start : start + len(self.state.prompts)]
            for start in range(0, len(answers), len(self.state.prompts))
        ]

    def __call__(self, features: Features) -> Floats:
        votes = (sorted(Counter(answers).values()) for answers in self.answers(features.texts))
        return np.array([entropy(np.divide(counts, len(self.state.prompts), dtype=np.float32)) for counts in votes])

    @classmethod
    def fit(cls, training: Training) -> "PromptConsistency":
        recipe, texts, rng = training.recipe, training.features.texts, training.rng
        schedule = _SCHEDULE.overridden_by(recipe)
        prompts = list(recipe.prompts or _PROMPTS)
        with seeded(rng):
            tuned = _Tuned(recipe.prompt_model or PROMPT_MODEL, None, training.device)
            answers = [tuned.tokenizer.encode(name).ids[:_ANSWER_TOKENS] for name in training.class_names]

            def loss_of(rows: Rows) -> Any:
                # Training draws a prompt each time; validation must ask the same in every epoch.
                picks = rng.integers(2**31, size=len(rows)) if tuned.model.training else rows
                asked = [prompts[pick % len(prompts)] for pick in picks]
                questions = [tuned.question(prompt, texts[row]) for prompt, row in zip(asked, rows, strict=True)]
                labels, _ = padded([answers[row] for row in rows], _IGNORED, tuned.device)
                return tuned.model(**tuned.inputs(questions), labels=labels).loss

            report = partial(training.progress, "Tuning the language model")
            descend(tuned.model, loss_of, np.array(list(map(len, texts))), schedule, rng, report)
        adapter = {key: parameter.detach().cpu().numpy() for key, parameter in tuned.adapter.items()}
        state = PromptConsistencyState(tuned.files.name, tuned.files.revision, adapter, prompts, max(map(len, answers)))
        return cls(state, training.device)
