"""Import what an extra installs, when it is first needed."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ._errors import ModelError

_MODULES = {
    "torch": ("torch", "transformers", "sentence_transformers", "peft", "onnxscript"),
    "spacy": ("spacy",),
    "umap": ("umap",),
}


def _missing(extras: list[str], purpose: str) -> ModelError:
    names = f"{' and '.join(f'`{extra}`' for extra in extras)} extra{'s' * (len(extras) > 1)}"
    return ModelError(f"{purpose} needs the {names}: pip install 'textdrift[{','.join(extras)}]'")


def require(purpose: str, *extras: str) -> None:
    """Name every missing extra in one message, without the seconds that importing them takes."""
    if absent := sorted({extra for extra in extras if not all(map(find_spec, _MODULES[extra]))}):
        raise _missing(absent, purpose)


def load(module: str, purpose: str = "this baseline") -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise _missing([extra for extra, modules in _MODULES.items() if module in modules], purpose) from error
