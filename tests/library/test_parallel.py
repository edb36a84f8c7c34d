import threading

import pytest

from textdrift import _parallel
from textdrift._parallel import in_order, shares


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(_parallel.os, "sched_getaffinity", lambda _: range(4), raising=False)


def test_results_before_a_failure_of_the_source_are_not_lost():
    def jobs():
        yield from range(20)
        raise OSError("cut off")

    results = []
    with pytest.raises(OSError, match="cut off"):
        results.extend(in_order(str, jobs()))
    assert results == list(map(str, range(20)))


def test_a_worker_starts_no_workers_of_its_own():
    def work(_):
        return set(in_order(lambda _: threading.get_ident(), range(8), 8)) == {threading.get_ident()}

    assert all(in_order(work, range(8), 8))


@pytest.mark.parametrize(("count", "jobs"), [(0, 1), (19, 1), (25, 2), (100, 4), (1_001, 11)])
def test_shares_cover_every_item_once(count, jobs):
    cut = shares(count, 10, 100)
    assert len(cut) == jobs
    assert [item for share in cut for item in range(count)[share]] == list(range(count))
