"""The command line of a benchmark that has several parts."""

import argparse
from collections.abc import Callable

from . import memo


def run_parts(description: str | None, *parts: Callable[[], None]) -> None:
    """Run all of them, or those that `--only` names."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=list(by_name), default=list(by_name))
    memo.remember_embeddings()
    for name in parser.parse_args().only:
        by_name[name]()
