"""What simulate offers for tuning a controller: plots, reloading, noise, settings and exports."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import supple
from desktop import runs, until
from simulating import (
    BUILD,
    HEIGHT,
    MIDDLE,
    ROOT,
    SIMULATE,
    WIDTH,
    arm,
    ball,
    compile_c,
    run,
    saved_plot,
    simulate,
)

BOUNCING = """<mujoco model="bouncing">
  <option timestep="0.001"/>
  <default><geom solref="-500000 0"/></default>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body pos="0 0 0.4">
      <joint name="height" type="slide"/><geom size="0.1"/><site name="skin" size="0.2"/>
    </body>
  </worldbody>
  <sensor><touch name="impact" site="skin"/></sensor>
</mujoco>"""
FIRST_LINE = 0x5AA2F0


def spikes(display):
    """Where the first line of the plot is in the lower half of its graph, but off the bottom."""
    band = display.screen()[HEIGHT - 110 : HEIGHT - 100, 255 : WIDTH - 270].astype(int)
    bluish = (band & 0xFF) - (band >> 16) > (FIRST_LINE & 0xFF) // 4
    return [255 + start for start, _ in runs(bluish.any(axis=0), shortest=1)]


def test_a_plot_has_every_step_and_zooms(display, tmp_path):
    (tmp_path / "model.xml").write_text(BOUNCING)
    m = supple.MjModel.from_xml_string(BOUNCING)
    d = supple.MjData(m)
    steps = np.array([supple.mj_step(m, d) or (d.time, *d.sensordata) for _ in range(4500)])
    impacts = runs(steps[:, 1] > 0, shortest=1)
    # Each is shorter than a pixel, let alone a frame.
    assert len(impacts) == 9
    assert max(end - start for start, end in impacts) < 8

    arguments = "model.xml", "--paused", "--time=4.5", "--plot=sensor/impact"
    with simulate(display, tmp_path, "bouncing", *arguments):
        plot = saved_plot(display, tmp_path)
        assert list(plot) == ["time", "sensor/impact"]
        np.testing.assert_allclose(np.transpose(list(plot.values())), steps, rtol=1e-9)

        pointer = until(lambda: len(found := spikes(display)) == 9 and found, "all impacts")[4]
        display.do("mousemove", pointer, HEIGHT - 130, "click", "--repeat", 5, 4)
        until(lambda: len(spikes(display)) == 3, "a third of the time")
        display.double_click_until(pointer, HEIGHT - 130, lambda: len(spikes(display)) == 9)


def test_signals_are_chosen_from_a_list_even_after_the_event(display, tmp_path):
    with simulate(display, tmp_path, "arm", arm(tmp_path), "--paused") as app:
        left, right, y = display.controls(WIDTH, 1)[1]
        display.drag(((left + right) // 2, y), (right + 5, y))
        display.do("mousemove", *MIDDLE)
        display.press("Right", "Right", "Right", "Left")
        display.press("--delay", 0, "F8", *"servo", "Return")
        assert app.state()["time"] == pytest.approx(0.004)
        plot = saved_plot(display, tmp_path)
    assert list(plot) == ["time", 'ctrl/the "servo", 1', 'force/the "servo", 1']
    _, control, force = plot.values()
    assert (control.tolist(), force[0]) == ([1, 1, 1], 10)


def test_an_unknown_signal_is_named(display, tmp_path):
    failure = run(display.environment, arm(tmp_path), "--plot", "qpos/elbow, qpos/elb")
    assert (failure.returncode, "no signal 'qpos/elb'" in failure.stderr) == (1, True)


def test_noise_has_its_scale_and_leaves_the_sliders_alone(display, tmp_path):
    arguments = arm(tmp_path), "--paused", "--time=100", "--noise=0.2", "--plot=ctrl"
    with simulate(display, tmp_path, "arm", *arguments) as app:
        _, control = saved_plot(display, tmp_path).values()
        state = app.state()
    assert state["ctrl"].tolist() == [0]
    assert state["qpos"][0] != 0
    # 100 s hold 500 independent samples, and 0.1 s is 50 steps.
    assert control.std() == pytest.approx(0.2, rel=0.1)
    assert np.corrcoef(control[50:], control[:-50])[0, 1] == pytest.approx(np.exp(-1), abs=0.1)


SCENE = """<mujoco model="{name}">
  <option gravity="0 0 0"/>
  <default><geom size=".1" contype="0"/></default>
  <worldbody>
    {first}
    <body name="loose"><freejoint/><geom/></body>
    <body name="moved" pos="{x} 0 0"><freejoint/><geom/></body>
    <body name="arm"><joint name="elbow"/><geom/><camera name="wrist" pos="1 2 3"/></body>
  </worldbody>
  <actuator>{first_actuator}<motor name="muscle" joint="elbow"/></actuator>
  {key}
</mujoco>"""


def test_a_reload_keeps_the_pose_the_sliders_and_the_camera_by_name(display, tmp_path):
    key = """<keyframe><key name="start" time="3" ctrl="0.25"
        qpos="4 5 6 0 1 0 0  7 8 9 1 0 0 0  0.5"/></keyframe>"""
    path = tmp_path / "scene.xml"
    path.write_text(SCENE.format(name="before", first="", x=1, first_actuator="", key=key))
    with simulate(display, tmp_path, "before", path, "--paused", "--key=start") as app:

        def camera():
            app.state()
            return app.copied(lambda: display.press("ctrl+shift+c"), "<camera")

        display.press("bracketright")
        view = camera()
        assert ' 3" xyaxes' in view

        first = '<body><joint name="new"/><geom/><camera name="other"/></body>'
        motor = '<motor name="new" joint="new"/>'
        path.write_text(SCENE.format(name="after", first=first, x=2, first_actuator=motor, key=""))
        display.window("after")
        state = app.state()
        # The body whose place was edited goes there.
        assert state["qpos"].tolist() == [0, 4, 5, 6, 0, 1, 0, 0, 2, 0, 0, 1, 0, 0, 0, 0.5]
        assert (state["ctrl"].tolist(), state["time"]) == ([0, 0.25], 3)
        assert camera() == view


def test_keyframes_cameras_and_files_come_out_as_the_engine_reads_them(display, tmp_path):
    (tmp_path / "model-1.txt").write_text("mine")
    arguments = ball(tmp_path, gravity=-10), "--paused", "--time=0.1"
    with simulate(display, tmp_path, "ball", *arguments) as app:
        fallen = app.state()
        display.press("ctrl+k", "ctrl+m", "ctrl+d")
        display.use_picker("ctrl+s", "copy.xml")
        display.use_picker("ctrl+b", "copy.mjb")
        assert app.state()["qpos"].tolist() == fallen["qpos"].tolist()
        camera = app.copied(lambda: display.press("ctrl+shift+c"), "<camera")

    from_xml = supple.MjModel.from_xml_path(str(tmp_path / "copy.xml"))
    for m in from_xml, supple.MjModel.from_binary_path(str(tmp_path / "copy.mjb")):
        assert m.key("high").qpos[2] == 7
        assert m.key("saved1").qvel.tolist() == fallen["qvel"].tolist()
    assert (tmp_path / "model-1.txt").read_text() == "mine"
    assert "geom_size" in (tmp_path / "model-2.txt").read_text()
    assert "qacc" in (tmp_path / "data-1.txt").read_text()

    m = supple.MjModel.from_xml_string(f"<mujoco><worldbody>{camera}</worldbody></mujoco>")
    np.testing.assert_allclose(m.cam_pos[0], [0, -3, 0], atol=1e-6)
    np.testing.assert_allclose(m.cam_quat[0], [0.5**0.5, 0.5**0.5, 0, 0], atol=1e-6)
    assert m.cam_fovy[0] == 45


def test_the_panel_edits_overrides_scales_and_threads_and_watches(display, tmp_path):
    def row(framed, plain=0):
        """A place in the right half of a row of the left panel, by the rows above it."""
        return 150, 56 + 26 * framed + 20 * plain

    def toggle(*place):
        display.click(60, row(*place)[1] - 2)

    arguments = ball(tmp_path), "--paused", "--key=high"
    with simulate(display, tmp_path, "ball", *arguments, size=(WIDTH, 760)) as app:
        app.state()
        toggle(0)  # closes View
        toggle(8, 1)  # Contact override
        display.click(130, row(8, 2)[1])
        display.fill_in(*row(9, 2), "0.125")
        toggle(1)  # closes Physics

        toggle(5)  # Visualization
        toggle(6)  # Scale
        display.fill_in(*row(7, 1), "0.75")

        toggle(3)  # Watch
        display.fill_in(*row(4), "xpos")
        display.fill_in(*row(5), "1")
        assert app.copied(lambda: display.click(12, row(6)[1] - 2)).split() == ["0", "0", "7"]

        def threads():
            return len(os.listdir(f"/proc/{app.process.pid}/task"))

        before = threads()
        toggle(2)  # Simulation
        display.drag(row(3), (300, row(3)[1]))
        until(lambda: threads() > before, "more threads")

        display.use_picker("ctrl+s", "copy.xml")
        app.state()
    m = supple.MjModel.from_xml_path(str(tmp_path / "copy.xml"))
    assert m.opt.enableflags & supple.mjtEnableBit.mjENBL_OVERRIDE
    assert (m.opt.o_margin, m.vis.scale.forcewidth) == (0.125, 0.75)


def frames_of(video, width, height):
    command = ["ffmpeg", "-loglevel", "error", "-i", video, "-f", "rawvideo", "-pix_fmt", "gray"]
    pixels = subprocess.run([*command, "-"], check=True, capture_output=True).stdout
    return np.frombuffer(pixels, np.uint8).reshape(-1, height, width)


def test_a_video_has_a_frame_for_each_thirtieth_of_a_second(display, tmp_path):
    video = tmp_path / "-a $(fall).mp4"
    arguments = ball(tmp_path, size="0.2", gravity=-10), "--record", video, "--duration=0.35"
    assert run(display.environment, *arguments).returncode == 0
    # The width is made even.
    frames = frames_of(video, WIDTH - 270 - 255 + 1, HEIGHT - 74)
    assert len(frames) == 11
    rows = [np.nonzero(frame > 30)[0].mean() for frame in frames]
    assert rows[0] == pytest.approx(frames.shape[1] / 2, abs=2)
    assert (np.diff(rows) > 0).all()


def test_a_video_that_cannot_be_written_is_an_error(display, tmp_path):
    arguments = ball(tmp_path), "--duration=0.1", "--record"
    failure = run(display.environment, *arguments, tmp_path / "no" / "video.mp4")
    assert (failure.returncode, "ffmpeg cannot write" in failure.stderr) == (1, True)
    failure = run(display.environment | {"PATH": str(tmp_path)}, *arguments, tmp_path / "video.mp4")
    assert (failure.returncode, "needs the program ffmpeg" in failure.stderr) == (1, True)


def test_plugins_come_from_the_flag_and_from_beside_the_program(display, tmp_path):
    manual = (ROOT / "docs/plugins.md").read_text()
    (tmp_path / "drag.c").write_text(manual.split("```c\n")[1].split("```")[0])
    folder = tmp_path / "bin" / "mujoco_plugin"
    folder.mkdir(parents=True)
    library = compile_c(tmp_path / "drag.c", folder / "drag.so", "-shared", "-fPIC")
    (tmp_path / "lib").symlink_to(BUILD / "lib")
    model = tmp_path / "model.xml"
    model.write_text("""<mujoco model="dragged">
      <extension><plugin plugin="example.drag"/></extension>
      <worldbody><body><freejoint/><geom size="1"/>
        <plugin plugin="example.drag"><config key="rate" value="2"/></plugin>
      </body></worldbody></mujoco>""")

    def outcome(*arguments, **options):
        return run(display.environment, *arguments, model, "--duration=0.01", **options)

    assert "example.drag" in outcome().stderr
    assert outcome("--plugin", library).returncode == 0
    assert outcome("--plugin", folder).returncode == 0
    assert outcome(program=shutil.copy(SIMULATE, folder.parent)).returncode == 0
    command = [sys.executable, "-m", "supple.viewer", "--plugin", folder, model]
    with subprocess.Popen(command, env=display.environment) as process:
        try:
            display.window("dragged")
        finally:
            process.kill()
    failure = outcome("--plugin", model)
    assert (failure.returncode, "cannot load a plugin library" in failure.stderr) == (1, True)
