"""Open Hub models with torch. Code that a model's repository holds or names is never run."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _extras
from .._arrays import Floats
from .._errors import ModelError

_TORCH = "a model that runs on torch"


def device() -> str:
    accelerator = _extras.load("torch", _TORCH).accelerator.current_accelerator(check_available=True)
    return "cpu" if accelerator is None else str(accelerator.type)


@contextmanager
def _loading(name: str) -> Iterator[Any]:
    """Give `transformers` without its reports and bars, and turn its errors into one message."""
    transformers = _extras.load("transformers", _TORCH)
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    except ModelError:
        raise
    except Exception as error:  # each architecture raises its own
        if "trust_remote_code" in str(error):
            raise ModelError(f"the model {name!r} needs code of its own, which is never run; choose another") from error
        reason = str(error).strip().partition("\n")[0][:300]
        raise ModelError(f"cannot load the model {name!r} ({reason}); check its name and its kind") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _safe_options() -> dict[str, Any]:
    # A configuration may name an attention kernel to download; naming ours overrides it.
    return {"attn_implementation": "eager", "dtype": _extras.load("torch", _TORCH).float32}


def open_model(kind: str, name: str, revision: str | None) -> Any:
    """Load the weights into `kind`, one of the `AutoModel` classes."""
    with _loading(name) as transformers:
        loader = getattr(transformers, kind)
        return loader.from_pretrained(name, revision=revision, trust_remote_code=False, **_safe_options())


def convert_tokenizer(name: str, revision: str | None) -> str:
    """Make the tokenizer.json that an older model lacks."""
    with _loading(name) as transformers:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
        spec = str(tokenizer.backend_tokenizer.to_str())
    if len(json.loads(spec)["model"]["vocab"]) <= len(tokenizer.all_special_tokens) + 1:
        raise ModelError(f"the model {name!r} has no tokenizer; choose a model that was saved with one")
    return spec


def open_sentence_encoder(name: str, revision: str | None) -> Callable[[NDArray[np.int64]], Floats]:
    """Return a function from unpadded token ids to embeddings. A plain Hub model gets the mean of its tokens."""
    torch, library, place = _extras.load("torch", _TORCH), _extras.load("sentence_transformers", _TORCH), device()
    with _loading(name):
        model = library.SentenceTransformer(
            name, revision=revision, device=place, trust_remote_code=False, model_kwargs=_safe_options()
        ).eval()
    lock = Lock()  # torch has threads of its own

    def run(ids: NDArray[np.int64]) -> Floats:
        with lock, torch.inference_mode():
            given = torch.from_numpy(ids).to(place)
            features = model({"input_ids": given, "attention_mask": torch.ones_like(given)})
            embedding: Floats = features["sentence_embedding"].float().cpu().numpy()
        return embedding

    return run
