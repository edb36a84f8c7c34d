"""When summaries and samples are due."""

from dataclasses import replace

import numpy as np
import pytest

from textdrift import Monitor, Summary
from textdrift._drift.schedule import due_counts

ENDS = range(50, 1_000_050, 50)


@pytest.mark.parametrize(
    ("texts_a_second", "interval"), [(None, 500), (999, 500), (1_000, 1_000), (5_000, 4_000), (1e6, 16_000)]
)
def test_only_a_busy_stream_gets_fewer_summaries_and_samples(texts_a_second, interval):
    summaries, samples = map(sorted, due_counts(ENDS, texts_a_second and texts_a_second * 86_400, None))
    assert summaries[:41] == [250, *range(500, 20_001, 500)]
    assert summaries[-1] - summaries[-2] == max(np.diff(summaries)) == interval
    assert samples[-1] - samples[-2] == 20 * interval


def test_a_given_interval_of_samples_is_kept_at_any_rate():
    assert due_counts(ENDS, 1e11, 10_000)[1] == set(range(10_000, 1_000_001, 10_000))
    assert sorted(due_counts(ENDS, 1e11, 1_111)[1])[:2] == [1_150, 2_250]


def test_the_summaries_of_a_busy_stream_do_not_depend_on_its_batches(shop, corpus):
    pool = shop.observe(corpus.held_out)[1]
    rows = pool[np.random.default_rng(0).integers(len(pool), size=48_000)]
    rows = replace(rows, time=1_700_000_000_000 + np.arange(len(rows)) // 10)

    def counts(batch):
        monitor = Monitor(shop)
        outputs = (one for start in range(0, len(rows), batch) for one in monitor.consume(rows[start : start + batch]))
        return [one.seen for one in outputs if isinstance(one, Summary)]

    whole = counts(len(rows))
    assert whole == counts(3_333)
    assert whole[-6:] == [39_000, 40_000, 42_000, 44_000, 46_000, 48_000]
