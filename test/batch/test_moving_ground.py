"""Mocap bodies carry things in lanes, and skates glide there, as they do in one world."""

import numpy as np
import pytest
import supple
from supple.batch import Batch
from worlds import assert_agree, lanes_alone, twins

TRAY = """<mujoco><option {}</option><worldbody>
  <body mocap="true"><geom type="box" size="1 1 .01" pos="0 0 -.01"/>
    <body pos="-.3 0 .1"><joint type="slide" damping="5"/><geom size=".03"/></body></body>
  <body name="block" pos=".1 0 .02"><freejoint/><geom type="box" size=".03 .03 .02"/></body>
  <body pos="-.3 0 .02"><freejoint/><geom type="box" size=".05 .05 .02" condim="6"/></body>
  <body pos="0 .4 .02"><joint type="slide"/><geom size=".02" condim="1" priority="1"/></body>
</worldbody></mujoco>"""
OPTIONS = [
    ">",
    'cone="elliptic" integrator="RK4">',
    'integrator="discrete">',
    '><flag hard="enable"/>',
]
SKIPS = np.array([1, 1, 2, 3, 5, 10, 20, 1, 4])
GOALS = np.random.default_rng(0).uniform([-0.1, -0.1, 0, -0.5], [0.1, 0.1, 0.05, 0.5], (9, 4))
each_precision = pytest.mark.parametrize("precision", ["double", "single"])


def trays(option, precision):
    model = supple.MjModel.from_xml_string(TRAY.format(option))
    model.opt.tolerance = 1e-14 if precision == "double" else model.opt.tolerance
    batch = Batch(model, len(SKIPS), nthread=1, precision=precision)
    assert batch.nlane > 1
    return batch


def move(batch, step):
    """Each tray eases to its goal in 400 steps, and is moved at its own intervals."""
    share = 0.5 - 0.5 * np.cos(np.pi * np.minimum(step // SKIPS * SKIPS / 400, 1))
    pose = GOALS * share[:, None]
    batch.mocap_pos[:, 0] = pose[:, :3]
    batch.mocap_quat[:, 0, 0] = np.cos(pose[:, 3] / 2)
    batch.mocap_quat[:, 0, 3] = np.sin(pose[:, 3] / 2)


@each_precision
@pytest.mark.parametrize("option", OPTIONS)
def test_each_tray_carries_its_block(option, precision):
    batch = trays(option, precision)
    for step in range(550):
        move(batch, step)
        batch.step()
    turn = GOALS[:, 3]
    on_tray = np.c_[0.1 * np.cos(turn), 0.1 * np.sin(turn), np.full(len(turn), 0.02)]
    np.testing.assert_allclose(batch.qpos[:, 1:4], GOALS[:, :3] + on_tray, atol=2e-3)


@pytest.mark.parametrize("option", OPTIONS)
def test_each_step_on_a_tray_is_that_of_the_world_alone(option):
    batch = trays(option, "double")
    for step in range(200):
        move(batch, step)
        worlds = twins(batch) if step % 13 == 0 else []
        batch.step()
        for model, data in worlds:
            supple.mj_step(model, data)
        if worlds:
            assert_agree(batch, worlds, ["qpos", "qvel"], 1e-6)
    move(batch, 200)
    assert len(lanes_alone(batch)) <= 1


@each_precision
def test_a_tray_does_not_depend_on_its_neighbours(precision):
    def run(groups):
        batch = trays(">", precision)
        for step in range(100):
            move(batch, step)
            for ids in groups:
                batch.step(ids)
        return batch.state.copy()

    np.testing.assert_array_equal(run([[6], [8, 0, 3], [7, 5, 4, 2, 1]]), run([None]))


@each_precision
@pytest.mark.parametrize(
    "ice",
    [
        'type="box" size="2 2 .05" pos="0 0 -.05"',
        'type="cylinder" size="2 .05" pos="0 0 -.05"',
        'type="hfield" hfield="field"',
    ],
)
def test_skates_glide_along_their_blades(ice, precision):
    model = supple.MjModel.from_xml_string(f"""<mujoco>
      <asset><hfield name="field" nrow="5" ncol="5" size="2 2 1 .1"/></asset>
      <worldbody><geom name="ice" {ice}/><body pos="0 0 .01"><joint type="slide" axis="1 0 0"/>
        <joint type="slide" axis="0 1 0"/><joint type="slide"/><joint armature="1000"/>
        <geom name="blade" type="capsule" size=".01 .1" zaxis="1 0 0" mass="1"/></body></worldbody>
      <contact><pair geom1="ice" geom2="blade" friction=".05 1"/></contact></mujoco>""")
    batch = Batch(model, 7, nthread=1, precision=precision)
    assert batch.nlane > 1
    headings = np.linspace(0, 3, 7)
    along = np.c_[np.cos(headings), np.sin(headings)]
    batch.qpos[:, 3] = headings
    batch.qfrc_applied[:, :2] = 0.15 * 9.81 * along
    batch.step(nstep=250)
    np.testing.assert_allclose(batch.qvel[:, :2], 0.05 * 9.81 * along, atol=0.02)
