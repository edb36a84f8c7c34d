"""Fit and score on a GPU, beside sentence-transformers on the same one: `python -m benchmarks.gpu`."""

import argparse
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from sentence_transformers import SentenceTransformer

from textdrift import Baseline, Monitor, Recipe

from . import workloads
from .stopwatch import call
from .table import table

REFERENCE = 6_000


def _fit(texts: list[str], labels: list[str], **options: object) -> tuple[Baseline, str]:
    """Every fit embeds the teacher's vocabulary afresh."""
    fitted = []
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch("huggingface_hub.cached_assets_path", return_value=Path(folder)),
    ):
        seconds = call(lambda: fitted.append(Baseline.fit(texts, labels, **options)), 1).wall
    return fitted[0], f"{seconds:.1f} s"


def rows(model: str, device: str, count: int):
    shuffled = workloads.shuffled("banking77")
    reference = [[row[field] for row in shuffled[:REFERENCE]] for field in ("text", "label")]
    texts = [row["text"] for row in workloads.distinct("banking77", count)]
    peer = SentenceTransformer(model, device=device)
    peer.encode(texts[:2_000])
    seconds = {size: call(lambda size=size: peer.encode(texts, batch_size=size)).wall for size in (32, 512)}
    for size, wall in seconds.items():
        yield f"The peer on the GPU, batches of {size}", f"{count / wall:,.0f}/s"

    def rate(work, done: int = count) -> str:
        per_second = done / call(work).wall
        return f"{per_second:,.0f}/s, " + " and ".join(f"{per_second * wall / count:.2f}x" for wall in seconds.values())

    on_gpu, took = _fit(*reference, encoder=model, device=device)
    yield "`fit`, transformer encoder, GPU", took
    yield "`Baseline.score`, transformer encoder, GPU", rate(lambda: on_gpu.score(texts))
    yield "`Monitor.update`, transformer encoder, GPU", rate(lambda: Monitor(on_gpu).update(texts))
    with tempfile.TemporaryDirectory() as folder:
        on_gpu.save(Path(folder) / "baseline")
        on_cpu, few = Baseline.load(Path(folder) / "baseline"), texts[: count // 10]
    yield "`Baseline.score`, the same baseline, CPU", rate(lambda: on_cpu.score(few), len(few))
    gap = np.abs(on_cpu.score(few).score - on_gpu.score(few).score).max()
    yield "The largest gap between their scores, in deviations", f"{gap:.0e}"

    yield "`fit`, default encoder, GPU", _fit(*reference, teacher=model, device=device)[1]
    default, took = _fit(*reference, teacher=model)
    yield "`fit`, default encoder, CPU", took
    yield "`Monitor.update`, default encoder, CPU", rate(lambda: Monitor(default).update(texts))
    tuned = Recipe(detectors=["entropy:finetuned"], ensemble_model=model, epochs=1)
    small = [column[:1_000] for column in reference]
    yield (
        "`fit` of `entropy:finetuned` on 1,000 texts, one epoch, GPU",
        _fit(*small, teacher=model, recipe=tuned, device=device)[1],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--texts", type=int, default=100_000)
    options = parser.parse_args()
    table("Texts a second, and times the peer", ["", "banking77"], rows(options.model, options.device, options.texts))


if __name__ == "__main__":
    main()
