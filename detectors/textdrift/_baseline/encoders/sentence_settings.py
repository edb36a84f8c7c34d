"""What a model's sentence-transformers files say of how it reads a text and pools its tokens.

A fit follows them all, and the baseline records the outcome: the tokenizer, the prompt, and whether torch is needed.
"""

import json
from typing import Any

from ..._errors import ModelError
from .hub import ModelFiles

_MOST_TOKENS = 256  # the lexer's `MAX_TOKENS` and two special ones
_POOLING = "1_Pooling/config.json"
_PLAIN_MODULES = ("Transformer", "Pooling", "Normalize")


def longest(files: ModelFiles) -> int:
    """The most tokens that the model reads."""
    positions = files.settings("config.json").get("max_position_embeddings") or _MOST_TOKENS
    return int(files.settings("sentence_bert_config.json").get("max_seq_length") or min(positions, _MOST_TOKENS))


def is_plain_bert(config: dict[str, Any]) -> bool:
    """Whether `bert_graph` can build the model with this `config.json`."""
    return (
        config.get("model_type") == "bert"
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def _modules(files: ModelFiles) -> list[dict[str, Any]]:
    modules: list[dict[str, Any]] = files.settings("modules.json", list)
    if not all(isinstance(module, dict) and isinstance(module.get("type"), str) for module in modules):
        raise ModelError(f"modules.json of the model {files.name!r} is damaged; fetch the model again")
    return modules


def graph_pooling(files: ModelFiles) -> str | None:
    """Return how to pool an ONNX graph's token states, "mean" or "cls", or None if the model must run on torch."""
    if files.on_torch or not all(module["type"].endswith(_PLAIN_MODULES) for module in _modules(files)):
        return None
    if any(module.get("path") == "1_Pooling" for module in _modules(files)):
        files.require_cached("pooling settings", _POOLING)
    settings = files.settings(_POOLING)
    flags = [name.split("_")[2] for name, on in settings.items() if name.startswith("pooling_mode_") and on]
    mode = settings.get("pooling_mode") or "+".join(flags) or "mean"
    return str(mode) if mode in ("mean", "cls") else None


def has_usual_layout(files: ModelFiles) -> bool:
    """Whether `graph_pooling` sees all that sentence-transformers would do with the token states."""
    if modules := _modules(files):
        return all(map(_is_usual, modules))
    config = files.settings("config.json")
    is_decoder = any(name.endswith("ForCausalLM") for name in config.get("architectures") or ())
    return not (is_decoder and config.get("is_causal", True))  # such a model is pooled by its last token


def _is_usual(module: dict[str, Any]) -> bool:
    package, kind = module["type"].partition(".")[0], module["type"].rpartition(".")[2]
    in_place = kind != "Pooling" or module.get("path") == "1_Pooling"
    return package == "sentence_transformers" and kind in _PLAIN_MODULES and in_place


def default_prompt(files: ModelFiles) -> str:
    """What the model wants before every text, such as "query: ". Prompts that a caller must choose are not used."""
    settings = files.settings("config_sentence_transformers.json")
    prompt = str((settings.get("prompts") or {}).get(settings.get("default_prompt_name")) or "")
    if prompt and not files.settings(_POOLING).get("include_prompt", True):
        raise ModelError(
            f"the model {files.name!r} leaves its prompt out of the pooling, which is not supported; choose another"
        )
    return prompt


def _lower_cased(tokenizer_json: str) -> str:
    spec = json.loads(tokenizer_json)
    steps = [{"type": "Lowercase"}, *filter(None, [spec.get("normalizer")])]
    return json.dumps({**spec, "normalizer": {"type": "Sequence", "normalizers": steps}}, ensure_ascii=False)


def open_for_fitting(name: str) -> ModelFiles:
    """Open a sentence encoder with the tokenizer and on the runtime that its settings call for."""
    files = ModelFiles(name)
    if files.settings("sentence_bert_config.json").get("do_lower_case"):
        files.tokenizer_json = _lower_cased(files.tokenizer_json)
    if graph_pooling(files) and not has_usual_layout(files):
        files.on_torch = True
    return files
