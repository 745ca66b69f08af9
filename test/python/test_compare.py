"""The comparison with MuJoCo, and the benchmarks. Nothing here depends on a time."""

import json
import shutil
import subprocess
import sys

import pytest


@pytest.fixture
def compare(root):
    def run(*arguments):
        command = [sys.executable, "-B", root / "test/speed/compare.py", "--steps=12", "--rounds=1"]
        return subprocess.run([*command, *arguments], capture_output=True, text=True)

    return run


def test_a_folder_gives_a_table_and_a_chart_and_names_what_it_skips(compare, root, tmp_path):
    shutil.copy(root / "docs/examples/pendulum.xml", tmp_path / "a|$b$.xml")
    (tmp_path / "broken.xml").write_text("<mujoco><nonsense/></mujoco>")
    result = compare(tmp_path, "--chart", tmp_path / "chart.svg")
    assert result.returncode == 0, result.stderr
    heading, _, row, mean = result.stdout.splitlines()
    assert "MuJoCo 4.2.0" in heading
    assert row.startswith(r"| a\|$b$ ")
    assert "Geometric mean" in mean
    assert "broken.xml" in result.stderr
    assert "a|$b$" in (tmp_path / "chart.svg").read_text()


def test_a_missing_model_is_named(compare):
    result = compare("missing.xml")
    assert result.returncode != 0
    assert "missing.xml does not exist" in result.stderr


def test_figures_in_a_page_are_replaced_by_what_their_script_prints(root, tmp_path):
    page = tmp_path / "page.md"
    page.write_text("µs\n<!-- Figures: machine.py -->\nstale\n<!-- End -->\nkept\n", "utf-8")
    subprocess.run([sys.executable, "-B", root / "test/speed/update_docs.py", page], check=True)
    before, _, _, figures, _, _, after = page.read_text("utf-8").splitlines()
    assert (before, after) == ("µs", "kept")
    assert figures.endswith("the peer is MuJoCo 4.2.0.")


def test_every_stage_of_the_humanoid_has_a_benchmark(build):
    flags = ["filter=humanoid", "min_time=0.0001", "format=json"]
    command = [build / "bin/kernelspeed", *(f"--benchmark_{flag}" for flag in flags)]
    cases = json.loads(subprocess.check_output(command))["benchmarks"]
    assert {"humanoid/kinematics", "humanoid/Newton"} <= {case["name"] for case in cases}
    assert all(case["rows"] > 0 for case in cases)
