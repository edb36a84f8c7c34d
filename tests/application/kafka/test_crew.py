import threading
import time
from concurrent.futures import ThreadPoolExecutor

from stream_monitor.kafka import crew as crews
from stream_monitor.kafka.crew import BUSY, Crew
from stream_monitor.settings import Watch
from stream_monitor.status import Pulse, Status
from tests.support.site import until


def test_many_jobs_take_turns_on_few_threads_that_then_end():
    crew, threads = Crew("test crew", 3), []

    def steps():
        for pause in (0, BUSY, 0.01):
            threads.append(threading.current_thread())
            yield pause

    jobs = [crew.start(steps(), Pulse("job")) for _ in range(20)]
    assert all(job.done.wait(60) for job in jobs)
    assert len(threads) == 60
    assert sum(thread.is_alive() for thread in set(threads)) <= 3
    until(lambda: not any(thread.is_alive() for thread in threads))


def test_stopping_cuts_a_pause_short():
    crew, pulse = Crew("test crew", 1), Pulse("job")
    job = crew.start(iter(lambda: pulse.stop.is_set() or 3_600, True), pulse)
    until(lambda: job.due > pulse.last + 60)
    crew.stop(job)
    assert job.done.wait(60)


def test_only_the_job_that_holds_the_thread_is_stuck():
    status, crew, release = (
        Status("m", Watch(baseline="", topics=["t"], stall_after=1)),
        Crew("test crew", 1),
        threading.Event(),
    )
    for role in ("scorer", "watcher"):
        crew.start(iter(lambda: release.wait(60), True), status.pulse(role))
    assert until(status.unhealthy) == ["m scorer is stuck"]
    release.set()


def test_heavy_work_waits_its_turn_while_other_work_ends(monkeypatch):
    monkeypatch.setattr(crews, "_TURN_SECONDS", 0.5)
    computed = crews._Computing(1)

    def work():
        time.sleep(0.02)
        return threading.current_thread()

    with ThreadPoolExecutor(50) as callers:
        assert len(set(callers.map(computed, [work] * 50))) == 1


def test_heavy_work_does_not_wait_for_work_that_never_ends(monkeypatch):
    monkeypatch.setattr(crews, "_TURN_SECONDS", 0.05)
    computed, began, release = crews._Computing(1), threading.Event(), threading.Event()
    computed._pool.submit(lambda: began.set() or release.wait(60))
    began.wait(60)
    assert computed(threading.current_thread) is threading.current_thread()
    release.set()
