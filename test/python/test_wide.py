"""The Wide solver against Newton and against closed forms."""

import numpy as np
import pytest
import supple as mj
from scenes import FLOOR, G, Scene, free, tilted_gravity

CUBE = 'type="box" size=".05 .05 .05"'
ROUGH = '<default><geom friction=".5"/></default>'
STIFF = 'solref=".004 1" solimp=".9999 .9999"'


def wide(world, rest="", option="", flags=""):
    return Scene(world, rest, f'solver="Wide" {option}', flags)


def both(world, rest="", option="", seconds=2):
    scenes = Scene(world, rest, option), wide(world, rest, option)
    for scene in scenes:
        scene.run(seconds)
    return scenes


def pyramid(height):
    return FLOOR + "".join(
        free(CUBE, f"{0.105 * (i + 0.5 * level)} 0 {0.05 + 0.1 * level}")
        for level in range(height)
        for i in range(height - level)
    )


def by_pair(scene):
    totals = np.zeros((scene.m.ngeom, scene.m.ngeom, 3))
    np.add.at(totals, tuple(scene.d.contact.geom.T), scene.contact_forces())
    return totals


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
def test_resting_forces_depths_and_sensors_agree_with_newton(cone):
    world = f"""{FLOOR}
      <body pos="0 0 .05"><freejoint/><geom type="box" size=".2 .1 .05"/>
        <site name="pad" type="box" size=".21 .11 .06"/></body>
      {free(CUBE, ".1 .02 .15", 'euler="0 0 20"')}{free('size=".04"', "-.1 0 .14")}
      <body pos="1 0 .03"><freejoint/><geom type="capsule" size=".03" fromto="0 0 0 .3 0 0"/>
        <body pos=".25 0 0"><geom size=".02" mass="2"/></body></body>"""
    rest = '<sensor><touch site="pad"/><accelerometer site="pad"/></sensor>'
    newton, ours = both(world, rest, f'cone="{cone}"')
    assert not ours.d.solver_niter.any()
    assert ours.d.contact.dist == pytest.approx(newton.d.contact.dist, rel=0.02)
    assert ours.contact_forces() == pytest.approx(newton.contact_forces(), rel=0.02, abs=0.02)
    assert ours.d.sensordata == pytest.approx(newton.d.sensordata, rel=1e-3, abs=1e-3)
    assert ours.d.qfrc_constraint == pytest.approx(newton.d.qfrc_constraint, rel=1e-3, abs=1e-3)


def test_a_leaning_stack_bears_its_load_as_under_newton():
    newton, ours = both(
        FLOOR + "".join(free(CUBE, f"{0.01 * i} 0 {0.05 + 0.1 * i}") for i in range(5))
    )
    assert by_pair(ours) == pytest.approx(by_pair(newton), abs=0.02)
    assert ours.d.qpos == pytest.approx(newton.d.qpos, abs=2e-3)


def test_the_contacts_explain_the_joint_forces():
    scene = wide(FLOOR + free('type="box" size=".1 .07 .02"', "0 0 .02"), ROUGH)
    scene.d.xfrc_applied[1] = 2, -1, 0, 0, 0.05, 0.2
    scene.run(1)
    forces = scene.contact_forces()
    torque = np.cross(scene.d.contact.pos - scene.d.xpos[1], forces).sum(axis=0)
    assert [*forces.sum(axis=0), *torque] == pytest.approx(scene.d.qfrc_constraint, abs=1e-3)


@pytest.mark.parametrize("heading", [0, 0.7])
@pytest.mark.parametrize("degrees", [26, 27, 40])
def test_a_slope_holds_up_to_the_friction_angle(heading, degrees):
    scene = wide(FLOOR + free(CUBE, "0 0 .05"), ROUGH, tilted_gravity(degrees, heading))
    scene.run(1)
    before = scene.d.qvel[:2].copy()
    scene.run(0.5)
    angle = np.radians(degrees)
    gain = 0.5 * max(G * (np.sin(angle) - 0.5 * np.cos(angle)), 0)
    expected = gain * np.array([np.cos(heading), np.sin(heading)])
    assert scene.d.qvel[:2] - before == pytest.approx(expected, abs=1e-6 + 0.01 * gain)
    assert gain > 0 or np.abs(before).max() < 1e-6


@pytest.mark.parametrize("integrator", ["Euler", "RK4", "implicitfast", "discrete"])
def test_a_skidding_cube_stops_where_coulomb_says(integrator):
    scene = wide(FLOOR + free(CUBE, "0 0 .0499"), ROUGH, f'integrator="{integrator}"')
    scene.d.qvel[:2] = 2.4, -1.8
    assert scene.run(1, lambda: scene.d.qpos[2]) == pytest.approx(0.05, abs=3e-4)
    assert scene.d.qpos[:2] == pytest.approx(np.array([0.8, -0.6]) * 9 / G, rel=0.01)


def test_a_ball_skids_rolls_and_is_braked():
    for condim, speed in ((3, 10 / 7), (6, 10 / 7 - 0.005 * G / (1.4 * 0.1))):
        scene = wide(FLOOR + free(f'size=".1" condim="{condim}" friction="1 0 .005"', "0 0 .0997"))
        scene.d.qvel[0] = 2
        scene.run(1)
        assert scene.d.qvel[0] == pytest.approx(speed, rel=0.02)


def test_a_spinning_cube_is_slowed_by_its_corners():
    scene = wide(FLOOR + free(CUBE, "0 0 .0499"), ROUGH)
    scene.d.qvel[5] = 30
    scene.run(0.1)
    slowing = 0.5 * G * 0.05 * np.sqrt(2) / (0.1**2 / 6)
    assert scene.d.qvel[5] == pytest.approx(30 - 0.1 * slowing, rel=0.02)


def test_a_belt_carries_a_box():
    scene = wide(
        '<geom type="plane" size="0 0 1" surfacevel=".3 .4 0 0 0 0"/>' + free(CUBE, "0 0 .05")
    )
    scene.run(1)
    assert scene.d.qvel == pytest.approx([0.3, 0.4, 0, 0, 0, 0], abs=1e-4)


def test_a_pendulum_keeps_its_period_and_its_swing():
    scene = wide(
        '<body name="a" euler="0 5 0"><freejoint/><geom size=".1" pos="0 0 -1"/></body>',
        f'<equality><connect body1="a" anchor="0 0 0" {STIFF}/></equality>',
    )
    amplitude = np.radians(5)
    rate = np.sqrt(G / (1 + 0.4 * 0.1**2)) * (1 - amplitude**2 / 16)
    angles = scene.run(6, lambda: 2 * np.arcsin(scene.d.qpos[5]))
    times = scene.m.opt.timestep * np.arange(1, len(angles) + 1)
    assert angles == pytest.approx(amplitude * np.cos(rate * times), abs=0.005 * amplitude)


def test_welds_and_connects_bear_loads_as_under_newton():
    world = "".join(
        free(f'{CUBE} contype="0"', pos, f'name="{name}" euler="10 20 30"')
        for name, pos in zip("abc", ["0 0 0", ".2 .1 0", ".2 .1 -.3"], strict=True)
    )
    rest = """<default><equality solimp=".99 .99"/></default><equality>
      <weld body1="a"/><weld body1="b" body2="a" torquescale=".5"/>
      <weld body1="c" body2="b"/></equality>"""
    newton, ours = both(world, rest, seconds=8)
    assert ours.d.efc_force == pytest.approx(newton.d.efc_force, rel=0.02, abs=0.05)
    assert ours.d.qpos == pytest.approx(newton.d.qpos, abs=2e-3)


def test_an_island_with_a_robot_goes_to_newton():
    arm = """<body pos="0 0 .16"><joint axis="0 1 0" pos="-.5 0 0"/><geom size=".05"/></body>"""
    world = FLOOR + free(CUBE, "0 0 .05") + arm + free(CUBE, "1 0 .05")
    # Friction that holds would remember how each solver had left the cube.
    newton, ours = both(world, option='compat="3.12"', seconds=0.5)
    assert ours.d.qpos[:8] == pytest.approx(newton.d.qpos[:8], abs=2e-5)
    mj.mj_forward(ours.m, ours.d)
    newton.d.qpos[:], newton.d.qvel[:] = ours.d.qpos, ours.d.qvel
    mj.mj_forward(newton.m, newton.d)
    assert ours.d.qacc[:7] == pytest.approx(newton.d.qacc[:7], abs=1e-5)


def test_a_tray_can_carry_more_parts_than_there_are_colors():
    tray = free('type="box" size="1 1 .05" mass="50"', "0 0 .05")
    parts = "".join(
        free(CUBE, f"{i % 10 * 0.15 - 0.7} {i // 10 * 0.15 - 0.7} .15") for i in range(100)
    )
    scene = wide(FLOOR + tray + parts)
    scene.run(0.6)
    assert by_pair(scene)[0, 1, 2] == pytest.approx(150 * G, rel=1e-3)


def test_a_pyramid_of_twenty_stands_for_a_minute():
    scene = wide(pyramid(20), option='timestep=".005"')
    scene.run(3)
    settled = scene.d.qpos.copy()
    assert settled == pytest.approx(scene.m.qpos0, abs=0.02)
    scene.run(57)
    assert scene.d.qpos == pytest.approx(settled, abs=5e-4)


def test_a_stack_sleeps_and_wakes_without_sagging():
    tiers = "".join(
        free(f'type="box" size="{0.2 - 0.02 * i} {0.2 - 0.02 * i} .05"', f"0 0 {0.05 + 0.1 * i}")
        for i in range(6)
    )
    scene = wide(
        FLOOR + tiers + free('size=".05"', "2 0 .05"), "", 'sleep_tolerance="1e-6"', "sleep"
    )
    scene.run(1.5)
    assert scene.d.ntree_awake == 0
    top = scene.d.qpos[-12]
    scene.d.qvel[0] = 1e-9
    assert scene.run(0.02, lambda: scene.d.qpos[-12]) == pytest.approx(top, abs=1e-7)
    scene.d.qvel[-6] = -5
    scene.run(0.5)
    assert scene.d.ntree_awake == 7


def test_a_fast_pellet_does_not_pass_through_a_pile():
    scene = wide(pyramid(6) + free('size=".005"', "-1 0 .05"), flags="speculative")
    scene.run(0.1)
    scene.d.qvel[-6] = 150
    assert scene.run(0.04, lambda: scene.d.qpos[-7]).max() < -0.045


def test_the_chain_holds():
    scene = Scene.of_model("chain/hundred.xml")
    gaps = scene.run(6, lambda: np.abs(scene.d.efc_pos[: scene.d.ne]).max())
    assert gaps.max() < 0.01 and np.median(gaps) < 2e-4
    assert scene.resumes_exactly()


def test_the_bin_fills_the_same_on_threads():
    alone, shared = Scene.of_model("pile/bin.xml"), Scene.of_model("pile/bin.xml")
    mj.mju_threadpool(shared.d, 2)
    alone.run(0.8), shared.run(0.8)
    assert alone.d.ncon > 1000
    assert np.array_equal(alone.d.qpos, shared.d.qpos)


def test_a_count_of_zero_is_refused():
    scene = wide(FLOOR + free(CUBE, "0 0 .04"))
    scene.m.opt.wide_substeps = 0
    with pytest.raises(mj.FatalError, match="wide_substeps"):
        scene.run(0.01)


def test_the_bin_settles_and_sleeps():
    scene = Scene.of_model("pile/bin.xml")
    scene.run(4)
    assert scene.d.ntree_awake == 0
    assert np.abs(scene.d.xpos[:, :2]).max() < 0.5
