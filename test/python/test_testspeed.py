import json
import os
import pty
import shutil
import subprocess

import pytest


@pytest.fixture
def humanoid(root):
    return root / "model/humanoid/humanoid.xml"


@pytest.fixture
def testspeed(build):
    def run(*arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [build / "bin/testspeed", "--nstep=200", *arguments]
        return subprocess.run(command, text=True, **streams)

    return run


def test_reports_speed_and_stages(testspeed, humanoid):
    result = testspeed(humanoid)
    assert (result.returncode, result.stderr) == (0, "")
    for label in ["Steps per second", "Realtime factor", "Contacts / step", "narrowphase"]:
        assert label in result.stdout


def test_json_adds_up(testspeed, humanoid):
    report = json.loads(testspeed(humanoid, "--json", "--nthread=2").stdout)
    assert (report["steps"], report["threads"], report["warnings"]) == (200, 2, 0)
    assert report["steps_per_second"] * report["seconds"] == pytest.approx(200)
    assert report["all_threads"]["steps_per_second"] * report["all_threads"]["seconds"] == (
        pytest.approx(400)
    )


def test_reports_the_spread_of_the_steps(testspeed, humanoid):
    report = json.loads(testspeed(humanoid, "--json").stdout)
    median, rare, worst = (report[f"{name}_microseconds"] for name in ["median", "p999", "worst"])
    total = 1e6 * report["seconds"]
    assert 0 < median <= rare <= worst < total
    assert 100 * median < total  # half of the 200 steps take at least that
    assert rare == worst  # of fewer than a thousand
    assert "99.9th percentile" in testspeed(humanoid).stdout


def test_flags_replace_the_options(testspeed, humanoid):
    def figures(*flags):
        return json.loads(testspeed(humanoid, "--json", *flags).stdout)

    assert figures("--solver=cg", "--iterations=1")["iterations_per_step"] <= 1
    pyramids, ellipses = (figures(f"--cone={cone}") for cone in ["pyramidal", "elliptic"])
    assert ellipses["constraints_per_step"] < pyramids["constraints_per_step"]


def test_starts_from_the_keyframe_named_test(testspeed, tmp_path):
    scene = tmp_path / "scene.xml"
    for name, contacts in [("other", 0), ("test", 1)]:
        scene.write_text(f"""<mujoco><worldbody><geom type="plane" size="0 0 1"/>
            <body pos="0 0 9"><joint type="slide"/><geom size="0.1"/></body></worldbody>
            <keyframe><key name="{name}" qpos="-8.9001"/></keyframe></mujoco>""")
        assert json.loads(testspeed(scene, "--json").stdout)["contacts_per_step"] == contacts


def test_a_file_name_stays_text_in_json(testspeed, root, tmp_path):
    path = shutil.copy(root / "model/studio.xml", tmp_path / 'a "b" é.xml')
    assert json.loads(testspeed(path, "--json").stdout)["model"] == str(path)


def test_a_terminal_gets_a_progress_bar(testspeed, humanoid):
    screen, terminal = pty.openpty()
    assert testspeed(humanoid, stderr=terminal).returncode == 0
    assert b"%" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("argument", "cause"), [("missing.xml", "missing.xml"), ("--solver=fast", "--solver")]
)
def test_bad_input_is_named(testspeed, humanoid, argument, cause):
    result = testspeed(*[humanoid] * argument.startswith("-"), argument)
    assert result.returncode != 0
    assert cause in result.stderr


def test_times_a_batch(testspeed, humanoid):
    double, single = (
        json.loads(testspeed(humanoid, "--nworld=20", "--nthread=2", "--json", *flags).stdout)
        for flags in ([], ["--single"])
    )
    assert (double["worlds"], double["warnings"]) == (20, 0)
    assert single["lanes"] == 2 * double["lanes"] > 2
    assert double["steps_per_second"] == pytest.approx(20 * 200 / double["seconds"])
    report = testspeed(humanoid, "--nworld=2", "--solver=CG", "--iterations=2").stdout
    assert "per world, for a solver other than Newton" in report
    assert "--nworld" in testspeed(humanoid, "--single").stderr
