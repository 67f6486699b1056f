"""What Linux is asked for when the device opens. It cannot be undone, so each has a process."""

import json
import os
import subprocess
import sys

import pytest

from tests.parts import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these policies")

SCRIPT = """
import json, os, sys, threading
from pathlib import Path
from lifemusic.audio.device import Device
from lifemusic.runtime import priority
from lifemusic.runtime.scheduler import Scheduler

def started(low_priority):
    pools.append(pool := Scheduler().executor("worker", low_priority))
    return pool.submit(threading.get_native_id).result()

def scheduling(thread):
    lines = Path(f"/proc/self/task/{thread}/sched").read_text().splitlines()
    slices = [int(line.split()[-1]) for line in lines if line.startswith("se.slice")]
    return os.sched_getscheduler(thread) & ~os.SCHED_RESET_ON_FORK, sum(slices)

pools, others = [], priority.native_threads()
threads = {"before": started(True), "main": os.getpid()}
device = Device(sys.argv[1])
device.grow()
threads |= {"audio": max(priority.native_threads() - others)}
threads |= {"during": started(True), "normal": started(False)}
found = {name: scheduling(thread) for name, thread in threads.items()}
device.close()
print(json.dumps(found | {"after": scheduling(started(True))}))
"""


def scheduling(backend):
    """Return the names of the SCHED_IDLE threads, and each thread's time slice."""
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, backend], cwd=ROOT)
    found = json.loads(output)
    idle = {name for name, (policy, _) in found.items() if policy == os.SCHED_IDLE}
    return idle, {name: slice_ns for name, (_, slice_ns) in found.items()}


def has_slices():
    return tuple(map(int, os.uname().release.split("-")[0].split(".")[:2])) >= (6, 12)


@pytest.mark.system
def test_busy_threads_yield_to_a_jack_server_that_is_not_real_time(jack):
    idle, slices = scheduling("jack")
    assert idle == {"before", "during"}
    if has_slices():
        assert slices["audio"] < slices["normal"] < slices["main"]


@pytest.mark.slow
def test_no_thread_is_made_idle_for_a_device_whose_buffer_can_grow():
    idle, slices = scheduling("null")
    assert not idle
    if has_slices():
        assert slices["audio"] < slices["normal"] == slices["main"]
