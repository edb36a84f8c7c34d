"""An imaginary shop's support desk: the model-written corpus, arriving with a daily rhythm."""

import random
from collections.abc import Iterator
from importlib import resources
from typing import NamedTuple

import msgspec

DAY = 86_400
TEXTS_A_DAY = 900
REFERENCE_TEXTS = TEXTS_A_DAY

_HOURLY_VOLUME = (2, 1, 1, 1, 1, 2, 3, 5, 8, 10, 10, 9, 9, 9, 10, 10, 9, 8, 7, 7, 6, 5, 4, 3)
_NIGHT_HOURS = (22, 23, 0, 1, 2, 3, 4, 5, 6)
_NIGHT_INTENTS = ("account_login", "discount_code", "size_advice")
_NIGHT_WEIGHT = 3


class Message(msgspec.Struct, frozen=True):
    text: str
    label: str


class Arrival(NamedTuple):
    time: float
    message: Message


class Surge(NamedTuple):
    """A new topic that takes a share of the traffic between two of a day's messages."""

    label: str
    first: int
    last: int
    share: float


INCIDENTS = (Surge("battery_recall", 50, 800, 0.2), Surge("data_breach", 400, TEXTS_A_DAY, 0.2))


def _corpus(name: str) -> list[Message]:
    lines = (resources.files(__package__) / "corpus" / f"{name}.jsonl").read_bytes()
    return msgspec.json.Decoder(Message).decode_lines(lines)


class HelpDesk:
    """Each method gives the day from `start`, the desk's midnight. No message of the reference comes again."""

    def __init__(self) -> None:
        normal = _corpus("normal")
        self._rng, self._new = random.Random(0), _corpus("drift")
        self._reference, self._usual = normal[:REFERENCE_TEXTS], self._endless(normal[REFERENCE_TEXTS:])

    def reference(self, start: float) -> list[Arrival]:
        return self._timed(self._reference, start)

    def day(self, start: float, surges: tuple[Surge, ...] = ()) -> list[Arrival]:
        arrivals = self._timed([next(self._usual) for _ in range(TEXTS_A_DAY)], start)
        for surge in surges:
            about = self._endless([message for message in self._new if message.label == surge.label])
            stretch = range(surge.first, surge.last)
            for row in self._rng.sample(stretch, round(surge.share * len(stretch))):
                arrivals[row] = Arrival(arrivals[row].time, next(about))
        return arrivals

    def _timed(self, messages: list[Message], start: float) -> list[Arrival]:
        """The night is quieter, and some intents are commoner then."""
        rng, arrivals = self._rng, []
        at_night = [volume * _NIGHT_WEIGHT ** (hour in _NIGHT_HOURS) for hour, volume in enumerate(_HOURLY_VOLUME)]
        for message in messages:
            volumes = at_night if message.label in _NIGHT_INTENTS else _HOURLY_VOLUME
            (hour,) = rng.choices(range(24), volumes)
            arrivals.append(Arrival(start + (hour + rng.random()) * 3_600, message))
        return sorted(arrivals, key=lambda arrival: arrival.time)

    def _endless(self, messages: list[Message]) -> Iterator[Message]:
        while True:
            yield from self._rng.sample(messages, len(messages))
