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
