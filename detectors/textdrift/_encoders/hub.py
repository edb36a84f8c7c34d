"""Find a sentence encoder's files, in a folder or on the Hugging Face Hub. Only data is read, never code."""

import json
from pathlib import Path
from typing import Any

from .._errors import ModelError

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_PINNED = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
_SMALL_FILES = ["tokenizer.json", "config.json", "sentence_bert_config.json", "1_Pooling/config.json"]


class ModelFiles:
    """One revision of a model. Its weights are downloaded when asked for, once."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        self._is_local = Path(name).is_dir()
        self.name = str(Path(name).resolve()) if self._is_local else name
        self.revision = revision or _PINNED.get(name)
        self._folder = Path(self.name)
        if not self._is_local:
            self._folder = self._download(_SMALL_FILES)
            self.revision = self._folder.name
        tokenizer = self._folder / "tokenizer.json"
        if not tokenizer.is_file():
            raise ModelError(f"the model {name!r} has no tokenizer.json; choose a model saved with a fast tokenizer")
        self.tokenizer_json = tokenizer.read_text("utf-8")

    def _download(self, files: list[str]) -> Path:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        try:
            with disable_progress_bars():
                return Path(snapshot_download(self.name, revision=self.revision, allow_patterns=files))
        except Exception as error:  # the client raises those of its HTTP library too
            reason = str(error).strip().partition("\n")[0]
            raise ModelError(
                f"cannot fetch the model {self.name!r} ({reason}); check the name and the network, or give a folder"
            ) from error

    def weights(self, file: str) -> Path | None:
        path = self._folder / file
        if not path.is_file() and not self._is_local:
            self._download([file])
        return path if path.is_file() else None

    def settings(self, file: str) -> dict[str, Any]:
        """Return one of the small JSON files, or nothing if the model lacks it."""
        path = self._folder / file
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
