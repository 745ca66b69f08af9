"""The comparisons with MuJoCo 3.12, which need a process in which 4.2 is not loaded."""

import os
import subprocess
import sys
from pathlib import Path


def test_flexes_and_what_only_the_older_release_loads():
    peer = Path(sys.prefix) / "mujoco-3.12"
    assert peer.is_dir(), f"./run test installs {peer}"
    path = os.pathsep.join(filter(None, [str(peer), os.environ.get("PYTHONPATH")]))
    files = sorted(Path(__file__).with_name("older").glob("*.py"))
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", *files],
        env=os.environ | {"PYTHONPATH": path, "SUPPLE_COMPAT": "3.12"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
