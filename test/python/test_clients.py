"""Programs written for MuJoCo run on Supple. They need a process in which MuJoCo is not loaded."""

import os
import subprocess
import sys
from pathlib import Path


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
