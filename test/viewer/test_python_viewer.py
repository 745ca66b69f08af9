"""supple.viewer. Each scenario has a process of its own, as a connection to X lasts for life."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest
import supple as sp
from desktop import PATIENCE, Desktop, until
from simulating import saved_plot
from supple import viewer

WIDTH = 1280
RED, GREEN, BLUE = 0xFF0000, 0x00FF00, 0x0000FF
MODEL = """<mujoco model="slider">
  <option gravity="0 0 0"/>
  <statistic center="0 0 0" extent="2"/>
  <visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/></visual>
  <asset>
    <texture name="paint" type="2d" builtin="flat" rgb1="1 0 0" width="2" height="2"/>
    <material name="paint" texture="paint"/>
  </asset>
  <worldbody>
    <body><joint name="rail" type="slide" axis="1 0 0"/><geom size=".3" material="paint"/></body>
  </worldbody>
  <actuator><motor joint="rail" ctrlrange="-2 5"/></actuator>
</mujoco>"""


def load():
    m = sp.MjModel.from_xml_string(MODEL)
    return m, sp.MjData(m)


def shows(desktop, color):
    return (desktop.screen() == color).sum() > 100


def edits_reach_the_script_only_through_sync(desktop):
    m, d = load()
    keys = []
    with viewer.launch_passive(m, d, key_callback=keys.append) as handle:
        left, right, y = desktop.controls(WIDTH, 1)[1]
        desktop.drag(((left + right) // 2, y), (right + 5, y))
        desktop.press("w")
        until(lambda: keys == [ord("W")], "the key")
        assert d.ctrl[0] == 0
        d.xfrc_applied[1, 2] = 3
        handle.sync()
        assert (d.ctrl[0], d.xfrc_applied[1, 2], d.time) == (5, 3, 0)
        assert handle.user_scn.flags[sp.mjtRndFlag.mjRND_WIREFRAME]

        d.ctrl[0] = 1
        handle.sync(state_only=True)
        assert d.ctrl[0] == 1

        middle = handle.viewport.left + handle.viewport.width // 2, 380
        desktop.double_click_until(*middle, lambda: handle.perturb.select == 1)
        desktop.do("keydown", "ctrl")
        desktop.hold(middle, (middle[0] + 50, middle[1]), button=3)
        until(lambda: handle.sync() or d.xfrc_applied[1, 0] > 0, "the pull")
        desktop.do("mouseup", 3, "keyup", "ctrl")
        until(lambda: handle.sync() or not d.xfrc_applied.any(), "the pull to end")
    assert not handle.is_running()


def a_script_draws_in_the_window(desktop):
    m, d = load()
    with viewer.launch_passive(m, d, show_left_ui=False, show_right_ui=False) as handle:
        until(lambda: shows(desktop, RED), "the ball")
        m.tex_data[:] = np.tile([0, 0, 255], 4)
        handle.update_texture(0)
        until(lambda: shows(desktop, BLUE) and not shows(desktop, RED), "the new texture")

        with handle.lock():
            handle.cam.distance = 4
            scene, sphere = handle.user_scn, sp.mjtGeom.mjGEOM_SPHERE
            sp.mjv_initGeom(scene.geoms[0], sphere, [0.2, 0, 0], [1, 0, 0], None, [0, 1, 0, 1])
            scene.ngeom = 1
            handle.sync()
        until(lambda: shows(desktop, GREEN), "the added shape")

        handle.set_images((sp.MjrRect(0, 0, 30, 20), np.full((20, 30, 3), [255, 0, 0])))
        handle.set_texts((None, sp.mjtGridPos.mjGRID_TOP, "Step", "1"))
        handle.set_figures([(sp.MjrRect(900, 0, 300, 200), sp.MjvFigure())])
        until(lambda: (desktop.screen()[-20:, :30] == RED).all(), "the image")
        with pytest.raises(RuntimeError, match="already open"):
            viewer.launch_passive(m, d)
        with pytest.raises(IndexError, match="no mesh"):
            handle.update_mesh(0)

    # It can open again, and the script may end while it is open.
    assert viewer.launch_passive(m, d).is_running()


def plots_take_the_steps_that_the_script_samples(desktop):
    m, d = load()
    d.qvel[0] = 1
    with viewer.launch_passive(m, d) as handle, tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with pytest.raises(ValueError, match="no signal 'qpos/rial'"):
            handle.add_plot("qpos/rial")
        handle.add_plot("qpos/rail", "energy/kinetic")
        for _ in range(50):
            sp.mj_step(m, d)
            handle.sample()
        handle.sync()
        desktop.do("mousemove", 600, 200)
        plot = saved_plot(desktop, Path(folder))
        np.testing.assert_allclose(plot["time"], np.arange(51) * m.opt.timestep)
        np.testing.assert_allclose(plot["qpos/rail"], plot["time"])
        np.testing.assert_allclose(plot["energy/kinetic"][1:], m.body_mass[1] / 2)


def launch_steps_the_data_until_the_window_closes(desktop):
    m, d = load()
    d.qvel[0] = 1

    def quit_later():
        until(lambda: d.time > 0.05, "time to pass")
        desktop.do("mousemove", 600, 300, "key", "ctrl+q")

    threading.Thread(target=quit_later, daemon=True).start()
    viewer.launch(m, data=d)
    assert d.qpos[0] == pytest.approx(d.time)
    assert d.time > 0.05


@pytest.mark.parametrize(
    "scenario",
    [
        edits_reach_the_script_only_through_sync,
        a_script_draws_in_the_window,
        plots_take_the_steps_that_the_script_samples,
        launch_steps_the_data_until_the_window_closes,
    ],
)
def test_scenario(scenario, display):
    command = [sys.executable, __file__, scenario.__name__, display.name, display.folder]
    subprocess.run(command, env=display.environment, check=True, timeout=3 * PATIENCE)


def test_the_module_runs_as_a_program_and_stops_at_ctrl_c(display, tmp_path):
    (tmp_path / "model.xml").write_text(MODEL)
    command = [sys.executable, "-m", "supple.viewer", f"--mjcf={tmp_path / 'model.xml'}"]

    def heed_interrupts():
        """A shell's background jobs start out ignoring them."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, env=display.environment, preexec_fn=heed_interrupts) as process:
        try:
            display.window("slider")
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 130
        finally:
            process.kill()


def test_bad_arguments_are_refused():
    m, d = load()
    for arguments in ({"data": d}, {"model": "model.xml"}, {"model": m, "loader": load}):
        with pytest.raises(ValueError, match=r"model|Model"):
            viewer.launch(**arguments)


if __name__ == "__main__":
    globals()[sys.argv[1]](Desktop(sys.argv[2], Path(sys.argv[3])))
