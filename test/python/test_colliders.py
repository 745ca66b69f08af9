"""Each convex collider against brute force, in the poses where such code usually breaks.

The signed distance of two convex shapes is the widest gap between them along any direction.
"""

import itertools

import numpy as np
import pytest
import supple

SHAPES = ["sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh"]
WEDGE = [(x, y, -1) for x in (-1, 1) for y in (-1, 1)] + [(-0.5, 0, 1), (0.5, 0, 1)]
HALF_SIZES = np.array([0.1, 0.08, 0.06])
UPRIGHT, QUARTER_TURN = [1, 0, 0, 0], [1, 1, 0, 0]


def words(numbers):
    return " ".join(map(str, np.ravel(numbers)))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class Pair:
    def __init__(self, shapes, scales):
        meshes = bodies = ""
        for i, (shape, scale) in enumerate(zip(shapes, scales, strict=True)):
            size = words(scale * HALF_SIZES)
            meshes += f'<mesh name="{i}" vertex="{words(WEDGE)}" scale="{size}"/>'
            form = f'mesh="{i}"' if shape == "mesh" else f'size="{size}"'
            bodies += f'<body><freejoint/><geom type="{shape}" {form}/></body>'
        self.model = supple.MjModel.from_xml_string(
            f"""<mujoco><option ccd_iterations="200"/><asset>{meshes}</asset>
            <worldbody>{bodies}</worldbody></mujoco>"""
        )
        self.data = supple.MjData(self.model)

    def place(self, position, turn):
        self.data.qpos[7:] = [*position, *unit(np.array(turn, float))]
        supple.mj_kinematics(self.model, self.data)
        supple.mj_collision(self.model, self.data)

    def reach(self, geom, directions):
        model, size = self.model, self.model.geom_size[geom]
        local = directions @ self.data.geom_xmat[geom].reshape(3, 3)
        corners = model.mesh_vert[len(WEDGE) * geom :][: len(WEDGE)]
        extent = {
            2: lambda: size[0],
            3: lambda: size[0] + size[1] * abs(local[..., 2]),
            4: lambda: np.linalg.norm(size * local, axis=-1),
            5: lambda: size[0] * np.hypot(local[..., 0], local[..., 1])
            + size[1] * abs(local[..., 2]),
            6: lambda: abs(local) @ size,
            7: lambda: (local @ corners.T).max(axis=-1),
        }[model.geom_type[geom]]()
        return extent + directions @ self.data.geom_xpos[geom]

    def gap(self, directions):
        return -self.reach(1, -directions) - self.reach(0, directions)

    def widest_gap(self, random):
        """Never above the true distance."""
        directions = unit(random.normal(size=(1000, 3)))
        for spread in 0.3 * 0.6 ** np.arange(16):
            best = directions[np.argsort(self.gap(directions))[-8:]]
            tries = np.repeat(best, 25, axis=0) + spread * random.normal(size=(200, 3))
            directions = np.vstack([best, unit(tries)])
        return self.gap(directions).max()

    def check(self, random, slack):
        """The gap along a reported normal is the reported distance, and none is wider."""
        widest, contacts = self.widest_gap(random), self.data.contact
        ends = np.zeros(6)
        distance = supple.mj_geomDistance(self.model, self.data, 0, 1, 1e3, ends)
        slack += 0.02 * abs(min(widest, 0))
        assert distance >= widest - slack
        if abs(distance) > slack:
            assert self.gap((ends[3:] - ends[:3]) / distance) == pytest.approx(distance, abs=slack)
        assert min([0, *contacts.dist]) == pytest.approx(min(distance, 0), abs=slack)
        for frame, geoms, depth in zip(contacts.frame, contacts.geom, contacts.dist, strict=True):
            np.testing.assert_allclose(np.linalg.det(frame.reshape(3, 3)), 1)
            normal = frame[:3] * (1 if geoms[0] == 0 else -1)
            if depth < distance + slack and self.gap(normal) < distance - 3 * slack:
                # A patch takes the normal of a face within 5 degrees of the best direction.
                assert len(contacts) > 1
                assert normal @ (ends[3:] - ends[:3]) / distance > 0.99
        return distance


each_pair = pytest.mark.parametrize(
    "shapes", list(itertools.combinations_with_replacement(SHAPES, 2)), ids="-".join
)


@each_pair
def test_coincident(shapes):
    pair, random = Pair(shapes, [1, 1]), np.random.default_rng(0)
    for turn in (UPRIGHT, QUARTER_TURN):
        pair.place([0, 0, 0], turn)
        assert pair.check(random, 1e-5) < -0.05


@each_pair
@pytest.mark.parametrize("scales", [(1, 1), (100, 0.1), (0.1, 100)], ids=str)
def test_parallel_and_touching(shapes, scales):
    pair, random = Pair(shapes, scales), np.random.default_rng(0)
    size = min(scales)
    for axis, turn in [(0, UPRIGHT), (2, UPRIGHT), (2, QUARTER_TURN)]:
        pair.place([0, 0, 0], turn)
        direction = np.eye(3)[axis]
        touching = -pair.gap(direction)
        for depth in (0, 1e-3 * size):
            pair.place((touching - depth) * direction, turn)
            assert pair.check(random, 1e-5) >= -depth - 1e-5


@each_pair
@pytest.mark.parametrize("scales", [(1, 1), (100, 0.1)], ids=str)
def test_random_poses(shapes, scales):
    pair, random = Pair(shapes, scales), np.random.default_rng(1)
    for wanted in np.array([0.01, -0.002, -0.02]) * min(scales):
        turn, direction = random.normal(size=4), unit(random.normal(size=3))
        position = direction * 0.3 * sum(scales)
        pair.place(position, turn)
        ends = np.zeros(6)
        distance = supple.mj_geomDistance(pair.model, pair.data, 0, 1, 1e3, ends)
        pair.place(position - unit(ends[3:] - ends[:3]) * (distance - wanted), turn)
        assert pair.check(random, 1e-5) * wanted > 0


@pytest.mark.parametrize("other", SHAPES)
@pytest.mark.parametrize("shear", [0, 0.4])
def test_a_face_gives_the_distance_that_a_search_finds(other, shear):
    """Without multiccd every pair is searched. An edit of the vertices leaves the normals stale."""
    pair, random = Pair(["mesh", other], [3, 0.3]), np.random.default_rng(2)
    corners = pair.model.mesh_vert[: len(WEDGE)]
    corners[:, 0] += shear * corners[:, 2]
    for _ in range(100):
        pair.place(random.normal(size=3) * 2 * HALF_SIZES, random.normal(size=4))
        distances = []
        for flags in (0, supple.mjtDisableBit.mjDSBL_MULTICCD):
            pair.model.opt.disableflags = int(flags)
            distances.append(supple.mj_geomDistance(pair.model, pair.data, 0, 1, 1e3, None))
        assert distances[0] == pytest.approx(distances[1], abs=1e-5)


@pytest.mark.parametrize("other", SHAPES)
def test_what_is_through_a_slab_is_as_deep_as_a_search_finds(other):
    pair, random = Pair(["box", other], [np.array([4, 4, 0.2]), 1]), np.random.default_rng(3)
    for _ in range(100):
        pair.place(random.uniform(-1, 1, 3) * [0.4, 0.3, 0.05], random.normal(size=4))
        distances = []
        for flags in (0, supple.mjtDisableBit.mjDSBL_MULTICCD):
            pair.model.opt.disableflags = int(flags)
            distances.append(supple.mj_geomDistance(pair.model, pair.data, 0, 1, 1e3, None))
        assert distances[0] == pytest.approx(distances[1], abs=1e-5)


@pytest.mark.parametrize(
    "other", ['size=".05"', 'type="capsule" size=".03 .1"', 'type="box" size=".06 .03 .1"']
)
@pytest.mark.parametrize(
    ("semi_axes", "slack"),
    [((0.03, 0.04, 0.02), 1e-9), ((0.05, 0.05, 0.05), 1e-9), ((0.1, 0.01, 0.02), 3e-4)],
)
def test_an_ellipsoids_contact_joins_the_farthest_points(other, semi_axes, slack):
    """Where Newton's method does not settle, as for some poses of a needle, GJK takes over."""
    model = supple.MjModel.from_xml_string(f"""<mujoco><worldbody><geom {other} margin="1"/>
      <body><freejoint/><geom type="ellipsoid" size="{" ".join(map(str, semi_axes))}"/></body>
    </worldbody></mujoco>""")
    data, random, size = supple.MjData(model), np.random.default_rng(0), model.geom_size[0]
    is_box = model.geom_type[0] == supple.mjtGeom.mjGEOM_BOX
    half, radius = (size, 0) if is_box else (np.array([0, 0, size[1]]), size[0])
    for _ in range(100):
        way = random.normal(size=3)
        data.qpos = [*(0.4 * way / np.linalg.norm(way)), *random.normal(size=4)]
        for gap in (10 ** random.uniform(-4, -1), -3e-4, None):
            supple.mj_forward(model, data)
            (contact,) = data.contact
            normal = contact.frame[:3] * (1 if contact.geom[0] == 0 else -1)
            stretch = data.geom_xmat[1].reshape(3, 3) * semi_axes
            spoke = stretch @ (normal @ stretch) / np.linalg.norm(normal @ stretch)
            lowest = data.qpos[:3] - spoke
            on_core = lowest - normal * (contact.dist + radius)
            assert contact.pos == pytest.approx(lowest - normal * contact.dist / 2, abs=slack)
            assert np.all(np.abs(on_core) <= half + slack)
            assert on_core @ normal == pytest.approx(np.abs(normal) @ half, abs=slack)
            if gap is not None:
                data.qpos[:3] -= normal * (contact.dist - gap)
