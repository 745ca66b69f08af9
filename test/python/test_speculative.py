"""With the flag speculative nothing passes through, and maxrecovery undoes overlaps gently."""

import numpy as np
import pytest
import supple as mj
from scenes import FLOOR, G, Scene, free

WEIGHTLESS = 'gravity="0 0 0"'
WALL = '<geom type="box" size=".001 1 1" pos="1 0 0"/>'
BALL = 'size=".005"'
GEM = '<asset><mesh name="gem" scale=".006 .005 .008" vertex="1 0 0 -1 0 0 0 1 0 0 -1 0 0 0 1 0 0 -1"/></asset>'  # noqa: E501
SHAPES = {
    "sphere": BALL,
    "capsule": 'type="capsule" size=".004 .015"',
    "box": 'type="box" size=".004 .006 .01"',
    "cylinder": 'type="cylinder" size=".006 .01"',
    "ellipsoid": 'type="ellipsoid" size=".004 .006 .01"',
    "mesh": 'type="mesh" mesh="gem"',
}


def speculative(world, rest="", option=WEIGHTLESS, flags=""):
    return Scene(world, rest, option, f"speculative {flags}")


def clearance(scene, first=0, second=1):
    mj.mj_kinematics(scene.m, scene.d)
    return mj.mj_geomDistance(scene.m, scene.d, first, second, 10, None)


@pytest.mark.parametrize("shape", SHAPES)
def test_tumbling_pellets_stop_at_a_thin_wall(shape):
    scene = speculative(WALL + free(SHAPES[shape]), GEM)
    random = np.random.default_rng(0)
    for _ in range(12):
        mj.mj_resetData(scene.m, scene.d)
        scene.d.qpos[3:] = random.normal(size=4)
        speed = random.uniform(20, 200)
        scene.d.qvel[:] = speed, *random.uniform(-0.3, 0.3, 2) * speed, *random.normal(0, 50, 3)
        seen = scene.run(0.08, lambda: [scene.d.qpos[0], clearance(scene)])
        assert seen[:, 0].max() < 0.999
        assert -0.004 < seen[:, 1].min() < 0.001


@pytest.mark.parametrize(
    ("option", "flags"),
    [
        ('cone="elliptic"', ""),
        ('solver="CG"', ""),
        ('solver="PGS"', ""),
        ('solver="Wide"', ""),
        ('noslip_iterations="3"', ""),
        ('integrator="RK4"', ""),
        ('integrator="implicitfast"', ""),
        ('integrator="discrete"', ""),
        ('integrator="discrete" maxrecovery=".1"', "hard"),
    ],
)
def test_it_combines_with_other_options(option, flags):
    scene = speculative(WALL + free(BALL), option=f"{WEIGHTLESS} {option}", flags=flags)
    scene.d.qvel[0] = 120
    assert scene.run(0.1, lambda: scene.d.qpos[0]).max() == pytest.approx(0.994, abs=1e-3)
    assert abs(scene.d.qvel[0]) < 0.05


def test_the_contact_keeps_its_gap_and_does_not_pile_up():
    scene = speculative(WALL + free(BALL, ".9 0 0"))
    scene.d.qvel[0] = 120
    mj.mj_forward(scene.m, scene.d)
    mj.mj_forwardSkip(scene.m, scene.d, mj.mjtStage.mjSTAGE_VEL, 0)
    assert scene.d.contact.dist == pytest.approx([0.094])
    scene.d.qvel[0] = 1
    mj.mj_forwardSkip(scene.m, scene.d, mj.mjtStage.mjSTAGE_POS, 0)
    assert scene.d.ncon == 0


@pytest.mark.parametrize("obstacle", ['size=".05"', 'type="box" size=".05 .05 .05"'])
def test_a_near_miss_is_not_deflected(obstacle):
    scene = speculative(f'<geom {obstacle} pos="1 .0551 0"/>' + free(BALL))
    scene.d.qvel[0] = 120
    scene.run(0.02)
    assert list(scene.d.qvel) == [120, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
def test_a_glancing_blow_obeys_coulomb(cone):
    rest = '<default><geom friction=".3"/></default>'
    scene = speculative(FLOOR + free(BALL, "0 0 .1"), rest, f'{WEIGHTLESS} cone="{cone}"')
    scene.d.qvel[:3] = 100, 0, -20
    scene.run(0.008)
    assert scene.d.qvel[:3] == pytest.approx([100 - 0.3 * 20, 0, 0], abs=0.1)


def test_two_pellets_meet_head_on_and_keep_their_momentum():
    scene = speculative(free(f'{BALL} mass="1"') + free(f'{BALL} mass="3"', "1 0 0"))
    scene.d.qvel[[0, 6]] = 90, -70
    scene.run(0.02)
    assert scene.d.qvel[[0, 6]] == pytest.approx(-30, abs=0.05)
    assert scene.d.qpos[7] - scene.d.qpos[0] == pytest.approx(0.01, abs=1e-3)


@pytest.mark.parametrize("flags", ["", "sleep"])
def test_a_struck_ball_is_not_knocked_through_the_wall_behind_it(flags):
    scene = speculative(WALL + free(BALL, ".98 0 0") + free(f'{BALL} mass="1"'), flags=flags)
    scene.run(0.1)
    assert scene.d.ntree_awake == (0 if flags else 2)
    scene.d.qvel[6] = 100
    seen = scene.run(0.05, lambda: scene.d.qpos[[0, 7]])
    assert seen.max(axis=0) == pytest.approx([0.994, 0.984], abs=0.2 * (0.006 + 0.01) + 1e-5)


@pytest.mark.parametrize("joint", ['type="ball"', 'axis="0 0 1" damping=".5"'])
@pytest.mark.parametrize("integrator", ["Euler", "implicitfast", "discrete"])
def test_a_whirling_rod_stops_at_a_wire(joint, integrator):
    scene = speculative(
        f"""<geom type="capsule" size=".002 1" pos="0 .4 0"/>
        <body><joint {joint}/><geom type="capsule" size=".004" fromto="0 0 0 .5 0 0" mass="1"/>
        </body>""",
        option=f'{WEIGHTLESS} integrator="{integrator}"',
    )
    scene.d.qvel[-1] = 150
    seen = scene.run(0.1, lambda: [clearance(scene), scene.d.geom_xpos[1, 0]])
    assert seen[:, 0].min() == pytest.approx(0, abs=1.5e-3)
    assert seen[:, 1].min() > 0


def test_a_thin_paddle_carries_a_ball_along():
    paddle = """<body><joint type="slide" axis="1 0 0"/>
      <geom type="box" size=".001 .1 .1" mass="1000"/></body>"""
    scene = speculative(paddle + free(BALL, ".5 0 0"))
    scene.d.qvel[0] = 60
    assert scene.run(0.05, lambda: scene.d.qpos[1] - scene.d.qpos[0]).min() > 0.005
    assert scene.d.qvel[1] == pytest.approx(60, abs=0.1)


def test_a_pellet_stops_on_terrain():
    rest = """<asset><hfield name="h" nrow="3" ncol="3" size="1 1 .05 .001"
      elevation="0 0 0  0 1 0  0 0 0"/></asset>"""
    scene = speculative('<geom type="hfield" hfield="h"/>' + free(BALL, ".3 .2 1"), rest)
    scene.d.qvel[2] = -150
    assert scene.run(0.03, lambda: scene.d.qpos[2]).min() > 0.02


def test_a_heavy_load_does_not_press_a_ball_through_a_shelf():
    scene = speculative('<geom type="box" size=".3 .3 .002"/>' + free(BALL, "0 0 .007"), option="")
    scene.d.xfrc_applied[1, 2] = -1000 * G * scene.m.body_mass[1]
    scene.run(3)
    assert 0.005 < scene.d.qpos[2] < 0.007


def test_gentle_contact_is_as_soft_as_without_the_flag():
    heights = []
    for flags in ("", "speculative"):
        scene = Scene(FLOOR + free('type="box" size=".1 .1 .1"', "0 0 .3"), flags=flags)
        scene.run(1.5)
        heights.append(scene.d.qpos[2])
    assert heights[0] == pytest.approx(heights[1], abs=1e-7)


def test_filters_and_explicit_pairs_are_honored():
    ghost = WALL.replace("/>", ' name="wall" contype="0" conaffinity="0"/>')
    pair = '<contact><pair geom1="wall" geom2="ball"/></contact>'
    for rest, stopped in (("", False), (pair, True)):
        scene = speculative(ghost + free(f'name="ball" {BALL}'), rest)
        scene.d.qvel[0] = 120
        scene.run(0.02)
        assert (scene.d.qpos[0] < 1) == stopped


def test_the_range_stops_all_its_pellets():
    scene = Scene.of_model("speculative/range.xml")
    assert scene.resumes_exactly()
    assert scene.run(1, lambda: scene.d.qpos[[0, 7, 14]]).max() < 0.7
    assert scene.d.body("marble").xpos[2] == pytest.approx(0.107, abs=1e-3)


@pytest.mark.parametrize("geom", ['size=".3"', 'type="cylinder" size=".3 .3"'])
@pytest.mark.parametrize(
    ("option", "flags"),
    [
        ("", ""),
        ('cone="elliptic"', ""),
        ('solver="Wide"', ""),
        ('integrator="discrete"', ""),
        ("", "hard speculative"),
    ],
)
def test_a_buried_body_rises_at_the_recovery_speed(geom, option, flags):
    scene = Scene(FLOOR + free(geom, "0 0 .05"), option=f'maxrecovery=".3" {option}', flags=flags)
    assert scene.run(1.5, lambda: scene.d.qvel[2]).max() == pytest.approx(0.3, abs=0.01)
    assert scene.d.qpos[2] == pytest.approx(0.3, abs=1e-3)


def test_the_buried_model_parts_gently():
    scene = Scene.of_model("speculative/buried.xml")
    assert scene.run(3, lambda: scene.d.qvel[2::6]).max() < 0.45
    assert scene.d.contact.dist.min() > -1e-3
