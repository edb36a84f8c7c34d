"""Every figure and plot in docs/papers.md: `python -m benchmarks.papers [PART...]`."""

import argparse
from pathlib import Path

from .. import memo
from . import driftwatch, khaki, validity

PARTS = {
    "covariate": driftwatch.covariate,
    "concept": driftwatch.concept,
    "prompts": driftwatch.prompts,
    "ratio": khaki.class_ratio,
    "regression": khaki.regression,
    "validity": validity.compare_validity,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--plots", type=Path, default=Path("docs/img"), help="the folder to draw in")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()}")
    arguments.plots.mkdir(parents=True, exist_ok=True)
    memo.remember_embeddings()
    for name in arguments.parts or PARTS:
        if figure := PARTS[name]():
            figure.savefig(arguments.plots / f"papers-{name}.png", dpi=110)


if __name__ == "__main__":
    main()
