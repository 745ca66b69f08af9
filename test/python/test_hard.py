"""With the flag hard, friction is Coulomb's and constraints do not give."""

import numpy as np
import pytest
import supple as mj
from scenes import FLOOR, G, Scene, free, tilted_gravity

ROUGH = '<default><geom friction=".5"/></default>'
FRICTION_ANGLE = np.degrees(np.arctan(0.5))
SLAB = """<asset><mesh name="slab" scale=".1 .07 .02"
  vertex="-1 -1 -1 1 -1 -1 1 1 -1 -1 1 -1 -1 -1 1 1 -1 1 1 1 1 -1 1 1"/></asset>"""
FLAT = {
    "box": 'type="box" size=".1 .07 .02"',
    "cylinder": 'type="cylinder" size=".1 .02"',
    "mesh": 'type="mesh" mesh="slab"',
}
INTEGRATORS = ["Euler", "implicit", "implicitfast", "discrete"]


def hard(world, rest="", option="", flags=""):
    return Scene(world, rest, option, f"hard {flags}")


@pytest.mark.parametrize("shape", FLAT)
@pytest.mark.parametrize("heading", [0, 0.7])
@pytest.mark.parametrize("excess", [-0.3, 0.3, 10])
def test_a_slope_holds_up_to_the_friction_angle(shape, heading, excess):
    degrees = FRICTION_ANGLE + excess
    scene = hard(
        FLOOR + free(FLAT[shape], "0 0 .02"), ROUGH + SLAB, tilted_gravity(degrees, heading)
    )
    assert scene.run(1, lambda: scene.d.qpos[2]) == pytest.approx(0.02, abs=1e-5)
    angle = np.radians(degrees)
    speed = max(G * (np.sin(angle) - 0.5 * np.cos(angle)), 0)
    expected = speed * np.array([np.cos(heading), np.sin(heading)])
    assert scene.d.qvel[:2] == pytest.approx(expected, rel=2e-3, abs=1e-6 + 1e-3 * speed)
    assert excess > 0 or np.abs(scene.d.qpos[:2]).max() < 1e-6


@pytest.mark.parametrize(
    ("option", "flags"),
    [
        *((f'integrator="{name}"', "") for name in [*INTEGRATORS, "RK4"]),
        ('solver="CG"', ""),
        ('solver="PGS" noslip_iterations="2"', ""),
        ('solver="Wide"', ""),
        ('jacobian="sparse"', "diagexact"),
        ('maxrecovery=".1"', "speculative"),
    ],
)
def test_a_skidding_cube_stops_where_coulomb_says(option, flags):
    scene = hard(FLOOR + free('type="box" size=".04 .04 .04"', "0 0 .04"), ROUGH, option, flags)
    scene.d.qvel[:2] = 2.4, -1.8
    assert scene.run(1, lambda: scene.d.qpos[2]) == pytest.approx(0.04, abs=1e-4)
    assert scene.d.qpos[:2] == pytest.approx(np.array([0.8, -0.6]) * 9 / G, abs=5e-3)


def test_a_skidding_ball_rolls_at_five_sevenths():
    scene = hard(FLOOR + free('size=".1"', "0 0 .1"))
    scene.d.qvel[0] = 2
    assert scene.run(0.5, lambda: scene.d.qpos[2]) == pytest.approx(0.1, abs=2e-5)
    assert scene.d.qvel[[0, 4]] == pytest.approx([10 / 7, 100 / 7], rel=1e-4)


def test_spinning_friction_stops_a_top_on_time():
    scene = hard(FLOOR + free('size=".1" condim="4" friction="1 .02"', "0 0 .1"))
    scene.d.qvel[5] = 20
    scene.run(0.2)
    assert scene.d.qvel[5] == pytest.approx(20 - 0.2 * 0.02 * G / (0.4 * 0.1**2), rel=1e-3)
    scene.run(0.3)
    assert scene.d.qvel == pytest.approx(0, abs=1e-5)


def test_a_belt_brings_a_box_up_to_its_speed():
    belt = '<geom type="plane" size="0 0 1" surfacevel="1 0 0 0 0 0"/>'
    scene = hard(belt + free(FLAT["box"], "0 0 .02"), ROUGH)
    scene.run(0.1)
    assert scene.d.qvel[0] == pytest.approx(0.1 * 0.5 * G, rel=1e-3)
    scene.run(0.3)
    assert scene.d.qvel[0] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("joint", ['axis="0 1 0"', 'type="ball"'])
@pytest.mark.parametrize("share", [0.99, 1.05])
def test_dry_friction_holds_up_to_its_limit(joint, share):
    scene = hard(f"""<body><joint {joint} frictionloss="{0.5 * G / share}"/>
      <inertial pos=".5 0 0" mass="1" diaginertia=".05 .05 .05"/></body>""")
    scene.run(0.1)
    speed = 0.1 * max(0.5 * G * (1 - 1 / share), 0) / 0.3
    assert np.linalg.norm(scene.d.qvel) == pytest.approx(speed, rel=1e-3, abs=1e-9)


def test_a_light_box_bears_a_thousand_times_its_mass():
    box = 'type="box" size=".05 .05 .05"'
    scene = hard(FLOOR + free(f'{box} mass=".1"', "0 0 .05") + free(f'{box} mass="100"', "0 0 .15"))
    scene.run(1)
    assert scene.d.qpos[[2, 9]] == pytest.approx([0.05, 0.15], abs=1e-5)
    on_floor = scene.contact_forces()[scene.d.contact.geom1 == 0].sum(axis=0)
    assert on_floor == pytest.approx([0, 0, 100.1 * G], abs=1e-2)


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("joint", ['axis="0 1 0" range="-30 30"', 'type="ball" range="0 30"'])
def test_a_limit_stops_a_blow_and_holds_a_load(integrator, joint):
    scene = hard(
        f"""<body><joint {joint} damping=".2"/>
        <geom type="capsule" size=".01" fromto="0 0 0 .3 0 0" mass=".1"/></body>""",
        option=f'integrator="{integrator}"',
    )
    scene.d.xfrc_applied[1, 2] = -20
    angles = scene.run(0.5, lambda: np.arcsin(-scene.d.xmat[1, 6]))
    assert [angles.max(), angles[-1]] == pytest.approx([np.radians(30)] * 2, abs=1e-5)


def test_a_rope_keeps_its_length_as_it_swings():
    scene = hard(
        '<site name="a"/><body pos=".6 0 -.8"><freejoint/><geom size=".1"/><site name="b"/></body>',
        '<tendon><spatial range="0 1"><site site="a"/><site site="b"/></spatial></tendon>',
    )
    scene.d.xfrc_applied[1, 2] = -100
    assert scene.run(2, lambda: scene.d.ten_length[0]) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_a_weld_and_a_gear_hold_under_load(integrator):
    wheel = '<body pos="{} 2 0"><joint name="{}" damping="5"/><geom size=".1"/></body>'
    scene = hard(
        free('size=".05"', "1 0 0", 'name="a"') + wheel.format(0, "x") + wheel.format(1, "y"),
        """<equality><weld body1="a" anchor="0 0 0"/>
          <joint joint1="x" joint2="y" polycoef="0 -3"/></equality>""",
        f'integrator="{integrator}"',
    )
    scene.d.qfrc_applied[:7] = 100, 0, -300, 2, -1, 3, 20
    scene.run(0.5)
    assert scene.d.qpos[:7] == pytest.approx([1, 0, 0, 1, 0, 0, 0], abs=1e-5)
    assert scene.d.qpos[7] > 1
    assert scene.d.qpos[7] + 3 * scene.d.qpos[8] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("reach", [0.09, 0.099, 0.0999])
def test_a_wedged_box_is_held_by_a_bounded_force(reach):
    walls = "".join(f'<geom type="box" size=".05 1 1" pos="{x} 0 0"/>' for x in (-reach, reach))
    scene = hard(walls + free('type="box" size=".05 .05 .05"'))
    scene.run(1)
    before = scene.d.efc_force.max()
    scene.run(1)
    assert scene.d.efc_force.max() == pytest.approx(before, rel=0.05)
    assert before < 1e6 * (0.1 - reach)
    assert scene.d.qpos[:3] == pytest.approx(0, abs=1e-5)


def test_limbs_that_start_in_each_other_part_no_faster_than_soft_ones():
    limb = """<body pos="0 {} 0"><joint axis="1 0 0"/>
      <geom type="capsule" size=".05" fromto="0 0 0 0 0 -.4"/></body>"""
    speeds = []
    for flags in ("", "hard"):
        scene = Scene(limb.format(0) + limb.format(0.04), flags=flags)
        speeds.append(scene.run(0.2, lambda d=scene.d: np.abs(d.qvel)).max())
    assert speeds[1] < 2 * speeds[0]


def test_a_heavy_box_that_lands_on_a_light_one_comes_back_up():
    box = 'type="box" size=".05 .05 .05"'
    scene = hard(FLOOR + free(f'{box} mass=".1"', "0 0 .05") + free(f'{box} mass="100"', "0 0 .5"))
    assert scene.run(2, lambda: scene.d.qpos[9]).min() > 0.14
    assert scene.d.qpos[[2, 9]] == pytest.approx([0.05, 0.15], abs=1e-5)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_the_bench_neither_creeps_nor_opens(integrator):
    scene = Scene.of_model("hard/bench.xml")
    scene.m.opt.integrator = getattr(mj.mjtIntegrator, f"mjINT_{integrator.upper()}")
    d = scene.d
    scene.run(0.2)
    before = d.qpos.copy()
    gaps = scene.run(2, lambda: d.site("coupler").xpos - d.site("rocker").xpos)
    assert np.abs(gaps).max() < 1e-5
    assert d.qpos[:16] == pytest.approx(before[:16], abs=1e-7)
    assert scene.resumes_exactly()


def test_the_arm_carries_its_block_without_slip():
    scene = Scene.of_model("arm/arm.xml")
    scene.m.opt.enableflags |= mj.mjtEnableBit.mjENBL_HARD
    d = scene.d
    d.ctrl[6] = 0
    scene.run(0.5)

    def in_hand():
        d.ctrl[1] -= 0.001
        return d.body("hand").xmat.reshape(3, 3).T @ (d.body("block").xpos - d.body("hand").xpos)

    assert np.ptp(scene.run(1, in_hand), axis=0).max() < 2e-5
    assert d.body("block").xpos[2] > 0.2


def test_with_the_discrete_integrator_light_links_hold_a_heavy_load():
    scene = Scene.of_model("chain/chain.xml")
    scene.m.opt.enableflags |= mj.mjtEnableBit.mjENBL_HARD
    scene.m.eq_solref[:] = 0.02, 1
    scene.m.geom_conaffinity[:] = 0
    d = scene.d
    seen = scene.run(4, lambda: [np.abs(d.efc_pos).max(), np.abs(d.qvel).max()])
    assert seen[:, 0].max() < 1e-5
    assert 1 < seen[:, 1].max() < 3
