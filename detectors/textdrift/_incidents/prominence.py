"""How strong a surge must be to stand out among the stream's own surges."""

from itertools import takewhile

from .._storage.incidents import Incident, Kind, Strength

ROWS_PER_INCIDENT = 1_000
"""One incident in 1,000 texts is as many as anyone reads; see benchmarks/tuning/incidents.py."""
_MEMORY_ROWS = 50 * ROWS_PER_INCIDENT  # so the bar is the 50th strongest, which one story hardly moves
_SLACK = 3
"""So that a few incidents at once never keep each other out."""


class Prominence:
    """In a calm stream every sure surge is news. Where surges are an everyday thing, only the strongest are."""

    def __init__(self, strengths: dict[int, Strength]) -> None:
        self.strengths = dict(strengths)
        self._ranked: dict[Kind, list[float]] = {}
        """Those of each kind in falling order, until one changes."""

    def note(self, incident: Incident, row: int) -> None:
        noted = self.strengths.get(incident.number)
        if noted is None or incident.strength > noted.highest:
            first = noted or Strength(incident.kind, row, 0.0)
            self.strengths[incident.number] = Strength(first.kind, first.row, incident.strength)
            self._ranked.clear()
            self._forget(row)

    def strike(self, incident: Incident) -> None:
        """Forget a surge that has turned out to be none."""
        self.strengths.pop(incident.number, None)
        self._ranked.clear()

    def _forget(self, row: int) -> None:
        """They are in the order in which they came."""
        old = takewhile(lambda number: row - self.strengths[number].row >= _MEMORY_ROWS, self.strengths)
        for number in list(old):
            del self.strengths[number]
            self._ranked.clear()

    def bar(self, kind: Kind, row: int) -> float:
        """The strength that one surge of a kind in `ROWS_PER_INCIDENT` rows has lately exceeded."""
        self._forget(row)
        allowed = min(row, _MEMORY_ROWS) // ROWS_PER_INCIDENT + _SLACK
        if kind not in self._ranked:
            self._ranked[kind] = sorted(
                (one.highest for one in self.strengths.values() if one.kind == kind), reverse=True
            )
        strongest = self._ranked[kind]
        return strongest[allowed] if len(strongest) > allowed else 0.0
