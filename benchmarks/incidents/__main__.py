"""Print the tables of docs/incidents.md. Tuning injects and leaves out other intents than these do."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from math import inf
from statistics import median
from typing import NamedTuple

import numpy as np

from textdrift import Observations

from ..parts import run_parts
from ..table import table
from . import measures, streams
from .bertopic import bertopic
from .watchers import SigniTrend, Textdrift, Watcher

WATCHERS = Textdrift, SigniTrend
SHARES = 0.05, 0.01, 0.003
HOSTS = ("nyt_headlines", 20_000), ("nyt_headlines", 80_000), ("slack_chat", 12_000), ("threads_reviews", 14_000)


def _delays(delays: list[float]) -> str:
    middle, named = median(delays), sum(delay < inf for delay in delays)
    return f"{f'{middle:g}' if middle < inf else 'missed'} ({named} of {len(delays)})"


def _compare(title: str, rows: dict[str, Callable[[type[Watcher]], object]]) -> None:
    table(title, ["", "textdrift", "SigniTrend"], ([name, *map(measure, WATCHERS)] for name, measure in rows.items()))


def untouched() -> None:
    nyt, airline = streams.real("nyt_headlines"), streams.real("airline_tweets")

    def known(kind: type[Watcher]) -> str:
        return _delays(measures.known_events(kind, nyt) + measures.known_events(kind, airline))

    def counted(stream: streams.Stream) -> Callable[[type[Watcher]], str]:
        def measure(kind: type[Watcher]) -> str:
            incidents, pages = measures.count(measures.untouched(kind, stream))
            return f"{incidents} ({incidents / (len(stream.rows) - stream.reference) * 1e4:.1f}); {pages}"

        return measure

    _compare("Known events: matching texts until named, median", {"12 events": known})
    rows = {name: counted(streams.real(name)) for name in streams.REFERENCE_TEXTS}
    rows["slack_chat without its key"] = counted(streams.real("slack_chat").without_keys())
    _compare("Untouched streams: incidents (per 10,000 texts); pages", rows)


def stories() -> None:
    """50 incidents at random, to be read."""
    first = {alarm.incident: alarm for alarm in reversed(measures.untouched(Textdrift, streams.real("nyt_headlines")))}
    alarms = sorted(first.values(), key=lambda alarm: alarm.seen)
    for place in np.sort(np.random.default_rng(0).choice(len(alarms), 50, replace=False)):
        print(alarms[place].summary, *alarms[place].examples[::2], sep="\n    ")


class Case(NamedTuple):
    """Intents that are put into a stream from the row `start` on, one at a time, perhaps beside two `others`."""

    stream: streams.Stream
    start: int
    intents: list[list[str]]
    others: list[list[str]] | None = None

    def delays(self, kind: type[Watcher], share: float) -> list[float]:
        return measures.injected(kind, self.stream, self.start, self.intents, share, self.others)


def _at_each_share(title: str, groups: dict[str, list[Case]], shares: tuple[float, ...]) -> None:
    rows = []
    for (name, cases), kind in product(groups.items(), WATCHERS):
        delays = ([delay for case in cases for delay in case.delays(kind, share)] for share in shares)
        rows.append([name, kind.__name__, *map(_delays, delays)])
    table(f"{title}: its texts until it is named, median", ["", "", *(f"{share:.1%}" for share in shares)], rows)


def injected() -> None:
    banking = list(streams.intents("banking77").values())
    cases = {
        f"{name} from {start:,}": [Case(streams.real(name), start, banking[1 + 2 * place :: 8])]
        for place, (name, start) in enumerate(HOSTS)
    }
    _at_each_share("A banking intent in a real stream", cases, SHARES)
    ids = measures.ids_per_story(Textdrift, streams.real("slack_chat"), 12_000, banking[1::4])
    print(f"\nOf {len(ids)} intents at 5% of 4,000 chat messages, {ids.count(1)} are exactly one incident.")


def _own_kind(with_others: bool) -> dict[str, list[Case]]:
    groups: dict[str, list[Case]] = {}
    for data, start, splits in ("banking77", 8_000, (2, 5, 6)), ("clinc150", 14_000, (5,)):
        others = list(streams.intents("clinc150" if data == "banking77" else "banking77").values())
        own = (streams.own_kind(data, split) for split in splits)
        groups[f"{data} from {start:,}"] = [Case(one, start, out, others if with_others else None) for one, out in own]
    return groups


def left_out() -> None:
    _at_each_share("A left-out intent among its own kind", _own_kind(False), SHARES[:2])


def overlapping() -> None:
    banking, clinc = (list(streams.intents(data).values()) for data in ("banking77", "clinc150"))
    nyt = streams.real("nyt_headlines")
    cases = {
        "nyt_headlines, beside CLINC intents": [Case(nyt, 20_000, banking[1::8], clinc)],
        "nyt_headlines, beside banking intents": [Case(nyt, 20_000, banking[1::8], banking[::2])],
    }
    _at_each_share("With two other incidents open", cases, SHARES)
    _at_each_share("Left out, with two other incidents open", _own_kind(True), SHARES[:2])


def chance() -> None:
    names = "nyt_headlines", "threads_reviews"
    rows = {name: lambda kind, name=name: measures.by_chance(kind, streams.real(name), 1_000_000) for name in names}
    _compare("Incidents in a million texts drawn at random", rows)


def month() -> None:
    title = "The simulated month: whether the incident pages, its texts until named, other pages, other notices"
    _compare(title, {"As it is": lambda kind: measures.month(kind, 1)})


def busy_month() -> None:
    print("\nAt 100 times the volume:", measures.month(Textdrift, 100))


def speed() -> None:
    nyt = streams.real("nyt_headlines")
    calm = replace(nyt, rows=Observations.concatenate(list(measures.drawn_at_random(nyt, 200_000))), reference=30_000)
    rows = (
        [name, *(f"{measures.microseconds(Textdrift, one):.1f}" for one in (stream, stream.at_rate(5_000)))]
        for name, stream in {"Headlines drawn at random": calm, "Headlines in order": nyt}.items()
    )
    table("The tracker's CPU time for a text, in µs", ["", "As they are", "At 5,000 texts a second"], rows)


if __name__ == "__main__":
    run_parts(__doc__, untouched, stories, injected, left_out, overlapping, chance, month, busy_month, speed, bertopic)
