import threading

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
