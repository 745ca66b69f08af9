"""Colliders and rays in lanes find what they find in one world."""

import numpy as np
import pytest
import supple
from supple.batch import Batch, SimulationError
from worlds import twins

WORLDS = 131
SHAPES = {
    "sphere": 'size=".06"',
    "capsule": 'type="capsule" size=".03 .12"',
    "ellipsoid": 'type="ellipsoid" size=".05 .08 .04"',
    "cylinder": 'type="cylinder" size=".05 .06"',
    "box": 'type="box" size=".1 .07 .05"',
    "mesh": 'type="mesh" mesh="pebble"',
}
GROUNDS = {
    "block": 'type="box" size=".15 .12 .1" pos="0 0 -.1"',
    "hills": 'type="hfield" hfield="hills" pos="0 0 -.03"',
    "rock": 'type="mesh" mesh="rock" pos="0 0 -.1"',
}
each_precision = pytest.mark.parametrize(
    ("precision", "slack"), [("double", 1e-6), ("single", 1e-4)]
)


def scene(world):
    elevation = " ".join(map(str, np.random.default_rng(0).random(81)))
    return supple.MjModel.from_xml_string(f"""<mujoco><asset>
      <mesh name="pebble" builtin="supersphere" params="12 .6 .6" scale=".08 .05 .04"/>
      <mesh name="rock" builtin="supersphere" params="14 .4 .4" scale=".2 .2 .1"/>
      <hfield name="hills" nrow="9" ncol="9" size=".4 .4 .05 .1" elevation="{elevation}"/>
    </asset><worldbody>{world}</worldbody></mujoco>""")


def scattered(model, precision, height):
    """Every third world has its bodies nearly level."""
    batch, random = Batch(model, WORLDS, nthread=1, precision=precision), np.random.default_rng(1)
    poses = batch.qpos.reshape(WORLDS, -1, 7).copy()
    poses[..., :3] = random.uniform(
        [-0.15, -0.15, height], [0.15, 0.15, 0.13], poses[..., :3].shape
    )
    turns = random.normal(size=poses[..., 3:].shape)
    turns[::3] = [1, 0, 0, 0.2] + 1e-3 * turns[::3]
    poses[..., 3:] = turns / np.linalg.norm(turns, axis=-1, keepdims=True)
    batch.qpos = poses.reshape(WORLDS, -1)
    assert batch.nlane > 1
    return batch


@each_precision
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("ground", GROUNDS)
def test_contacts(ground, shape, precision, slack):
    model = scene(f"<geom {GROUNDS[ground]}/><body><freejoint/><geom {SHAPES[shape]}/></body>")
    batch = scattered(model, precision, 0.03)
    counts, distances = batch.bind("ncon"), batch.contacts(32).dist
    worlds = twins(batch)
    batch.forward()
    compared = 0
    for (own, data), count, found in zip(worlds, counts.ravel(), distances, strict=True):
        supple.mj_forward(own, data)
        # Deeper, the last bit of a pose decides which points a search ends at.
        if data.contact.dist.min(initial=0) < -0.02:
            continue
        compared += count > 0
        assert count == data.ncon
        np.testing.assert_allclose(np.sort(found[:count]), np.sort(data.contact.dist), 0, slack)
    assert compared >= 8


@each_precision
@pytest.mark.parametrize("ground", [*GROUNDS.values(), 'type="plane" size=".3 0 1"'])
def test_rays(ground, precision, slack):
    bodies = "".join(
        f'<body><freejoint/><geom {shape} group="{i % 2}"/></body>'
        for i, shape in enumerate(SHAPES.values())
    )
    batch = scattered(scene(f"<geom {ground}/>{bodies}"), precision, -0.1)
    random = np.random.default_rng(2)
    origins = random.uniform(-0.5, 0.5, (WORLDS, 19, 3))
    directions = random.uniform(-0.2, 0.2, origins.shape) - origins
    directions[:, :4] = [[0, 0, -1], [1, 0, 0], [0, -2, 0], [0, 0, 1]]
    excluded = random.integers(-1, 7, origins.shape[:2])
    seen = set()
    for groups, static in [(None, True), (np.array([0, 1, 0, 0, 0, 0], np.uint8), False)]:
        found = batch.ray(origins, directions, groups, static, excluded, normal=True)
        for world, (model, data) in enumerate(twins(batch)):
            supple.mj_kinematics(model, data)
            for r in range(origins.shape[1]):
                at, geom, normal = (world, r), np.zeros(1, np.int32), np.zeros(3)
                ray = origins[at], directions[at], groups, static, excluded[at]
                distance = supple.mj_ray(model, data, *ray, geom, normal)
                assert found[1][at] == geom[0]
                assert found[0][at] == pytest.approx(distance, abs=slack)
                assert found[2][at] == pytest.approx(normal, abs=30 * slack)
                seen.add(geom[0])
    assert seen == set(range(-1, 7))


def test_a_ray_with_no_direction_fails_in_its_own_world():
    batch = Batch(scene(f"<geom {GROUNDS['block']}/>"), 3)
    with pytest.raises(SimulationError, match="direction") as raised:
        batch.ray([0, 0, 1], [[[0, 0, -1]], [[0, 0, 0]], [[0, 0, -1]]])
    assert list(raised.value.ids) == [1]


@pytest.mark.parametrize("for_each_world", [False, True])
def test_a_geom_that_grows_between_calls_touches_what_it_was_clear_of(for_each_world):
    model = scene(f"""<geom {GROUNDS["rock"]} euler="0 0 45"/>
      <body pos=".19 .19 -.05" gravcomp="1"><freejoint/><geom {SHAPES["cylinder"]}/></body>""")
    batch = Batch(model, WORLDS, nthread=1)
    counts = batch.bind("ncon")
    for radius, touches in [(0.065, False), (0.08, True)]:
        if for_each_world:
            batch.expand("geom_size")[:, 1, 0] = radius
        else:
            model.geom_size[1, 0] = radius
            batch.set_models(model)
        batch.step(nstep=2)
        assert (counts > 0).ravel().tolist() == [touches] * WORLDS
