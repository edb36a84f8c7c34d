"""Put a shape incident into words."""

from collections import Counter

import numpy as np

from .._describe.privacy import SharedWords, publish_samples
from .._describe.segment_shares import MOST_NAMED, SegmentShare, count_segments, standing_out
from .._describe.vocabulary import Vocabulary
from .._incidents.events import ENDINGS, CurvePoint, IncidentEvent, IncidentEventType, Reason
from .._incidents.segments import id_of
from .._observations import Observations
from .._outputs import SUMMARY_CHARACTERS, IncidentLevel, Sample, _percent
from .._storage.shape import Norms, RecentShapes, ShapeIncident, ShapeState
from .._text.masking import Masking
from .._text.times import as_datetime
from . import languages, life, traits
from .diagnosis import Scene
from .life import latest_time
from .recent import Rows
from .signals import BY_NAME, CUT, LONG, SHORT, STEP, UPPER_HALF, UPPER_QUARTER, Signal

_EXAMPLES = 10
_CURVE_POINTS = 20
_FIELD_CHARACTERS = 30


def detail_of(signal: Signal, witnesses: Observations, norms: Norms) -> str:
    """The language or the length that goes into a signal's predicate."""
    if signal.measure != "language":
        lengths = {CUT: norms.cut, SHORT: norms.short, LONG: norms.long}
        lengths |= {UPPER_HALF: norms.median, UPPER_QUARTER: norms.upper_quartile}
        return f"{lengths.get(signal.flag, 0):,}"
    if signal.falls:
        return languages.NAMES[norms.language]
    texts = np.bincount(traits.language_of(witnesses.shape), minlength=1)
    commonest = languages.NAMES[texts.argmax()]
    return commonest if 3 * texts.max() >= 2 * texts.sum() else f"{commonest} and other languages"


def examples_of(
    incident: ShapeIncident, witnesses: Observations, masking: Masking, vocabulary: Vocabulary
) -> tuple[Sample, ...]:
    """The latest of its texts. That of an empty one is ""."""
    witnesses = witnesses.masked(masking)
    shown = witnesses[-_EXAMPLES:]
    importance = round(max(life.share(incident) - incident.usual_share, 0) * incident.of_traffic / len(shown), 6)
    places = zip(shown.source.tolist(), shown.position.tolist(), shown.text, strict=True)
    examples = [
        Sample(rank, source, position, text or "", importance, max(incident.texts // len(shown), 1))
        for rank, (source, position, text) in enumerate(places, 1)
    ]
    return publish_samples(examples, masking, SharedWords(witnesses), vocabulary.shared)


def segments_of(incident: ShapeIncident, scene: Scene, age: int) -> tuple[SegmentShare, ...]:
    """Those of its scope, and then those that stand out among its recent texts."""
    held, keys = scene.texts(BY_NAME[incident.signal], scene.counted(incident))[0], scene.rows.segment
    own, traffic = keys[-age:][held[-age:]].tolist(), keys.tolist()
    scope, usual = [], count_segments(traffic) if incident.scope.segments else Counter()
    for (field, value), texts in count_segments(own).most_common():
        if id_of(field, value) in incident.scope.segments:
            scope.append(
                SegmentShare(field, value, round(texts / len(own), 4), round(usual[field, value] / len(keys), 4))
            )
    named = {(one.field, one.value) for one in scope}
    return (*scope, *(one for one in standing_out(own, traffic) if (one.field, one.value) not in named))[:MOST_NAMED]


def _whose(incident: ShapeIncident) -> str:
    scope = incident.scope
    if not scope.segments:
        return "texts"
    named = [one for one in incident.segments if id_of(one.field, one.value) in scope.segments]
    if len(scope.segments) > 1 or not named:
        return "the texts of some segments"
    return f'the texts of {"the new " * scope.is_new}{named[0].field[:_FIELD_CHARACTERS]} "{named[0].value}"'


def _summary(incident: ShapeIncident, predicate: str, reason: Reason | None) -> str:
    """With as many segments as fit."""
    usual = "under 0.1%" if incident.usual_share < 0.001 else _percent(incident.usual_share)
    whose, segments = _whose(incident), incident.segments
    line = f"{_percent(life.share(incident))} of {whose} {predicate} (usually {usual}), {incident.texts:,} so far."
    if reason is not None:
        line = f"{incident.texts:,} {'of ' * bool(incident.scope.segments)}{whose} {predicate}. That {ENDINGS[reason]}."
    if len(incident.scope.segments) == 1:
        segments = tuple(one for one in segments if id_of(one.field, one.value) not in incident.scope.segments)
    lines = (f"{line} From {', '.join(map(str, segments[:some]))}." for some in range(len(segments), 0, -1))
    return next((longer for longer in lines if len(longer) <= SUMMARY_CHARACTERS), line[:SUMMARY_CHARACTERS])


def level_of(incident: ShapeIncident) -> IncidentLevel:
    """In shares of all traffic."""
    share, usual_share = (round(one * incident.of_traffic, 6) for one in (life.share(incident), incident.usual_share))
    return IncidentLevel(incident.id, incident.severity, incident.texts, share, usual_share)


def event(
    type_: IncidentEventType,
    incident: ShapeIncident,
    state: ShapeState,
    recent: Rows | RecentShapes,
    baseline: str,
    reason: Reason | None = None,
) -> IncidentEvent:
    signal, level = BY_NAME[incident.signal], level_of(incident)
    predicate = signal.predicate.format(incident.detail)
    return IncidentEvent(
        type=type_,
        baseline=baseline,
        seen=state.seen,
        incident=incident.id,
        kind="shape",
        severity=incident.severity,
        summary=_summary(incident, predicate, reason),
        name=f"texts {predicate}",
        words=(),
        examples=incident.examples,
        texts=incident.texts,
        share=level.share,
        usual_share=level.usual_share,
        onset=incident.onset_seen,
        onset_time=as_datetime(incident.onset_time),
        time=as_datetime(latest_time(recent.time)),
        measure=signal.measure,
        reason=reason,
        segments=incident.segments,
        curve=_curve(incident, state, recent) if type_ == "textdrift.incident.started" else (),
    )


def _curve(incident: ShapeIncident, state: ShapeState, recent: Rows | RecentShapes) -> tuple[CurvePoint, ...]:
    """From the onset until now, in stretches of equal length."""
    counts, usual_share, points = incident.counts, level_of(incident).usual_share, []
    steps = max(-(-len(counts) // _CURVE_POINTS), 2)
    for end in range(len(counts), 0, -steps):
        texts, rows = np.sum(counts[max(end - steps, 0) : end], axis=0).tolist()
        row = len(recent.shape) - (len(counts) - end) * STEP
        seen = state.seen - int(np.count_nonzero(recent.shape[row:] & traits.EMPTY == 0))
        time = as_datetime(latest_time(recent.time[:row]))
        points.append(CurvePoint(seen, time, round(texts / max(rows, 1) * incident.of_traffic, 6), usual_share))
    return tuple(reversed(points))


def closing_events(state: ShapeState, baseline: str) -> list[IncidentEvent]:
    return [event("textdrift.incident.ended", one, state, state.recent, baseline, "closed") for one in state.incidents]
