"""Moving and sticky surfaces, the sensors of contact, rays and sleep, against MuJoCo."""

import numpy as np
import pytest
import supple
from twins import Twins

COMPAT = True
WEDGE = 'vertex="0 0 0  2 0 0  0 3 0  2 3 0  0 0 -1  2 0 -0.5  0 3 -0.2"'


def scene(world, rest="", option=""):
    return Twins(f"""<mujoco><option tolerance="1e-14" {option}/>{rest}
      <worldbody>{world}</worldbody></mujoco>""")


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("condim", [1, 3, 6])
@pytest.mark.parametrize("height", [0.099, 0.105])
def test_moving_and_sticky_surfaces(cone, condim, height):
    twins = scene(
        f"""<geom type="plane" size="0 0 1" euler="0 0 30" surfacevel="1 2 3 .4 .5 .6" adhesion="2"
              gap="0.01" condim="1"/>
        <body pos="0.5 0 {height}"><freejoint/>
          <geom size="0.1" condim="{condim}" adhesion="3" surfacevel="0 0 0 0 2 0"/></body>""",
        option=f'cone="{cone}"',
    )
    twins.call("mj_forward")
    twins.expect_same_data("nefc efc_vel efc_aref qfrc_adhesion qfrc_passive qacc", 1e-6)
    twins.call("mj_step", 30)
    twins.expect_same_data("qpos qvel", 1e-5)


def test_a_mesh_keeps_the_surface_velocity_that_it_was_given():
    twins = scene(
        """<geom type="mesh" mesh="m" surfacevel="0.3 0.1 0 0 0 0.5"/>
        <body pos="1 1 0.099"><freejoint/><geom size="0.1"/></body>""",
        f'<asset><mesh name="m" {WEDGE}/></asset>',
    )
    twins.call("mj_forward")
    twins.expect_same_data("qacc", 1e-3)


PILE = """
<geom name="floor" type="plane" size="0 0 1"/><site name="zone" pos="0.1 0 0" size="0.15"/>
<body name="left" pos="-0.098 0 0.097"><freejoint/><geom name="left" size="0.1" condim="4"/>
  <body name="tip" pos="-0.2 0 -0.049"><joint/><geom size="0.05"/></body></body>
<body name="right" pos="0.098 0 0.098"><freejoint/><geom size="0.1" condim="6"/></body>"""


@pytest.mark.parametrize("reduce", ["mindist", "maxforce", "netforce"])
@pytest.mark.parametrize(
    "match",
    [
        "",
        'geom1="left"',
        'body2="left"',
        'subtree1="left" geom2="floor"',
        'body1="right" subtree2="left"',
        'site="zone"',
        'site="zone" body2="left"',
        'subtree1="world" subtree2="world"',
        'body1="tip" body2="right"',
    ],
)
def test_contact_sensor(match, reduce):
    fields = "found force torque dist pos normal tangent"
    twins = scene(
        PILE, f'<sensor><contact {match} reduce="{reduce}" num="3" data="{fields}"/></sensor>'
    )
    twins.shake(np.random.default_rng(0), 0, 0.02)
    twins.call("mj_forward")
    twins.expect_same_model("sensor_dim sensor_intprm sensor_objtype sensor_reftype")
    twins.expect_same_data("sensordata", 1e-6)


@pytest.mark.parametrize("other", ['type="capsule" size="0.1 1" zaxis="1 0 0"', 'size="0.1"'])
def test_tactile_sensor(other):
    twins = scene(
        f"""<geom {other} pos="0 0 -0.1"/>
        <body pos="0.01 0 0.08" euler="5 0 20"><freejoint/><geom size="0.1"/>
          <geom name="pad" type="mesh" mesh="pad" contype="0" conaffinity="0" mass="0"/></body>""",
        """<asset><mesh name="pad" builtin="wedge" params="5 4 30 20 0" scale=".1 .1 .1"/></asset>
        <sensor><tactile geom="pad" mesh="pad"/></sensor>""",
    )
    twins.set(qvel=[1, 2, 3, 4, 5, 6])
    twins.call("mj_forward")
    assert twins.data.sensordata.reshape(3, -1).any(axis=1).all()
    twins.expect_same_data("sensordata", 1e-5)


def test_rays():
    twins = scene(
        """<geom type="mesh" mesh="m" pos="-1 -1 1" euler="10 20 0"/>
        <geom type="hfield" hfield="h" pos="0 0 -1"/><geom size="0.5" pos="0 9 3"/>
        <geom type="capsule" size="0.3 0.5" pos="2 0 2"/>""",
        f"""<asset><mesh name="m" {WEDGE}/>
        <hfield name="h" nrow="2" ncol="3" size="4 4 1 1" elevation="0 1 3 2 0 1"/></asset>""",
    )
    twins.call("mj_forward")
    eye, count = np.array([0.1, 0.2, 3]), 200
    directions = np.random.default_rng(0).normal(size=(count, 3))
    directions[0] = [0, 1, 0]
    results = []
    for engine, m, d in twins.sides:
        geoms, distances, normals = np.zeros(count, np.int32), np.zeros(count), np.zeros(3 * count)
        engine.mj_multiRay(
            m, d, eye, directions.ravel(), None, True, -1, geoms, distances, normals, count, 6
        )
        alone = [
            [
                engine.mj_rayMesh(m, d, 0, eye, ray),
                engine.mj_rayHfield(m, d, 1, eye, ray),
                engine.mju_rayGeom(d.geom_xpos[3], d.geom_xmat[0], [1, 0.5, 0.4], eye, ray, 6),
            ]
            for ray in directions
        ]
        results.append(np.concatenate([geoms, distances, normals, np.ravel(alone)]))
    assert set(results[0][:count]) == {-1, 0, 1, 3}
    np.testing.assert_allclose(*results, atol=1e-5)


def test_trees_sleep_and_wake_at_the_same_steps():
    twins = scene(
        """<geom type="plane" size="0 0 1"/>
        <body pos="0 0 0.1"><freejoint/><geom size="0.1"/><site name="skin" size="0.11"/></body>
        <body pos="0 0 0.3"><freejoint/><geom size="0.1"/></body>
        <body pos="0 0 1.5"><freejoint/><geom size="0.1"/></body>
        <body pos="1 0 1" sleep="init"><freejoint/><geom size="0.1"/></body>""",
        '<option><flag sleep="enable"/></option><sensor><touch site="skin"/></sensor>',
    )
    seen = set()
    for step in range(900):
        if step == 700:
            twins.set(qfrc_applied=np.where(np.arange(24) == 20, -0.0, 0.0))
        twins.call("mj_step")
        twins.expect_same_data("tree_awake body_awake nv_awake ncon qpos sensordata", 1e-5)
        seen.add(tuple(twins.data.tree_awake))
    assert seen == {(1, 1, 1, 0), (0, 0, 1, 0), (0, 0, 0, 0), (0, 0, 0, 1)}
    assert twins.data.body_awake[0] == supple.mjtSleepState.mjS_STATIC
