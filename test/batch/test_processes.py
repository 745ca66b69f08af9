"""Batches and threads under fork and signals. Each runs in a process of its own."""

import subprocess
import sys

import pytest

START = """
import os, signal, sys, time
import numpy as np
import supple
from supple.batch import Batch
from supple.rollout import rollout

model = supple.MjModel.from_xml_string('''<mujoco><worldbody><geom type="plane" size="0 0 1"/>
  <replicate count="3" offset="1 0 0"><body pos="0 0 .1"><freejoint/><geom size=".1"/></body>
  </replicate></worldbody></mujoco>''')
data = supple.MjData(model)
"""


def run(program):
    result = subprocess.run(
        [sys.executable, "-c", START + program], capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


@pytest.mark.parametrize("steps", [0, 3])
def test_a_forked_child_can_step_and_exit(steps):
    program = f"""
batch = Batch(model, 64, nthread=2)
supple.mju_threadpool(data, 1)
batch.step()
time.sleep(0.1)  # the threads go to sleep
if child := os.fork():
    assert os.waitpid(child, 0)[1] == 0
else:
    signal.alarm(60)  # so that a child that hangs is not left behind
for _ in range({steps}):
    batch.step()
    supple.mj_step(model, data)
print(batch.qpos.sum(), data.qpos.sum(), flush=True)
"""
    printed = run(program)
    assert len(printed) == 4 and printed[:2] == printed[2:]


@pytest.mark.parametrize(
    "call",
    [
        "batch.step(nstep=10**9)",
        "batch.rollout(10**9, record=[])",
        "Batch(model, 3, 2, persistent=True).step(nstep=10**9)",
        "rollout(model, data, np.r_[0, data.qpos, data.qvel], nstep=10**9, skip_checks=True)",
        "supple.mj_step(model, data, 10**9)",
    ],
)
def test_ctrl_c_ends_a_long_call(call):
    program = f"""
batch = Batch(model, 64, nthread=2)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    {call}
except KeyboardInterrupt:
    batch.reset()
    batch.step(nstep=2)
    print(*set(batch.time))
"""
    assert run(program) == ["0.004"]


def test_a_handler_that_raises_nothing_lets_the_call_finish():
    program = """
batch, seen = Batch(model, 16, nthread=2), []
signal.signal(signal.SIGALRM, lambda *_: seen.append(1))
signal.setitimer(signal.ITIMER_REAL, 0.01)
batch.step(nstep=30000)
signal.setitimer(signal.ITIMER_REAL, 0)
print(*set(batch.time.round(6)))
"""
    assert run(program) == ["60.0"]
