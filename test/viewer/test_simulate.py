"""The simulate program, used through its window."""

import struct

import numpy as np
import pytest
import supple
from desktop import PANEL, until
from simulating import HEIGHT, MIDDLE, ROOT, WIDTH, arm, ball, run, simulate


def test_a_quaternion_slider_turns_the_box_and_clear_all_turns_it_back(display, tmp_path):
    with simulate(
        display, tmp_path, "turn a box", ROOT / "model/orientation/orientation.xml"
    ) as app:
        clear_all, *_, (left, right, y) = display.controls(WIDTH, 10)
        display.drag(((left + right) // 2, y), (right + 5, y))

        quarter_turn = [0.5**0.5, 0, 0, 0.5**0.5]
        state = app.reaches(lambda s: np.allclose(s["qpos"][8:], quarter_turn, atol=0.01), "a turn")
        assert state["ctrl"].tolist() == [0, 0, 0, 0, 0, 0, 1, 0, 0, 1]
        np.testing.assert_allclose(state["qpos"][:8], [1, 0, 0, 0] * 2)

        display.click(clear_all[0] + 20, clear_all[2])
        state = app.reaches(lambda s: np.allclose(s["qpos"][8:], [1, 0, 0, 0], atol=0.01), "rest")
        assert state["ctrl"].tolist() == [0, 0, 0, 0, 0, 0, 1, 0, 0, 0]


def test_a_slider_spans_a_range_that_does_not_limit(display, tmp_path):
    (tmp_path / "wide.xml").write_text("""<mujoco model="wide">
      <worldbody><body><joint name="j"/><geom size="1"/></body></worldbody>
      <actuator><motor joint="j" ctrlrange="-3 40" ctrllimited="false"/></actuator></mujoco>""")
    with simulate(display, tmp_path, "wide", "wide.xml", "--paused") as app:
        left, right, y = display.controls(WIDTH, 1)[1]
        for end, value in ((right + 5, 40), (left - 5, -3)):
            display.drag(((left + right) // 2, y), (end, y))
            assert app.state()["ctrl"].tolist() == [value]


@pytest.mark.parametrize("mode", [[], ["--paused"]], ids=["pulled", "placed"])
def test_a_dragged_body_follows_the_pointer(display, tmp_path, mode):
    with simulate(display, tmp_path, "ball", ball(tmp_path), *mode) as app:

        def brightness():
            return display.screen()[MIDDLE[1] - 30, MIDDLE[0]] & 0xFF

        unselected = until(brightness, "the ball")
        display.double_click_until(*MIDDLE, lambda: brightness() > unselected)
        display.do("keydown", "ctrl")
        display.hold(MIDDLE, (MIDDLE[0] + 100, MIDDLE[1] - 50), button=3)

        # The point held is 2.7 from the eye, and the scene is 74 pixels lower than the window.
        per_pixel = 2 * 2.7 * np.tan(np.pi / 8) / (HEIGHT - 74)
        target = np.array([100, 50]) * per_pixel

        def held_point(state):
            point = np.zeros(3)
            supple.mju_rotVecQuat(point, [0, -0.3, 0], state["qpos"][3:])
            return (state["qpos"][:3] + point)[[0, 2]]

        app.reaches(lambda s: np.allclose(held_point(s), target, atol=0.02), "the ball")
        display.do("mouseup", 3, "keyup", "ctrl")


def test_a_broken_file_leaves_the_last_good_model(display, tmp_path):
    with simulate(display, tmp_path, "first", ball(tmp_path, "first")) as app:
        ball(tmp_path, "second", size="big")
        until(lambda: "model.xml:6" in app.log.read_text(), "the message")
        until(display.shows_alarm, "the message in the window")
        display.window("first")
        before = app.state()["time"]
        app.reaches(lambda s: s["time"] > before, "the old model to run on")

        ball(tmp_path, "the third")
        display.window("the third")
        until(lambda: not display.shows_alarm(), "the message to go")


def test_an_included_file_is_watched_too(display, tmp_path):
    ball(tmp_path, file="part.xml")
    (tmp_path / "whole.xml").write_text('<mujoco model="whole"><include file="part.xml"/></mujoco>')
    with simulate(display, tmp_path, "whole", "whole.xml") as app:
        ball(tmp_path, file="part.xml", gravity=-10)
        app.reaches(lambda s: s["qpos"][2] < 0, "the ball to fall")


def test_stepping_scrubbing_and_resetting(display, tmp_path):
    with simulate(
        display, tmp_path, "ball", ball(tmp_path, gravity=-10), "--paused", "--key=high"
    ) as app:
        assert app.state()["qpos"][2] == 7
        display.press("Right", "Right", "Right")
        third = app.state()
        assert third["time"] == pytest.approx(0.006)

        display.press("space")
        app.reaches(lambda s: s["time"] > 0.1, "time to pass")
        display.drag((400, HEIGHT - 18), (0, HEIGHT - 18))
        assert app.state()["qpos"][2] == 7
        display.press("Right", "Right", "Right", "Right", "Left")
        assert app.state()["qpos"].tolist() == third["qpos"].tolist()

        display.press("BackSpace")
        assert app.state()["qpos"][2] == 0


def test_the_picker_opens_a_file(display, tmp_path):
    ball(tmp_path, "picked", file="other.xml")
    with simulate(display, tmp_path, "ball", ball(tmp_path), "--paused"):
        display.use_picker("ctrl+o", "other.xml")
        display.window("picked")


def test_save_xml_asks_before_it_replaces_a_file(display, tmp_path):
    taken = tmp_path / "taken.xml"
    taken.write_text("mine")
    with simulate(display, tmp_path, "ball", ball(tmp_path), "--paused") as app:
        display.use_picker("ctrl+s", "taken.xml")
        display.press("Escape")
        app.state()
        assert taken.read_text() == "mine"

        display.use_picker("ctrl+s", "copy.xml")
        app.state()
    saved = supple.MjModel.from_xml_path(str(tmp_path / "copy.xml"))
    assert (saved.geom_size[0, 0], saved.opt.viscosity) == (0.3, 2)


def test_tab_hides_a_panel_and_leaves_the_keys_working(display, tmp_path):
    with simulate(display, tmp_path, "arm", arm(tmp_path), "--paused") as app:
        left, _, y = display.controls(WIDTH, 1)[0]
        display.click(left + 20, y)
        display.press("Tab")
        until(lambda: display.screen()[40, 2] != PANEL, "the panel to go")
        display.press("Right")
        assert app.state()["time"] == 0.002


def png_size(path):
    data = path.read_bytes()
    assert data.startswith(b"\x89PNG")
    return struct.unpack(">II", data[16:24])


def test_screenshots_never_replace_a_file(display, tmp_path):
    (tmp_path / "screenshot-1.png").write_text("mine")
    with simulate(display, tmp_path, "ball", ball(tmp_path), "--paused"):
        display.press("ctrl+p")
        until((tmp_path / "screenshot-2.png").exists, "the file")
    assert png_size(tmp_path / "screenshot-2.png") == (WIDTH - 255 - 270, HEIGHT - 74)
    assert (tmp_path / "screenshot-1.png").read_text() == "mine"


def test_the_screenshot_option_saves_the_window_or_says_why_not(display, tmp_path):
    shot = tmp_path / "shot.png"
    assert run(display.environment, ball(tmp_path), "--screenshot", shot).returncode == 0
    assert png_size(shot) == (WIDTH, HEIGHT)

    failure = run(display.environment, ball(tmp_path), "--screenshot", tmp_path / "no" / "shot.png")
    assert (failure.returncode, "cannot write" in failure.stderr) == (1, True)
    failure = run(display.environment, ball(tmp_path, size="big"), "--screenshot", shot)
    assert (failure.returncode, "model.xml:6" in failure.stderr) == (1, True)


def test_with_no_display_it_names_the_headless_way(tmp_path):
    failure = run({}, ball(tmp_path))
    assert failure.returncode == 1
    assert "no display" in failure.stderr
    assert "supple.Renderer" in failure.stderr


def test_a_dropped_file_is_opened(display, tmp_path):
    with simulate(display, tmp_path, "Supple") as app:
        display.drop(ball(tmp_path, "dropped", file="my modèl #1.xml"), display.window("Supple"))
        window = display.window("dropped")

        display.drop(ball(tmp_path, size="big", file="broken.xml"), window)
        until(lambda: "broken.xml:6" in app.log.read_text(), "the message")
        display.window("dropped")


def test_a_dense_display_doubles_the_window_and_all_in_it(display, tmp_path):
    arguments = arm(tmp_path), "--paused"
    with (
        display.dots_per_inch(192),
        simulate(display, tmp_path, "arm", *arguments, size=(630, 370)) as app,
    ):
        geometry = display.do("getwindowgeometry", display.window("arm"))
        assert "1260x740" in geometry
        left, right, y = display.controls(1260, 1, scale=2)[1]
        assert right - left == pytest.approx(2 * 248, abs=4)
        display.click(left + (right - left) * 3 // 4, y)
        assert app.state()["ctrl"][0] == pytest.approx(0.5, abs=0.01)

        display.press("ctrl+p")
        app.state()
        until((tmp_path / "screenshot-1.png").exists, "the file")
    assert png_size(tmp_path / "screenshot-1.png") == (1260 - 2 * (255 + 270), 740 - 2 * 74)
