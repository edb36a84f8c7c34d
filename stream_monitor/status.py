"""What one monitor is doing in this process. Its threads write here; /metrics and the probes read."""

import logging
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

from textdrift import Summary, View

from .recent import RecentShare
from .settings import Watch

log = logging.getLogger("textdrift")

LOSS_SHOWN_SECONDS = 3_600


class Stopped(Exception):
    """The process is ending, and a wait was given up."""


class Pulse:
    """One job's sign of life, its stop signal, and what it is waiting for."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.stop = threading.Event()
        self.started = False
        self.last = time.monotonic()
        self.is_queued = False
        """Whether it waits for a thread, which is no fault of its own."""
        self.waiting: dict[str, str] = {}

    def beat(self) -> None:
        self.last = time.monotonic()

    def wait_for(self, what: str, why: str) -> None:
        """Note an outage elsewhere. Waiting is not a stall: restarting this process would not help."""
        self.beat()
        if what not in self.waiting:
            log.warning("%s: waiting for %s: %s", self.name, what, why)
        self.waiting = {**self.waiting, what: why}

    def got(self, what: str) -> None:
        if what in self.waiting:
            log.info("%s: %s is back", self.name, what)
            self.waiting = {name: why for name, why in self.waiting.items() if name != what}


@dataclass
class Tally:
    """Counts of what became of records."""

    scored: int = 0
    cut: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    flagged: Counter[str] = field(default_factory=Counter)
    segment_scored: Counter[tuple[str, str]] = field(default_factory=Counter)
    segment_flagged: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Both by field and value."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: count + getattr(other, name) for name, count in vars(self).items()})


@dataclass(frozen=True)
class Verdict:
    """What the watcher has concluded. Only the process that is the watcher has one."""

    view: View | None
    """None until the watcher holds the monitor's baseline."""
    current: bool
    """False during a replay, when the view may show what has since ended."""
    made: float
    """When the watcher was last sure to be the watcher, by `time.monotonic`."""
    paged: list[str]
    """The latest incidents that have reached `page`, open or not."""
    buffered: int
    texts_per_second: float | None
    advanced: float
    """When the watcher last counted a text, by `time.monotonic`."""
    unblocked: float
    """When it last counted a text, or heard from the scorers with nothing held back."""

    @property
    def seen(self) -> int:
        return self.view.seen if self.view else 0

    @property
    def summary(self) -> Summary | None:
        return self.view.summary if self.view else None


class Status:
    def __init__(self, name: str, watch: Watch) -> None:
        self.name = name
        self.watch = watch
        self.pulses: list[Pulse] = []
        self.baseline = ""
        self.detectors: tuple[str, ...] = ()
        self.has_topic = False
        """Whether the status topic exists."""
        self.alertmanagers: dict[str, bool] = {}
        """Whether each answered the last request."""
        self.failed = False
        self.baseline_mismatch = False
        self.disagreeing_since: float | None = None
        """Since when, by `time.monotonic`, the watcher has had other settings than this process."""
        self.unreceived_since: float | None = None
        """Since when the watcher has been late to confirm what this process scored."""
        self.dropping_since: float | None = None
        """Since when this process, as the watcher, has been getting batches that it cannot count."""
        self.tally = Tally()
        self.lag: int | None = None
        self.kept_up = time.monotonic()
        """When the scorer last advanced, or had nothing to read."""
        self.last_message: float | None = None
        self.verdict: Verdict | None = None
        self.lost = 0
        self.lost_at = float("-inf")
        self._rejected = RecentShare()

    def pulse(self, role: str) -> Pulse:
        self.pulses.append(pulse := Pulse(f"{self.name} {role}"))
        return pulse

    def forget_threads(self) -> None:
        """Drop what threads that have ended last reported."""
        self.pulses, self.verdict, self.lag = [], None, None
        self.baseline_mismatch = False
        self.disagreeing_since = self.unreceived_since = self.dropping_since = None

    def count(self, tally: Tally) -> None:
        self.tally += tally
        if total := tally.scored + tally.rejected.total():
            self._rejected.add(tally.rejected.total(), total)
            self.last_message = time.time()

    def unhealthy(self) -> list[str]:
        """Reasons to restart the process."""
        now = time.monotonic()
        running = [pulse for pulse in self.pulses if not pulse.is_queued]
        return [f"{pulse.name} is stuck" for pulse in running if now - pulse.last > self.watch.stall_after]

    def unready(self) -> list[str]:
        """Reasons why the monitor is not at work."""
        if self.failed:
            return [f"{self.name} has failed; the log says why"]
        starting = [f"{pulse.name} is starting" for pulse in self.pulses if not pulse.started]
        waiting = [f"{pulse.name} is waiting for {what}" for pulse in self.pulses for what in pulse.waiting]
        problems = self.unhealthy() + starting + waiting + self._uncounted()
        if self._has_lasted(self.disagreeing_since):  # not at once, or a rolling deploy could never change a setting
            problems.append(f"{self.name} has other settings than its watcher; the log says which")
        return problems if self.pulses else [f"{self.name} is starting"]

    def _uncounted(self) -> list[str]:
        """Reasons to believe that texts are scored and not counted."""
        verdict = self.verdict
        holding_since = verdict.unblocked if verdict and verdict.buffered else None
        causes = {
            "the watcher does not confirm this process's batches": self.unreceived_since,
            "batches come with another baseline, other settings or from another cluster": self.dropping_since,
            "a partition that no scorer reports on holds up the others": holding_since,
        }
        lasting = [cause for cause, since in causes.items() if self._has_lasted(since)]
        return [f"{self.name} does not count what is scored: {cause}" for cause in lasting]

    def _has_lasted(self, since: float | None) -> bool:
        return since is not None and time.monotonic() - since > self.watch.stall_after

    def states(self) -> dict[str, bool]:
        now, verdict = time.monotonic(), self.verdict
        moved = [self.kept_up] * bool(self.lag) + ([verdict.unblocked] if verdict else [])
        return {
            "too_little_data": verdict is not None and verdict.summary is None,
            "idle": verdict is not None and now - verdict.advanced > self.watch.idle_after,
            "stalled": bool(self.unhealthy()) or now - min(moved, default=now) > self.watch.stall_after,
            "mostly_rejected": self._rejected.share > 0.5,
            "lost_offsets": now - self.lost_at < LOSS_SHOWN_SECONDS,
            "waiting": any(pulse.waiting for pulse in self.pulses),
            "uncounted": bool(self._uncounted()),
            "failed": self.failed,
            "baseline_mismatch": self.baseline_mismatch,
            "settings_mismatch": self.disagreeing_since is not None,
        }
