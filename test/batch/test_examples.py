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


def test_the_quadruped_hops(tmp_path):
    assert last_figure("hop.py", tmp_path / "plot.png") > 0.5


def test_the_mass_and_the_friction_are_found(tmp_path):
    assert last_figure("identify.py", tmp_path / "plot.png") < 2


def test_gradients_teach_a_policy_to_balance(tmp_path):
    assert last_figure("train_by_gradients.py", tmp_path / "plot.png") < 3
