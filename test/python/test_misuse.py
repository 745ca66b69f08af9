"""A mistake in a Python program raises, and never crashes."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import supple
from misuse import STACK
from models import EVERYTHING


@pytest.mark.parametrize(("kind", "calls"), [("functions", 6000), ("specs", 1000)])
def test_careless_calls_do_not_crash(kind, calls):
    command = [sys.executable, Path(__file__).with_name("misuse.py"), kind, "0", str(calls)]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    lines = run.stdout.splitlines()
    assert (run.returncode, len(lines)) == (0, calls), (lines[-1:], run.stderr)


def test_a_deleted_element_keeps_only_its_name():
    spec = supple.MjSpec.from_string(EVERYTHING)
    model, body, geom = spec.compile(), spec.body("ball"), spec.geom("ball")
    spec.delete(body)
    assert (geom.name, geom.id) == ("ball", -1)
    uses = [
        lambda: geom.size,
        lambda: setattr(geom, "name", "other"),
        lambda: body.add_site(),
        lambda: body.geoms,
        lambda: spec.delete(geom),
        lambda: spec.worldbody.add_frame().attach_body(body, "again/"),
    ]
    for use in uses:
        with pytest.raises(ValueError, match=r"'ball'> has been deleted"):
            use()
    with pytest.raises(ValueError, match="not in this model"):
        model.bind(geom)


@pytest.mark.parametrize("threads", [0, 2])
@pytest.mark.parametrize("hook", ["control", "passive", "contactfilter", "time"])
def test_data_recovers_from_an_exception_in_a_hook(hook, threads):
    model = supple.MjModel.from_xml_string(STACK)
    data, untouched = supple.MjData(model), supple.MjData(model)
    supple.mju_threadpool(data, threads)
    getattr(supple, f"set_mjcb_{hook}")(lambda *_: 1 / 0)
    try:
        for call in supple.mj_forward, supple.mj_step:
            with pytest.raises(ZeroDivisionError):
                call(model, data)
    finally:
        supple.mj_resetCallbacks()
    supple.mj_step(model, data, 3), supple.mj_step(model, untouched, 3)
    assert data.qpos.tolist() == untouched.qpos.tolist()


def test_arrays_of_the_wrong_kind_are_refused():
    model = supple.MjModel.from_xml_string(STACK)
    data, frozen = supple.MjData(model), np.zeros(3)
    frozen.flags.writeable = False
    for result in np.zeros(3, np.float32), np.zeros(6)[::2], frozen, [0, 0, 0], None, np.zeros(4):
        with pytest.raises(TypeError, match="res"):
            supple.mju_cross(result, [1, 0, 0], [0, 1, 0])
    with pytest.raises(ValueError, match="broadcast"):
        data.qpos = [1, 2]
    with pytest.raises(IndexError):
        data.contact[0]
