"""The topics and consumer groups of one monitor."""

_MOST_WITH_OWN_GROUPS = 4


def have_own_groups(monitors: int) -> bool:
    """A few monitors in a process each join their own groups, so other processes may run any of them."""
    return monitors <= _MOST_WITH_OWN_GROUPS


class Names:
    def __init__(self, prefix: str, monitor: str) -> None:
        self.monitor = monitor
        self.events = f"{prefix}.events"
        self.samples = f"{prefix}.samples"
        self.metrics = f"{prefix}.metrics"
        self.scores = f"{prefix}.scores"
        self.rejected = f"{prefix}.rejected"
        self.status = f"{prefix}.status"
        self.scored = f"{prefix}.scored.{monitor}"
        self.snapshots = f"{prefix}.snapshots.{monitor}"
        self.progress = f"{prefix}.progress.{monitor}"
        self.scorers = f"{prefix}.scorers.{monitor}"
        self.watchers = f"{prefix}.watchers.{monitor}"

    @property
    def internal(self) -> list[str]:
        """Topics of which only partition 0 is used."""
        return [self.scored, self.snapshots, self.progress]

    @property
    def topics(self) -> list[str]:
        return [self.events, self.samples, self.metrics, self.scores, self.rejected, self.status, *self.internal]
