"""Spare the quality benchmarks from embedding the same text in every fit. The speed benchmarks do not use this.

A transformer's result for a text does not depend on its batch, so remembering it changes no figure.
"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import xxhash

from textdrift._baseline.encoders.transformer import Transformer

DATABASE = Path(__file__).resolve().parents[1] / ".cache" / "embeddings.sqlite"
_PROBE = np.arange(1_000, 1_008, dtype=np.int32)


def remember_embeddings() -> None:
    """From now on, keep each embedding in `DATABASE`, from one run to the next."""
    embed = Transformer.embed
    DATABASE.parent.mkdir(exist_ok=True)
    # Remembered vectors differ in their rounding, so they would evict the vocabulary that other fits keep.
    os.environ["HF_ASSETS_CACHE"] = str(DATABASE.with_name("assets"))

    def embed_once(self: Transformer, ids: np.ndarray, starts: np.ndarray, *_progress: object) -> np.ndarray:
        model = xxhash.xxh3_64_intdigest(embed(self, _PROBE, np.array([0, len(_PROBE)])).tobytes())
        runs = np.split(ids.astype(np.int32), starts[1:-1])
        keys = [xxhash.xxh3_128_digest(run.tobytes(), seed=model) for run in runs]
        with closing(sqlite3.connect(DATABASE, timeout=600)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS memo (key BLOB PRIMARY KEY, vector BLOB)")
            query = "SELECT key, vector FROM memo WHERE key = ?"
            known = dict(row for key in set(keys) for row in database.execute(query, [key]))
            if missing := {key: run for key, run in zip(keys, runs, strict=True) if key not in known}:
                new = list(missing.values())
                vectors = embed(self, np.concatenate(new), np.cumsum([0, *map(len, new)]))
                found = dict(zip(missing, map(np.ndarray.tobytes, vectors), strict=True))
                database.executemany("INSERT OR IGNORE INTO memo VALUES (?, ?)", found.items())
                known |= found
        return np.array([np.frombuffer(known[key], np.float32) for key in keys])

    Transformer.embed = embed_once
