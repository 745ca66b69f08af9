"""A shape that is pressed into a height field has a contact, of the true depth and direction."""

import numpy as np
import pytest
import supple

HEIGHT = 0.3
SHAPES = {
    "sphere": 'size=".03"',
    "capsule": 'size=".012 .04"',
    "ellipsoid": 'size=".04 .03 .025"',
    "cylinder": 'size=".035 .025"',
    "box": 'size=".04 .03 .025"',
    "mesh": 'mesh="rock"',
}
ROCK = np.random.default_rng(0).normal(size=(40, 3))
ROCK *= [0.045, 0.035, 0.03] / np.linalg.norm(ROCK, axis=1, keepdims=True)

each_shape = pytest.mark.parametrize("shape", SHAPES)
each_grid = pytest.mark.parametrize("samples", [7, 31, 121])  # cells of 100, 20 and 5 mm


def terrain(shape, heights, base=0.5, scale=1):
    """A field over [-0.3, 0.3]^2, and a free body."""
    model = supple.MjModel.from_xml_string(f"""<mujoco>
      <option><flag energy="enable"/></option>
      <asset>
        <hfield name="h" nrow="{len(heights)}" ncol="{len(heights)}" size=".3 .3 {HEIGHT} {base}"/>
        <mesh name="rock" vertex="{" ".join(map(str, ROCK.ravel()))}"/>
      </asset>
      <worldbody><geom type="hfield" hfield="h"/>
        <body><freejoint/><geom type="{shape}" {SHAPES[shape]}/></body>
      </worldbody></mujoco>""")
    model.hfield_data[:] = heights.ravel()
    model.geom_size[1] *= scale
    return model, supple.MjData(model)


def step(samples):
    """It rises over one cell, from x = 0."""
    return np.tile(np.arange(samples) > samples // 2, (samples, 1))


def lowest_along(model, data, directions):
    """The least of n . x over the shape, for each row n."""
    local, size = directions @ data.geom_xmat[1].reshape(3, 3), model.geom_size[1]
    axial = np.abs(local[:, 2]) * size[1]
    reach = {
        supple.mjtGeom.mjGEOM_SPHERE: size[0],
        supple.mjtGeom.mjGEOM_CAPSULE: size[0] + axial,
        supple.mjtGeom.mjGEOM_ELLIPSOID: np.linalg.norm(local * size, axis=1),
        supple.mjtGeom.mjGEOM_CYLINDER: size[0] * np.linalg.norm(local[:, :2], axis=1) + axial,
        supple.mjtGeom.mjGEOM_BOX: np.abs(local) @ size,
        supple.mjtGeom.mjGEOM_MESH: (-local @ model.mesh_vert.T).max(axis=1),
    }[supple.mjtGeom(int(model.geom_type[1]))]
    return directions @ data.geom_xpos[1] - reach


def gaps_to_block(model, data, cell, normals):
    return lowest_along(model, data, normals) - normals @ [cell, 0, HEIGHT]


def distance_to_block(model, data, cell):
    """The raised half is a convex wedge: its distance is the widest gap over its edge's normals."""
    low, high = 0, np.arctan2(HEIGHT, cell)
    for _ in range(2):
        angles = np.linspace(low, high, 201)
        normals = np.stack([-np.sin(angles), 0 * angles, np.cos(angles)], axis=1)
        gaps = gaps_to_block(model, data, cell, normals)
        best = gaps.argmax()
        low, high = angles[max(best - 1, 0)], angles[min(best + 1, 200)]
    return gaps[best], normals[best]


def deepest(data):
    assert data.ncon > 0
    return -data.contact.dist.min()


@each_shape
@each_grid
@pytest.mark.parametrize("place", ["foot", "wall", "edge"])
def test_depth_in_a_step(shape, samples, place):
    model, data = terrain(shape, step(samples))
    cell, random = 0.6 / (samples - 1), np.random.default_rng(1)
    for depth in np.tile([0.0005, 0.004, 0.015], 15):
        z = {"foot": 0, "wall": 0.15, "edge": random.uniform(0.27, 0.36)}[place]
        data.qpos[:] = (
            random.uniform(-0.1, 0.05),
            random.uniform(-0.1, 0.1),
            z,
            *random.normal(size=4),
        )
        supple.mj_kinematics(model, data)
        in_floor = random.uniform(0, depth) if place == "foot" else 0
        if place == "foot":
            data.qpos[2] -= lowest_along(model, data, np.eye(3))[2] + in_floor
        for _ in range(3):
            supple.mj_kinematics(model, data)
            gap, normal = distance_to_block(model, data, cell)
            way = np.array([1 / normal[0], 0, 0]) if place == "foot" else normal
            data.qpos[:3] -= way * (gap + depth)
        supple.mj_forward(model, data)
        gap, normal = distance_to_block(model, data, cell)
        assert gap == pytest.approx(-depth, abs=1e-5)
        assert 0.8 * depth <= deepest(data) <= 1.02 * depth + 1e-5
        # Some contact has the true normal, or at the edge another that is as short a way out.
        normals = data.contact.frame[:, :3]
        ties = place == "edge" and gaps_to_block(model, data, cell, normals).max() > -1.1 * depth
        assert ties or (normals @ normal).max() > 0.99


def cliffs(samples, random):
    """Pillars and pits a few cells wide, with rough tops."""
    blocks = random.choice([0, 0.3, 0.9], size=(6, 6))
    index = np.arange(samples) * 6 // samples
    return blocks[np.ix_(index, index)] + random.uniform(0, 0.02, (samples, samples))


def diagonal_steps(samples, _):
    row, column = np.indices((samples, samples)) / samples
    return np.floor(2 * (0.7 * row + 1.3 * column)) / 4


@each_shape
@each_grid
@pytest.mark.parametrize("heights", [cliffs, diagonal_steps])
def test_a_push_from_first_touch_goes_no_deeper_than_its_length(shape, samples, heights):
    random = np.random.default_rng(2)
    model, data = terrain(shape, heights(samples, random))
    ends, touches = np.zeros(6), 0
    for depth in np.tile([0.0005, 0.004, 0.015], 10):
        data.qpos[:] = *random.uniform(-0.2, 0.2, 2), 0.36, *random.normal(size=4)
        way = np.array([*random.uniform(-0.6, 0.6, 2), -1]) / 1.32
        for _ in range(80):  # no stride is longer than the gap
            supple.mj_kinematics(model, data)
            gap = supple.mj_geomDistance(model, data, 0, 1, 0.02, ends)
            if gap < 0.004:
                break
            data.qpos[:3] += way * (gap - 0.002)
        else:
            continue
        touches += 1
        assert gap > 0
        data.qpos[:3] += (ends[:3] - ends[3:]) / gap * (gap + depth)
        supple.mj_forward(model, data)
        # A corner may have a shorter way out, and a deep notch counts as the hull around it.
        assert 0.1 * depth < deepest(data) <= (1.25 if depth > 0.01 else 1.05) * depth + 1e-5
    assert touches > 20


@each_shape
@pytest.mark.parametrize("samples", [31, 121])
def test_throws_at_a_step_gain_no_energy(shape, samples):
    model, data = terrain(shape, step(samples))
    random = np.random.default_rng(3)
    for _ in range(8):
        supple.mj_resetData(model, data)
        data.qpos[:] = -0.08, 0, random.uniform(0.06, 0.34), *random.normal(size=4)
        data.qvel[:] = random.uniform(1, 4), *random.normal(0, 0.3, 2), *random.normal(0, 5, 3)
        supple.mj_forward(model, data)
        start = data.energy.sum()
        for _ in range(150):
            supple.mj_step(model, data)
            assert data.energy.sum() < 1.01 * start


@pytest.mark.parametrize("shape", ["sphere", "capsule", "ellipsoid", "cylinder", "box"])
def test_a_buried_shape_leaves_by_the_nearest_side(shape):
    model, data = terrain(shape, step(121), scale=0.1)
    data.qpos[:] = 0.03, 0.011, 0.1, 1, 2, 3, 4
    supple.mj_forward(model, data)
    gap, normal = distance_to_block(model, data, 0.005)
    assert deepest(data) == pytest.approx(-gap, rel=0.02)
    assert (data.contact.frame[:, :3] @ normal).min() > 0.99


@each_shape
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_the_sides_and_the_bottom_push_outward(shape, axis):
    model, data = terrain(shape, np.ones((61, 61)), base=0.3)
    random = np.random.default_rng(4)
    for depth in np.tile([0.001, 0.015], 5):
        data.qpos[:] = *random.uniform(-0.1, 0.1, 3), *random.normal(size=4)
        supple.mj_kinematics(model, data)
        data.qpos[axis] += lowest_along(model, data, -np.eye(3))[axis] - 0.3 + depth
        supple.mj_forward(model, data)
        assert deepest(data) == pytest.approx(depth, rel=0.05)
        assert data.contact.frame[data.contact.dist.argmin(), axis] < -0.99
