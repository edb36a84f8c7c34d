"""When summaries and samples are due."""

from dataclasses import replace

import numpy as np
import pytest

from textdrift import Monitor, SampleSet
from textdrift._drift.schedule import due_counts

ENDS = range(50, 1_000_050, 50)


@pytest.mark.parametrize(
    ("texts_a_second", "interval"), [(None, 10_000), (999, 10_000), (1_000, 20_000), (5_000, 80_000), (1e6, 320_000)]
)
def test_only_a_busy_stream_gets_fewer_samples_and_it_keeps_every_summary(texts_a_second, interval):
    summaries, samples = map(sorted, due_counts(ENDS, texts_a_second and texts_a_second * 86_400, None))
    assert summaries == [250, *range(500, 1_000_001, 500)]
    assert samples[:2] == [10_000, 20_000]
    assert samples[-1] - samples[-2] == max(np.diff(samples)) == interval


def test_a_given_interval_of_samples_is_kept_at_any_rate():
    assert due_counts(ENDS, 1e11, 10_000)[1] == set(range(10_000, 1_000_001, 10_000))
    assert sorted(due_counts(ENDS, 1e11, 1_111)[1])[:2] == [1_150, 2_250]


def test_the_samples_of_a_busy_stream_do_not_depend_on_its_batches(shop, corpus):
    pool = shop.observe(corpus.held_out)[1]
    rows = pool[np.random.default_rng(0).integers(len(pool), size=48_000)]
    rows = replace(rows, time=1_700_000_000_000 + np.arange(len(rows)) // 10)

    def counts(batch):
        monitor = Monitor(shop)
        outputs = (one for start in range(0, len(rows), batch) for one in monitor.consume(rows[start : start + batch]))
        return [one.seen for one in outputs if isinstance(one, SampleSet) and one.seen % 10_000 == 0]

    whole = counts(len(rows))
    assert whole == counts(3_333)
    assert whole == [10_000, 20_000, 40_000]
