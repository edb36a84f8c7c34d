"""The topics and consumer groups of one monitor."""

_SIX_HOURS = str(6 * 3_600_000)
_COMPACTED = {"cleanup.policy": "compact", "segment.bytes": str(32 << 20)}


class Names:
    def __init__(self, prefix: str, monitor: str) -> None:
        self.monitor = monitor
        self.events = f"{prefix}.events"
        self.samples = f"{prefix}.samples"
        self.metrics = f"{prefix}.metrics"
        self.scores = f"{prefix}.scores"
        self.rejected = f"{prefix}.rejected"
        self.scored = f"{prefix}.scored.{monitor}"
        self.snapshots = f"{prefix}.snapshots.{monitor}"
        self.progress = f"{prefix}.progress.{monitor}"
        self.scorers = f"{prefix}.scorers.{monitor}"
        self.watchers = f"{prefix}.watchers.{monitor}"

    @property
    def internal(self) -> dict[str, dict[str, str]]:
        """Topics of which only partition 0 is used, with the configuration that they are created with."""
        scored = {"cleanup.policy": "delete", "retention.ms": _SIX_HOURS, "segment.bytes": str(256 << 20)}
        return {self.scored: scored, self.snapshots: _COMPACTED, self.progress: _COMPACTED}

    @property
    def topics(self) -> list[str]:
        return [self.events, self.samples, self.metrics, self.scores, self.rejected, *self.internal]
