"""How long work reports where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all."""


def silent(_stage: str, _done: int, _total: int) -> None:
    """Report to nobody."""
