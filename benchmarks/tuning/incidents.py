"""Show what each tuned number of the incident tracker buys, by moving one at a time. See docs/incidents.md.

The numbers were picked from such tables, and not by an optimiser. Tuning uses the headlines, the chat, injected intents
whose place in the sorted list is even, and left-out intents of splits that the benchmark does not use.
"""

from collections.abc import Callable
from statistics import mean, median
from types import ModuleType
from unittest.mock import patch

from textdrift._incidents import (
    following,
    life,
    meaning,
    prominence,
    sharpening,
    statistics,
    strange,
    subjects,
    surges,
    tracker,
)

from ..incidents import measures, streams
from ..incidents.watchers import Textdrift
from ..parts import run_parts
from ..table import table

Changes = list[tuple[ModuleType, str, tuple[float, ...]]]
SPLITS = 1, 3, 7
_MISSED = measures.MOST_TEXTS + 10


def _mean_delay(delays: list[float]) -> float:
    """Steadier than the median. A miss counts as 80 texts."""
    return round(mean(min(delay, _MISSED) for delay in delays), 1)


def _banking() -> list[list[str]]:
    return list(streams.intents("banking77").values())


def _sweep(title: str, figures: Callable[[], dict[str, float]], changes: Changes) -> None:
    def measured() -> dict[str, float]:
        measures.forget()
        return figures()

    present = measured()
    rows = [["As it is", *present.values()]]
    for module, name, values in changes:
        for value in values:
            label = f"{name} = {value:g}, not {getattr(module, name):g}"
            with patch.object(module, name, value):
                rows.append([label, *measured().values()])
    table(title, ["", *present], rows)


def search() -> None:
    def left_out(share: float) -> float:
        cases = (streams.own_kind("banking77", split) for split in SPLITS)
        runs = (measures.injected(Textdrift, stream, 8_000, intents, share) for stream, intents in cases)
        return _mean_delay([delay for run in runs for delay in run])

    changes: Changes = [
        (strange, "POOLED", (32, 64)),
        (strange, "CENTRES", (16, 32)),
        (strange, "NEIGHBOUR", (0.45, 0.65)),
        (surges, "STRANGE_HINT_SCORE", (4.0, 6.0)),
        (surges, "FOLLOW_SCORE", (7.0, 11.0)),
        (following, "SEARCH_GROWTH", (2.0,)),
        (sharpening, "NEIGHBOURS", (400, 1_000)),
        (sharpening, "PULL", (0.5, 1.0)),
        (sharpening, "RIDGE", (0.2, 2.0)),
        (sharpening, "ROUNDS", (1, 5)),
        (sharpening, "HOPELESS_SCORE", (2.0, 6.0)),
    ]
    _sweep("Mean delay of a left-out intent", lambda: {"At 5%": left_out(0.05), "At 1%": left_out(0.01)}, changes)


def ranking() -> None:
    nyt, chat = streams.real("nyt_headlines"), streams.real("slack_chat").without_keys()

    def figures() -> dict[str, float]:
        return {
            "Headline incidents": measures.count(measures.untouched(Textdrift, nyt))[0],
            "Known events, median": median(measures.known_events(Textdrift, nyt)),
            "Injected at 1%, mean": _mean_delay(measures.injected(Textdrift, nyt, 20_000, _banking()[::8], 0.01)),
            "Chat pages without its key": measures.count(measures.untouched(Textdrift, chat))[1],
        }

    changes: Changes = [
        (prominence, "ROWS_PER_INCIDENT", (800, 1_200)),
        (life, "MOST_LIFT", (20, 200)),
        (life, "SLOWEST_ROWS", (1_600, 12_800)),
        (life, "FAMILIAR_WEIGHT", (0.25, 1.0)),
        (life, "COHESION_POWER", (0.0,)),
        (life, "APART_POWER", (0.0,)),
        (statistics, "CLUMP", (0.0, 1.0)),
        (surges, "HINT_SCORE", (9.0,)),
        (surges, "RETRY_SCORE", (2.0,)),
    ]
    _sweep("Which surges of a bursty stream are told", figures, changes)


def merging() -> None:
    nyt, chat, banking = streams.real("nyt_headlines"), streams.real("slack_chat"), _banking()

    def figures() -> dict[str, float]:
        ids = measures.ids_per_story(Textdrift, chat, 12_000, banking[::2])
        beside = measures.injected(Textdrift, nyt, 20_000, banking[2::8], 0.01, banking[::4])
        return {f"Split stories of {len(ids)}": sum(one > 1 for one in ids), "Mean delay": _mean_delay(beside)}

    changes: Changes = [
        (subjects, "TIGHT", (0.55, 0.75)),
        (subjects, "SAME_CENTRE", (0.6, 0.8)),
        (subjects, "APART_CENTRE", (0.0,)),
        (subjects, "RELATED_CENTRE", (1.0,)),
        (subjects, "SHARED_ROWS", (0.2, 0.5)),
        (subjects, "CONCURRENT", (1.0,)),
        (subjects, "LATER_SCORE", (2.5, 6.0)),
        (meaning, "SPILL", (0.0,)),
    ]
    _sweep("One story as one incident, and an intent at 1% beside two similar ones", figures, changes)


def chance() -> None:
    """Chance falls by about e for each point of score, so low thresholds tell the rate at high ones."""
    nyt = streams.real("nyt_headlines")
    changes: Changes = [
        (tracker, "CHANCE_SCORE", (13.0,)),
        (meaning, "LOOSENESS_COST", (0.0,)),
        (meaning, "FEW_TEXTS_COST", (0.0,)),
    ]
    title = "Headlines drawn at random"
    _sweep(title, lambda: {"Incidents in 3 million": measures.by_chance(Textdrift, nyt, 3_000_000, seed=1)}, changes)


if __name__ == "__main__":
    run_parts(__doc__, search, ranking, merging, chance)
