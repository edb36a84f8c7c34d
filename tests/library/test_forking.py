"""Each case runs in a program of its own, since pytest's has threads."""

import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")

START = """
import os, signal, sys, threading, time
from textdrift import TextdriftError
from textdrift._parallel import in_processes
os.sched_getaffinity = lambda _: range(4)
"""
WHERE = """
jobs, pids = zip(*in_processes(lambda job: (job, os.getpid()), range(30)))
print(jobs == tuple(range(30)), pids.count(os.getpid()))
"""


def output_of(program):
    ran = subprocess.run([sys.executable, "-c", START + program], capture_output=True, text=True, timeout=120)
    assert ran.stderr == ""
    return ran.stdout.strip()


def test_all_jobs_but_the_first_are_done_elsewhere_and_come_in_order():
    assert output_of(WHERE) == "True 1"


@pytest.mark.parametrize(
    "before", ["threading.Thread(target=time.sleep, args=[99], daemon=True).start()", "import onnxruntime"]
)
def test_a_program_with_threads_is_not_copied(before):
    assert output_of(before + WHERE) == "True 30"


def test_a_killed_worker_is_an_error_that_names_a_cause():
    program = """
try:
    list(in_processes(lambda job: job == 5 and os.kill(os.getpid(), signal.SIGKILL), range(30)))
except TextdriftError as error:
    print(error)
"""
    assert "was killed" in output_of(program)


def test_so_is_one_that_is_killed_in_the_middle_of_its_result():
    program = """
def work(job):
    if job == 5:
        def send(self, data):
            os.write(self.fileno(), data[: len(data) // 2])
            os.kill(os.getpid(), signal.SIGKILL)
        Connection._send = send
    return bytes(1_000)

from multiprocessing.connection import Connection
try:
    list(in_processes(work, range(30)))
except TextdriftError as error:
    print(error)
"""
    assert "was killed" in output_of(program)


def test_an_error_in_a_worker_comes_after_the_results_before_it():
    program = """
try:
    for result in in_processes(lambda job: 6 // (3 - job), range(30)):
        print(result, end=" ")
except ZeroDivisionError as error:
    print("<lambda>" in error.__notes__[0])
"""
    assert output_of(program) == "2 3 6 True"


@pytest.mark.parametrize("allowed", [0, 2])
def test_threads_serve_at_a_limit_on_processes(allowed):
    limit = f"""
fork, left = os.fork, [{allowed}]
def limited():
    if not left[0]:
        raise BlockingIOError(11, "Resource temporarily unavailable")
    left[0] -= 1
    return fork()
os.fork = limited
"""
    assert output_of(limit + WHERE) == "True 30"


def test_a_second_ctrl_c_does_not_wait_for_the_workers():
    program = """
def press_twice():
    for _ in range(2):
        time.sleep(0.3)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    for _ in in_processes(time.sleep, [0, 999, 999]):
        threading.Thread(target=press_twice).start()
except KeyboardInterrupt:
    print("ended")
"""
    assert output_of(program) == "ended"


def test_workers_end_when_their_parent_is_killed():
    program = """
for job in in_processes(int, range(30)):
    print(flush=True)
    time.sleep(99)
"""
    with subprocess.Popen([sys.executable, "-c", START + program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        parent.kill()
        assert len(workers) == 4
        assert parent.communicate(timeout=60)[0] == b""  # the output ends only once no worker holds it open
