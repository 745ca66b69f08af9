"""With no option set, nothing passes through, and an impact keeps what `restitution` says."""

import numpy as np
import pytest
import supple as mj
from plain import FLOOR, SLIDES, G, each_setting, load, run
from supple import rollout

WALL = '<geom type="box" size=".002 2 2" pos="1 0 0"/>'
WEIGHTLESS = 'gravity="0 0 0"'
SHAPES = {
    "sphere": 'size=".01"',
    "box": 'type="box" size=".01 .008 .005"',
    "capsule": 'type="capsule" size=".005 .01"',
    "cylinder": 'type="cylinder" size=".01 .004"',
    "ellipsoid": 'type="ellipsoid" size=".01 .008 .006"',
}
FLAGS = {
    "soft": 0,
    "hard": int(mj.mjtEnableBit.mjENBL_HARD),
    "speculative": int(mj.mjtEnableBit.mjENBL_SPECULATIVE),
    "both": int(mj.mjtEnableBit.mjENBL_HARD) | int(mj.mjtEnableBit.mjENBL_SPECULATIVE),
}


def ball(pos, attributes=""):
    return f'<body pos="{pos}"><freejoint/><geom size=".05" {attributes}/></body>'


@each_setting
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_pellet_stops_at_a_thin_wall(option, shape):
    m, d = load(f"{WALL}<body><freejoint/><geom {shape}/></body>", option=f"{WEIGHTLESS} {option}")
    random = np.random.default_rng(0)
    for speed in [2, 10, 100]:
        mj.mj_resetData(m, d)
        d.qpos[[0, 3, 4, 5, 6]] = 1 - random.uniform(0.03, 0.1), *random.normal(size=4)
        d.qvel = speed, *random.uniform(-0.1, 0.1, 2) * speed, *random.normal(0, 5, 3)
        assert run(m, d, 0.1, lambda: d.qpos[0]).max() < 1


def test_mujocos_pellet_passes():
    pellet = f"<body><freejoint/><geom {SHAPES['sphere']}/></body>"
    m, d = load(WALL + pellet, option=f'{WEIGHTLESS} compat="4.2"')
    d.qvel[0] = 30
    assert run(m, d, 0.1, lambda: d.qpos[0]).max() > 2


@each_setting
def test_a_ball_stays_on_a_thin_shelf(option):
    shelf = '<geom type="box" size=".5 .5 .001"/>'
    m, d = load(f'{shelf}<body pos="0 0 2"><freejoint/><geom size=".01"/></body>', option=option)
    run(m, d, 2)
    assert d.qpos[2] == pytest.approx(0.011, abs=1e-3)


def test_two_pellets_that_meet_keep_their_momentum():
    pellet = '<body pos="{} 0 0"><freejoint/><geom size=".005" mass="{}"/></body>'
    m, d = load(pellet.format(0, 1) + pellet.format(0.53, 3), option=WEIGHTLESS)
    d.qvel[[0, 6]] = 40, -20
    run(m, d, 0.05)
    assert d.qpos[0] < d.qpos[7]
    assert d.qvel[0] + 3 * d.qvel[6] == pytest.approx(-20)


@pytest.mark.parametrize(
    "blade",
    [
        'type="box" size=".1 .003 .01"',
        'type="ellipsoid" size=".1 .003 .01"',
        'type="capsule" size=".003" fromto="-.1 0 0 .1 0 0"',
        'type="cylinder" size=".003" fromto="-.1 0 0 .1 0 0"',
    ],
)
def test_a_blade_that_only_turns_stops_at_a_thin_wall(blade):
    model = mj.MjModel.from_xml_string(
        f"""<mujoco><option {WEIGHTLESS}/><worldbody>{WALL}
        <body pos=".93 0 0"><joint axis="0 0 1"/><geom {blade}/></body>
        </worldbody></mujoco>"""
    )
    data = mj.MjData(model)
    touching = np.arccos(0.068 / 0.1)
    starts = np.array([[0, touching + lead, -150] for lead in np.linspace(0.04, 0.6, 16)])
    in_lanes = rollout.rollout(model, data, starts, nstep=4)[0]
    for start, states in zip(starts, in_lanes, strict=True):
        mj.mj_resetData(model, data)
        data.qpos, data.qvel = start[1:]
        for state in states:
            mj.mj_step(model, data)
            assert data.qpos[0] > touching - 0.05
            assert state[1] == pytest.approx(data.qpos[0], abs=1e-6)


def test_a_near_miss_is_not_touched():
    m, d = load('<geom size=".05" pos="1 .101 0"/>' + ball("0 0 0"), option=WEIGHTLESS)
    d.qvel[0] = 170
    run(m, d, 0.02)
    assert d.qvel.tolist() == [170, 0, 0, 0, 0, 0]


def test_an_ordinary_landing_is_mujocos():
    paths = []
    for option in ["", 'compat="4.2"']:
        m, d = load(FLOOR + ball("0 0 .3"), option=option)
        paths.append(run(m, d, 0.25, lambda d=d: d.qpos[2]))
    assert paths[0].min() < 0.04
    assert paths[0] == pytest.approx(paths[1], abs=1e-12)


@each_setting
@pytest.mark.parametrize("flags", FLAGS.values(), ids=FLAGS)
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_ball_bounces_to_the_square_of_its_restitution(option, flags, share):
    m, d = load(FLOOR + ball("0 0 1.05", f'restitution="{share}"'), option=option)
    m.opt.enableflags |= flags
    fall = np.sqrt(2 / G)
    run(m, d, 1.1 * fall)
    top = run(m, d, 1.3 * share * fall, lambda: d.qpos[2]).max() - 0.05
    assert top == pytest.approx(share**2, rel=0.02)


def test_a_bouncing_ball_comes_to_rest():
    m, d = load(FLOOR + ball("0 0 .3", 'restitution=".7"'))
    run(m, d, 3)
    assert d.qpos[2] == pytest.approx(0.05, abs=1e-3)
    assert d.qvel == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("rest", "share"),
    [("", 0.8), ('<contact><pair geom1="a" geom2="b" restitution=".3"/></contact>', 0.3)],
)
def test_the_larger_restitution_counts_unless_a_pair_has_its_own(rest, share):
    world = ball("0 0 0", 'name="a" restitution=".8"') + ball(".2 0 0", 'name="b" restitution=".1"')
    m, d = load(world, rest, WEIGHTLESS)
    d.qvel[0] = 2
    run(m, d, 0.2)
    assert d.qvel[[0, 6]] == pytest.approx([1 - share, 1 + share], abs=1e-3)


def test_a_blow_runs_along_a_row_of_balls():
    row = "".join(ball(f"{0.1 * i + 0.1 * (i > 0)} 0 0", 'restitution="1"') for i in range(5))
    m, d = load(row, option=WEIGHTLESS)
    d.qvel[0] = 1
    run(m, d, 0.3)
    assert d.qvel[::6] == pytest.approx([0, 0, 0, 0, 1], abs=0.02)


def test_restitution_is_saved_and_checked():
    body = ball("0 0 0", 'restitution=".4"')
    spec = mj.MjSpec.from_string(f"<mujoco><worldbody>{body}</worldbody></mujoco>")
    assert mj.MjModel.from_xml_string(spec.to_xml()).geom_restitution.tolist() == [0.4]
    for wrong in [-0.1, 1.5]:
        with pytest.raises(ValueError, match="restitution"):
            load(ball("0 0 0", f'restitution="{wrong}"'))


@pytest.mark.parametrize("stiffness", [1e4, 1e5, 1e7])
def test_an_undamped_contact_gains_no_energy(stiffness):
    springy = f'size=".05" priority="1" condim="1" solref="{-stiffness} 0"'
    m, d = load(f'{FLOOR}<body pos="0 0 .55">{SLIDES}<geom {springy}/></body>')
    assert run(m, d, 20, lambda: d.qpos[2]).max() < 0.555
