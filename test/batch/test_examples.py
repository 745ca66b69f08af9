import re
import subprocess
import sys

from worlds import HERE


def last_figure(script, *arguments):
    command = [sys.executable, HERE.parents[1] / "docs/examples" / script, *arguments]
    return float(re.findall(r"-?\d+\.\d+", subprocess.check_output(command, text=True))[-1])


def test_the_pole_ends_upright():
    assert last_figure("swing_up.py") < 5


def test_the_cheetah_starts_to_run():
    assert last_figure("learn_to_run.py", "20") > 0.3
