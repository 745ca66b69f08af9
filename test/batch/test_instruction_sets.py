"""The other tests run the best instruction set that the CPU has. These run the rest."""

import os
import subprocess
import sys

import pytest
from worlds import HERE


def python(instruction_set, *arguments):
    environment = os.environ | {"SUPPLE_INSTRUCTION_SET": instruction_set}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, cwd=HERE, capture_output=True, text=True)


COUNT_LANES = "-c", "import worlds; print(worlds.shaken(worlds.load('arm')).nlane)"


@pytest.mark.parametrize(("name", "lanes"), [("avx2", 4), ("baseline", 2)])
def test_lanes_work_at_each_width(name, lanes):
    counted = python(name, *COUNT_LANES)
    if "lacks" in counted.stderr:
        pytest.skip(f"this build or this CPU lacks {name}")
    assert int(counted.stdout) == lanes
    chosen = "constraints or mechanisms or diverges"
    result = python(name, "-m", "pytest", "-q", "test_lanes.py", "-k", chosen)
    assert result.returncode == 0, result.stdout


def test_an_unknown_set_is_named():
    assert "SUPPLE_INSTRUCTION_SET is 'mmx'" in python("mmx", *COUNT_LANES).stderr
