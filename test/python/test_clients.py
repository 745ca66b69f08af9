"""Programs written for MuJoCo run on Supple. They need a process in which MuJoCo is not loaded."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def run(*arguments):
    command = [sys.executable, "-m", "supple.run", *arguments]
    environment = os.environ | {"MUJOCO_GL": "egl"}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_gymnasium_dm_control_and_mink():
    result = run("-m", "pytest", "-q", "--tb=short", Path(__file__).with_name("clients.py"))
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_script_gets_its_arguments_and_the_submodules(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import sys, mujoco.viewer\nprint(mujoco.viewer.__name__, *sys.argv[1:])")
    assert run(script, "-m", "x").stdout == "supple.viewer -m x\n"


def test_the_renderer_is_also_where_mujoco_keeps_it(tmp_path):
    script = tmp_path / "script.py"
    lines = [
        "import mujoco",
        "mujoco.egl.GLContext",
        "from mujoco.rendering.classic.renderer import Renderer",
    ]
    script.write_text("\n".join([*lines, "print(Renderer is mujoco.Renderer)"]))
    assert run(script).stdout == "True\n"


DESCENDANTS = """
import multiprocessing, subprocess, sys

def engine():
    from mujoco import MjModel, rollout
    return MjModel.__module__.partition(".")[0], rollout.__name__

def engine_below(method):
    if method == "subprocess":
        program = "import mujoco.rollout as r; print(r.api.__package__, r.__name__)"
        return subprocess.check_output([sys.executable, "-c", program], cwd="/", text=True).split()
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply(engine)

if __name__ == "__main__":
    from concurrent.futures import ProcessPoolExecutor
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        print(*engine_below(sys.argv[1]), *child.submit(engine_below, sys.argv[1]).result())
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver", "subprocess"])
def test_children_and_grandchildren_use_supple(tmp_path, method):
    script = tmp_path / "script.py"
    script.write_text(DESCENDANTS)
    result = run(script, method)
    assert result.stdout.split() == ["supple", "supple.rollout"] * 2, result.stderr


def test_the_path_file_reaches_a_child_that_ignores_pythonpath(tmp_path, root):
    folder = str(root / "python")  # in place of site-packages
    child = f"import site; site.addpackage({folder!r}, 'supple.pth', None); "
    child += "import mujoco; print(mujoco.__name__)"
    script = tmp_path / "script.py"
    script.write_text(
        f"import subprocess, sys; subprocess.run([sys.executable, '-I', '-c', {child!r}])"
    )
    assert run(script).stdout == "supple\n"
