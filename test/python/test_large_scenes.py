"""Large scenes take short cuts, which must give what the plain way gives."""

import numpy as np
import pytest
import supple

FLOOR = '<geom type="plane" size="0 0 1"/>'


def load(bodies, rest=""):
    model = supple.MjModel.from_xml_string(
        f"<mujoco>{rest}<worldbody>{bodies}</worldbody></mujoco>"
    )
    data = supple.MjData(model)
    supple.mj_forward(model, data)
    return model, data


def text(numbers):
    return " ".join(map(str, numbers))


def balls(rng, count, spread, radius=0.1):
    """Geoms, of which every hundredth is large."""
    return [
        f'<geom size="{radius * (12 if i % 100 == 99 else rng.uniform(0.5, 1.5))}"'
        f' margin="{rng.choice([0, 0.02])}" pos="{text(rng.uniform(-1, 1, 3) * spread)}"/>'
        for i in range(count)
    ]


def free(geoms, pos=(0, 0, 0)):
    return f'<body pos="{text(pos)}"><freejoint/>{geoms}</body>'


def assert_finds_what_touches(model, data):
    """For spheres, and perhaps the floor as the first geom."""
    supple.mj_collision(model, data)
    centers, reach = data.geom_xpos, model.geom_size[:, 0] + model.geom_margin
    gaps = np.linalg.norm(centers[:, None] - centers, axis=2) - reach[:, None] - reach
    if model.geom_type[0] == supple.mjtGeom.mjGEOM_PLANE:
        gaps[0] = centers[:, 2] - reach
    welds = model.body_weldid[model.geom_bodyid]
    awake = data.body_awake[welds] == supple.mjtSleepState.mjS_AWAKE
    may_touch = (welds[:, None] != welds) & (awake[:, None] | awake)
    expected = np.argwhere(np.triu((gaps < 0) & may_touch)).tolist()
    assert len(expected) > 5
    assert sorted(np.sort(data.contact.geom, axis=1).tolist()) == expected


@pytest.mark.parametrize("spread", [(9, 9, 0.1), (0.1, 9, 9), (3, 3, 3), (90, 0.2, 0.2)])
def test_the_sweep_finds_each_pair_once(spread):
    rng = np.random.default_rng(0)
    model, data = load("".join(map(free, balls(rng, 2000, spread))))
    assert_finds_what_touches(model, data)
    data.qpos[:3], data.qpos[7:10] = 1e9, -1e7
    supple.mj_kinematics(model, data)
    assert_finds_what_touches(model, data)


def room(rng, options=""):
    walls = "".join(balls(rng, 600, (4, 4, 1)))
    shelves = [f'<body pos="{x} 0 1">{"".join(balls(rng, 30, 0.5))}</body>' for x in range(3)]
    things = [
        free("".join(balls(rng, 25, 0.3, 0.06)), rng.uniform(-2, 2, 3) * (1, 1, 0.3))
        for _ in range(12)
    ]
    return load(FLOOR + walls + "".join(shelves + things), options)


def test_culling_by_bodies_loses_no_contact_even_after_edits():
    rng = np.random.default_rng(1)
    model, data = room(rng)
    assert_finds_what_touches(model, data)
    model.geom_pos[1:] += rng.normal(0, 0.3, (model.ngeom - 1, 3))
    model.geom_size[1:] *= 1.3
    model.geom_rbound[:] *= 1.3
    supple.mj_kinematics(model, data)
    assert_finds_what_touches(model, data)


def test_a_body_that_is_awake_finds_those_that_sleep():
    rng = np.random.default_rng(2)
    sleepers = "".join(
        f'<body pos="{i % 20 * 0.3} {i // 20 * 0.3} .2" sleep="init"><freejoint/>'
        '<geom size=".1"/></body>'
        for i in range(400)
    )
    model, data = load(
        FLOOR + sleepers + free("".join(balls(rng, 20, (1, 1, 0.1))), (3, 3, 5)),
        '<option><flag sleep="enable"/></option>',
    )
    data.qpos[-5] = 0.2
    supple.mj_kinematics(model, data)
    assert data.ntree_awake == 1
    assert_finds_what_touches(model, data)


@pytest.mark.parametrize("integrator", ["Euler", "implicit", "implicitfast", "RK4"])
def test_sleepers_keep_their_bits_and_take_their_geoms_along_when_moved(integrator):
    def limb(x, sleep):
        return f"""<body pos="{x} 0 1" euler="10 20 30" sleep="{sleep}">
          <joint type="ball" damping=".1"/>
          <geom size=".1" pos=".1 0 0"/><body pos=".3 0 0"><joint/><geom size=".05"/><site/>
          </body></body>"""

    options = f'<option integrator="{integrator}" density="1"><flag sleep="enable"/></option>'
    bodies = "".join(limb(x, "init" if x % 3 else "never") for x in range(7))
    model, data = load(bodies, options)
    plain_model, plain = load(bodies.replace("init", "never"), options)
    before, asleep = data.qpos.copy(), np.repeat(data.tree_awake == 0, 5)
    supple.mj_step(model, data, 20), supple.mj_step(plain_model, plain, 20)
    assert asleep.sum() == 20
    np.testing.assert_array_equal(data.qpos, np.where(asleep, before, plain.qpos))

    data.qpos[5:9] = plain.qpos[5:9] = (0, 1, 0, 0)
    data.qpos[9] = plain.qpos[9]
    supple.mj_forward(model, data), supple.mj_forward(plain_model, plain)
    assert data.ntree_awake == 4
    np.testing.assert_array_equal(data.geom_xpos[2:4], plain.geom_xpos[2:4])
    np.testing.assert_array_equal(data.site_xpos[1], plain.site_xpos[1])


@pytest.mark.parametrize("integrator", ["Euler", "implicit", "implicitfast"])
@pytest.mark.parametrize("threads", [0, 1])
def test_each_of_many_robots_moves_as_one_alone(integrator, threads):
    robot = """<body pos="0 0 .099"><freejoint/><geom type="box" size=".1 .1 .1"/><site name="s"/>
        <body pos=".3 0 0"><joint name="j" axis="0 1 0" damping=".1"/>
        <geom size=".1" pos=".1 0 0"/></body></body>
      <body pos="0 .5 .3"><geom size=".01"/><body><joint axis="1 0 0" damping=".01"/>
      <geom size=".05" pos="0 .1 0"/></body>
        <body><joint type="slide"/><geom size=".05" pos=".3 0 0"/></body></body>"""
    rest = f"""<option integrator="{integrator}" tolerance="1e-14"/>
      <actuator><position joint="j" kp="10" kv="1"/></actuator><sensor>
      <accelerometer site="s"/></sensor>"""
    ends = []
    for count in (1, 500):
        copies = f'<replicate count="{count}" offset="0 1 0" sep="_">{robot}</replicate>'
        model, data = load(FLOOR + copies, rest)
        supple.mju_threadpool(data, threads)
        data.ctrl[:] = 0.5
        supple.mj_step(model, data, 30)
        ends.append(np.hstack([data.qvel.reshape(count, -1), data.sensordata.reshape(count, -1)]))
    np.testing.assert_allclose(ends[1], np.repeat(ends[0], 500, axis=0), atol=1e-5)


def test_a_free_body_in_closed_form_agrees_with_the_recursion():
    geom = '<geom type="box" size=".1 .2 .3"/>'
    model, data = load(free(geom) + free(geom + "<body/>", (1, 0, 0)))
    assert model.body_simple[1:3].tolist() == [1, 0]
    model.dof_armature[:] = 0.3
    data.qpos[3:7] = data.qpos[10:] = (0.5, 0.1, -0.7, 0.5)
    data.qvel[:] = np.tile([1, 2, 3, 4, -5, 6], 2)
    supple.mj_forward(model, data)
    for values in (data.qfrc_bias, data.qacc):
        np.testing.assert_allclose(values[:6], values[6:], atol=1e-11)


def test_many_rays_hit_what_each_hits_alone():
    rng = np.random.default_rng(3)
    model, data = room(rng)
    origin, directions = np.array([0.3, 0.2, 0.5]), rng.normal(size=(500, 3))
    directions[:6] = np.vstack([np.eye(3), -np.eye(3)])
    geoms, distances = np.zeros(500, np.int32), np.zeros(500)
    supple.mj_multiRay(
        model, data, origin, directions.ravel(), None, 1, 1, geoms, distances, None, 500, 1e9
    )
    assert len(set(geoms)) > 5
    for direction, geom, distance in zip(directions, geoms, distances, strict=True):
        alone = np.zeros(1, np.int32)
        assert supple.mj_ray(model, data, origin, direction, None, 1, 1, alone) == distance
        assert alone[0] == geom


def test_sensors_count_their_own_contacts():
    rng = np.random.default_rng(4)
    bodies = "".join(
        f"""<body name="b{i}" pos="{text(rng.uniform(0, 1, 3))}"><freejoint/>
          <geom name="g{i}" size=".1"/>
          <site name="s{i}" size=".25"/><body pos=".15 0 0"><joint/><geom size=".08"/></body>
          </body>"""
        for i in range(60)
    )
    sensors = "".join(
        f'<contact {choice}{i}" data="found"/>'
        for i in range(60)
        for choice in ('geom1="g', 'body2="b', 'subtree1="b', 'site="s')
    )
    _, data = load(bodies, f"<sensor>{sensors}</sensor>")
    geoms, found = data.contact.geom, data.sensordata.reshape(60, 4)
    assert data.ncon > 60
    for i in range(60):
        own, in_tree = (geoms == 2 * i).any(axis=1).sum(), (geoms // 2 == i).any(axis=1).sum()
        near = (np.linalg.norm(data.contact.pos - data.site_xpos[i], axis=1) < 0.25).sum()
        assert found[i].tolist() == [own, own, in_tree, near]


def test_each_suction_cup_pulls_on_its_own_contacts():
    bodies = "".join(
        f'<body name="b{i}" pos="{i} 0 {0.099 + i % 2}"><freejoint/>'
        '<geom type="box" size=".1 .1 .1"/></body>'
        for i in range(6)
    )
    cups = "".join(f'<adhesion body="b{i}" ctrlrange="0 9"/>' for i in range(6))
    model, data = load(FLOOR + bodies, f"<actuator>{cups}</actuator>")
    data.ctrl[:] = range(1, 7)
    supple.mj_forward(model, data)
    expected = np.zeros((6, 6))
    expected[::2, 2] = (-1, -3, -5)
    np.testing.assert_allclose(data.qfrc_actuator, expected.ravel(), atol=1e-12)


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
def test_a_sparse_dual_matrix_is_the_inverse_inertia_of_the_rows(cone):
    def pair(i):
        geom = f'<geom size=".1" condim="{(1, 3, 4, 6)[i % 4]}" priority="1"/>'
        limb = f'<body pos=".1 0 .1"><joint range="1 2" frictionloss=".1"/>{geom}</body>'
        return free(geom + limb * (i % 3 == 0), (i % 8 * 0.19, i // 8, 0.099))

    model, data = load(
        FLOOR + "".join(map(pair, range(48))), f'<option solver="PGS" cone="{cone}"/>'
    )
    assert data.nefc > 256
    assert data.nA < data.nefc**2 / 4

    def dense(name, width):
        parts = (getattr(data, name + part) for part in ("", "_rownnz", "_rowadr", "_colind"))
        matrix = np.zeros((data.nefc, width))
        supple.mju_sparse2dense(matrix, *parts)
        return matrix

    jacobian = dense("efc_J", model.nv)
    response = np.zeros_like(jacobian)
    supple.mj_solveM(model, data, response, jacobian)
    expected = jacobian @ response.T + np.diag(data.efc_R)
    np.testing.assert_allclose(dense("efc_AR", data.nefc), expected, atol=1e-10)
