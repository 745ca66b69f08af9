"""supple/viewer.h, from C programs."""

import re
import subprocess

import pytest
from desktop import PATIENCE, until
from simulating import BUILD, ROOT, WIDTH, arm, compile_c


def test_the_quadruped_trots_in_the_viewer(display, tmp_path):
    trot = compile_c(ROOT / "docs/examples/trot.c", tmp_path / "trot", "-lsupple_viewer", "-lm")
    command = [trot, ROOT / "model/quadruped/quadruped.xml", "3"]
    report = subprocess.check_output(command, env=display.environment, text=True, timeout=PATIENCE)
    time, x, y, z = map(float, re.findall(r"-?\d+\.\d+", report))
    # It is upright, and has gone ahead and to its right.
    assert (time, z) == pytest.approx((3, 0.31), abs=0.03)
    assert x > 0.2
    assert y < -0.1


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    program = tmp_path_factory.mktemp("host") / "host"
    return compile_c(ROOT / "test/viewer/host.c", program, "-lsupple_viewer")


def test_a_program_gets_its_sliders_keys_and_errors(display, host, tmp_path):
    command = [host, arm(tmp_path)]
    with subprocess.Popen(command, env=display.environment, stdout=subprocess.PIPE) as process:
        try:
            until(display.shows_alarm, "the program's red ball")
            # The parameter, then the title of the controls, "Clear all" and the control.
            for row, end in (1, WIDTH), (4, WIDTH - 300):
                display.drag((WIDTH - 100, 56 + 26 * row), (end - 1, 56 + 26 * row))
            display.press("z")
            lines = process.communicate(timeout=PATIENCE)[0].decode().splitlines()
        finally:
            process.kill()
    assert process.returncode == 0
    second, engine_error, viewer_error, values = lines
    assert second == "not opened: another viewer is already open"
    assert re.match("error: .*keyframe", engine_error)
    assert viewer_error.startswith("error: the model has no signal 'qpos/nothing'")
    assert values == "gain 8, control -1"


def test_with_no_display_opening_fails_with_the_reason(host, tmp_path):
    failure = subprocess.run([host, arm(tmp_path)], env={}, capture_output=True, text=True)
    assert (failure.returncode, "no display" in failure.stdout) == (2, True)


def test_only_the_viewers_library_links_a_window():
    def needs(library):
        return subprocess.check_output(["readelf", "--dynamic", BUILD / "lib" / library], text=True)

    assert "libglfw" in needs("libsupple_viewer.so")
    assert not re.search("glfw|imgui|libX11|libGL", needs("libsupple.so"))
