"""A mesh collides as the shape that is drawn."""

import copy
import pickle

import numpy as np
import pytest
import supple as mj
from plain import FLOOR, G, load, run
from scenes import Scene
from supple.batch import Batch
from turned import as_mjcf, bowl, brick, cup, joined, lathe, mug, ring

Surface = mj.mjtSurface
BOWL = bowl(0.1, 0.005, 48, 24)
LINK = ring(0.02, 0.004, 32, 12)
SOCKET = lathe([(0, -0.01), (0.03, -0.01), (0.03, 0.04), (0.0105, 0.04), (0.0105, 0), (0, 0)], 32)
NAIL = lathe([(0, 0), (0.01, 0), (0.01, 0.05), (0.02, 0.05), (0.02, 0.06), (0, 0.06)], 24)
PIN = lathe([(0, -0.05), (0.002, -0.04), (0.002, 0.045), (0.006, 0.045), (0, 0.05)], 6)
BALL = lathe([(np.sin(a) * (0 < a < 3), -np.cos(a)) for a in np.linspace(0, np.pi, 9)], 16)


def geom(mesh, attributes=""):
    return f'<geom type="mesh" mesh="{mesh}" {attributes}/>'


def loose(contents, pos, euler="0 0 0"):
    return f'<body pos="{pos}" euler="{euler}"><freejoint/>{contents}</body>'


def scene(world, option="", rest="", attributes="", **meshes):
    assets = "".join(as_mjcf(name, mesh, attributes) for name, mesh in meshes.items())
    return load(world, f"<asset>{assets}</asset>{rest}", option)


def settle(m, d, seconds=1.5):
    run(m, d, seconds)
    assert np.abs(run(m, d, 0.1, lambda: d.qvel[:3])).max() < 2e-3


def dented(depth):
    return lathe([(0, 0), (0.1, 0), (0.1, 0.1), (0, 0.1 - depth)], 12)


@pytest.mark.parametrize(
    ("mesh", "attributes", "surface"),
    [
        (BALL, "", Surface.mjSURFACE_CONVEX),
        (dented(5e-4), "", Surface.mjSURFACE_CONVEX),
        (dented(2e-3), "", Surface.mjSURFACE_SOLID),
        (BOWL, "", Surface.mjSURFACE_SOLID),
        (BOWL, 'convex="true"', Surface.mjSURFACE_HULL),
        (BOWL, 'maxhullvert="50"', Surface.mjSURFACE_HULL),
        (bowl(0.1, 0, 24, 12), "", Surface.mjSURFACE_SHEET),
        (lathe([(0.01, 0), (0.01, 0.5)], 16), "", Surface.mjSURFACE_SHEET),
        ((BALL[0], BALL[1][:, ::-1]), "", Surface.mjSURFACE_SHEET),
    ],
    ids=["ball", "scuffed", "dented", "bowl", "asked", "cut", "open", "pipe", "inside out"],
)
def test_what_a_mesh_collides_as(mesh, attributes, surface):
    m, _ = scene(geom("a"), attributes=attributes, a=mesh)
    assert m.mesh_surface[0] == surface


@pytest.mark.parametrize("wall", [0.005, 0], ids=["solid", "open"])
@pytest.mark.parametrize(
    ("shape", "height"),
    [
        ('size=".02"', 0.02),
        ('type="ellipsoid" size=".02 .02 .01"', 0.01),
        ('type="capsule" size=".01 .04" zaxis="1 0 0"', 0.1 - np.sqrt(0.09**2 - 0.04**2)),
        ('type="cylinder" size=".04 .01"', 0.11 - np.sqrt(0.1**2 - 0.04**2)),
        ('type="box" size=".03 .04 .01"', 0.11 - np.sqrt(0.1**2 - 0.05**2)),
        ('type="mesh" mesh="brick"', 0.11 - np.sqrt(0.1**2 - 0.05**2)),
        ('type="mesh" mesh="cup"', 0.1 - np.sqrt(0.1**2 - 0.04**2)),
    ],
    ids=["ball", "ellipsoid", "capsule", "cylinder", "box", "hull", "cup"],
)
def test_each_shape_rests_in_a_bowl(wall, shape, height):
    m, d = scene(
        geom("bowl") + loose(f"<geom {shape}/>", "0 0 .06"),
        bowl=bowl(0.1, wall, 48, 24),
        brick=brick([-0.03, -0.04, -0.01], [0.03, 0.04, 0.01]),
        cup=cup(0.04, 0.03, 0.004, 24),
    )
    settle(m, d)
    assert d.qpos[2] == pytest.approx(height, abs=6e-4)


@pytest.mark.parametrize(("option", "attributes"), [('compat="4.2"', ""), ("", 'convex="true"')])
def test_a_hull_has_a_lid(option, attributes):
    world = geom("a") + loose('<geom size=".02"/>', "0 0 .13")
    m, d = scene(world, option, attributes=attributes, a=BOWL)
    settle(m, d)
    assert d.qpos[2] == pytest.approx(0.12, abs=5e-4)


@pytest.mark.parametrize("kind", ["mesh", "sdf"])
@pytest.mark.parametrize("gravity", ["0 0 -9.81", "1 .6 -9"])
def test_a_nail_slides_down_its_hole(kind, gravity):
    world = geom("socket") + loose(geom("nail"), ".0002 0 .035", ".5 .5 0")
    m, d = scene(
        world.replace('type="mesh"', f'type="{kind}" friction=".2"'),
        f'gravity="{gravity}"',
        socket=SOCKET,
        nail=NAIL,
    )
    settle(m, d)
    assert d.qpos[:3] == pytest.approx(0, abs=8e-4)


@pytest.mark.parametrize(
    "peg", [geom("nail"), '<geom type="cylinder" size=".01 .03" pos="0 0 .03"/>']
)
def test_the_rim_does_not_lift_a_peg_that_is_pressed_to_its_side(peg):
    m, d = scene(
        geom("socket") + loose(peg, "0 0 .02"), 'gravity="8 3 0"', socket=SOCKET, nail=NAIL
    )
    assert run(m, d, 1, lambda: d.qpos[2]) == pytest.approx(0.0205, abs=1e-3)  # it tips
    assert np.hypot(*d.qpos[:2]) < 2e-3


def test_a_ring_drops_over_a_post():
    post = '<geom type="cylinder" size=".008 .06"/>'
    m, d = scene(FLOOR + post + loose(geom("a"), ".005 0 .1", "10 5 0"), a=LINK)
    settle(m, d)
    assert d.qpos[2] == pytest.approx(0.004, abs=3e-4)
    assert np.hypot(*d.qpos[:2]) < 0.0085


@pytest.mark.parametrize(("sides", "cuts"), [(12, 6), (32, 12), (64, 32)])
def test_a_chain_hangs_by_its_links(sides, cuts):
    turns = ["90 0 0", "0 90 0"]
    links = [loose(geom("a"), f"0 .001 {-0.03 * i}", turns[i % 2]) for i in (1, 2, 3)]
    m, d = scene(geom("a", 'euler="90 0 0"') + "".join(links), a=ring(0.02, 0.004, sides, cuts))
    run(m, d, 1)
    assert d.xpos[-1, 2] == pytest.approx(-3 * 0.032, abs=3e-3)


@pytest.mark.parametrize("radius", [0.003, 0.0005])
def test_a_mug_hangs_on_a_hook(radius):
    hook = f'<geom type="capsule" size="{radius}" fromto=".0625 -.2 .055 .0625 .2 .055"/>'
    m, d = scene(hook + loose(geom("a"), "0 0 0"), a=mug(0.6))
    handle = run(m, d, 2, lambda: d.xpos[1] + d.xmat[1].reshape(3, 3) @ [0.0625, 0, 0.045])
    assert np.linalg.norm(handle[:, [0, 2]] - [0.0625, 0.055], axis=1).max() < 0.022


@pytest.mark.parametrize("wall", [0.002, 0], ids=["solid", "open"])
@pytest.mark.parametrize("pellet", ['<geom size=".004"/>', geom("link")], ids=["ball", "link"])
def test_nothing_is_shot_through_a_thin_wall(wall, pellet):
    m, d = scene(
        geom("bowl") + loose(pellet, ".01 0 .06", "20 30 0"),
        bowl=bowl(0.1, wall, 48, 24),
        link=LINK,
    )
    for speed in [2, 6, 30]:
        mj.mj_resetData(m, d)
        d.qvel[2] = -speed
        assert run(m, d, 0.06, lambda: d.qpos[2]).min() > 0


def test_a_cup_comes_down_over_a_hill():
    hill = np.zeros((21, 21))
    hill[10, 10] = 1
    heights = " ".join(map(str, hill.flat))
    field = f'<hfield name="h" nrow="21" ncol="21" size=".1 .1 .03 .02" elevation="{heights}"/>'
    world = '<geom type="hfield" hfield="h"/>' + loose(geom("a"), "0 0 .1", "180 0 0")
    m, d = scene(world, rest=f"<asset>{field}</asset>", a=cup(0.04, 0.06, 0.004, 24))
    settle(m, d)
    assert d.qpos[2] == pytest.approx(0.06, abs=5e-4)


def test_cloth_lies_in_a_bowl():
    cloth = """<flexcomp name="c" dim="2" count="5 5 1" spacing=".015 .015 .015" pos="0 0 .02"
      mass=".02" radius=".002">
      <edge equality="true"/><contact selfcollide="none"/></flexcomp>"""
    m, d = scene(geom("a") + cloth, a=bowl(0.1, 0.005, 24, 12))
    run(m, d, 1)
    from_center = np.linalg.norm(d.flexvert_xpos - [0, 0, 0.1], axis=1)
    assert from_center.max() == pytest.approx(0.098, abs=1e-3)
    assert d.flexvert_xpos[:, 2].max() < 0.02


@pytest.mark.parametrize("faces", [slice(None), slice(4)], ids=["room", "floor"])
def test_a_room_is_entered_whichever_way_it_is_wound(faces):
    vertices, outward = brick([-1, -1, 0], [1, 1, 2])
    lowest = np.argsort(vertices[outward, 2].sum(axis=1), kind="stable")
    room = vertices[outward[lowest[faces], ::-1]].reshape(-1, 3)
    crate = loose('<geom type="box" size=".1 .1 .05"/>', ".3 .1 .2", "10 20 0")
    m, d = scene(geom("a") + crate, a=(room, np.arange(len(room)).reshape(-1, 3)))
    settle(m, d)
    assert d.qpos[2] == pytest.approx(0.05, abs=5e-4)


@pytest.mark.parametrize("inner", ['<geom size=".002"/>', geom("b")], ids=["ball", "link"])
def test_what_starts_inside_a_solid_is_pushed_out(inner):
    m, d = scene(
        geom("a") + loose(inner, ".02 0 .035"),
        'gravity="0 0 0"',
        a=SOCKET,
        b=(LINK[0] / 10, LINK[1]),
    )
    run(m, d, 0.5)
    assert d.qpos[2] > 0.04


def pierces(start, end, triangles, depth):
    """Whether a segment goes through any triangle, and `depth` past its plane at both ends."""
    a, b, c = np.moveaxis(triangles - start, 1, 0)
    sides = np.array([np.cross(p, q) @ (end - start) for p, q in [(a, b), (b, c), (c, a)]])
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    heights = np.sum(normals * a, axis=1), np.sum(normals * (a + start - end), axis=1)
    crosses = (np.minimum(*heights) < -depth) & (np.maximum(*heights) > depth)
    return (crosses & ((sides > 0).all(axis=0) | (sides < 0).all(axis=0))).any()


@pytest.mark.parametrize(
    "mesh",
    [ring(0.06, 0.025, 24, 12), cup(0.06, 0.08, 0.02, 12), bowl(0.08, 0, 16, 8)],
    ids=["ring", "cup", "open"],
)
@pytest.mark.parametrize(
    "needle",
    [
        geom("sliver"),
        geom("pin"),
        '<geom type="box" size=".0005 .004 .05"/>',
        '<geom type="cylinder" size=".001 .05"/>',
        '<geom type="capsule" size=".001 .05"/>',
        '<geom type="ellipsoid" size=".001 .004 .05"/>',
    ],
    ids=["sliver", "pin", "box", "cylinder", "capsule", "ellipsoid"],
)
def test_a_needle_that_pierces_a_mesh_touches_it(mesh, needle):
    sliver = '<mesh name="sliver" vertex="0 0 -.05  0 0 .05  .004 0 .01  0 .001 -.02"/>'
    world = geom("a") + loose(needle, "0 0 0")
    m, d = scene(world, rest=f"<asset>{sliver}</asset>", a=mesh, pin=PIN)
    random, count = np.random.default_rng(0), 0
    for _ in range(400):
        d.qpos = *random.normal(mesh[0].mean(axis=0), 0.04), *random.normal(size=4)
        mj.mj_kinematics(m, d)
        mj.mj_collision(m, d)
        half = 0.05 * d.xmat[1, 2::3]
        if pierces(d.xpos[1] - half, d.xpos[1] + half, mesh[0][mesh[1]], 2e-4):
            count += 1
            assert d.ncon > 0
            assert mj.mj_geomDistance(m, d, 0, 1, 1, None) < 0
    assert count > 100


@pytest.mark.parametrize(
    "needle", ['<geom type="ellipsoid" size=".002 .005 .05"/>', geom("pin")], ids=["convex", "pin"]
)
def test_a_bowl_holds_both_ends_of_a_needle(needle):
    m, d = scene(geom("a") + loose(needle, "0 0 0"), a=bowl(0.1, 0.005, 32, 16), pin=PIN)
    random = np.random.default_rng(0)
    for _ in range(60):
        mj.mj_resetData(m, d)
        d.qpos = *random.normal(0, 0.01, 2), 0.1, *random.normal(size=4)
        mj.mj_step(m, d, 250)
        assert d.qpos[2] > 0


@pytest.mark.parametrize("other", ['<geom size=".003"/>', geom("a")], ids=["ball", "link"])
def test_distances_are_those_of_the_true_surfaces(other):
    """Each is the distance of the center lines, less the tubes, to within the facets' sag."""
    m, d = scene(geom("a") + loose(other, "0 0 0"), a=ring(0.02, 0.003, 96, 48))
    angles = np.linspace(0, 2 * np.pi, 720)
    circle = 0.02 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    random, ends = np.random.default_rng(0), np.zeros(6)
    for _ in range(60):
        d.qpos = *random.normal(0, 0.015, 3), *random.normal(size=4)
        mj.mj_kinematics(m, d)
        line = d.xpos[1] + circle @ d.xmat[1].reshape(3, 3).T * (other == geom("a"))
        expected = np.linalg.norm(circle[:, None] - line, axis=2).min() - 0.006
        if expected < -0.001:
            continue
        distance = mj.mj_geomDistance(m, d, 0, 1, 1, ends)
        assert distance == pytest.approx(expected, abs=1e-4)
        assert np.linalg.norm(ends[3:] - ends[:3]) == pytest.approx(abs(distance))


@pytest.mark.parametrize("winding", [1, -1])
def test_a_closed_mesh_has_the_mass_of_its_walls(winding):
    vertices, faces = lathe([(0.04, 0), (0.05, 0), (0.05, 0.1), (0.04, 0.1), (0.04, 0)], 360)
    tube = vertices, faces[:, ::winding]
    m, _ = scene(loose(geom("a"), "0 0 0"), a=tube)
    mass, squares = 1000 * np.pi * (0.05**2 - 0.04**2) * 0.1, 0.05**2 + 0.04**2
    moments = [mass * squares / 2, *[mass * (3 * squares + 0.1**2) / 12] * 2]
    assert m.body_mass[1] == pytest.approx(mass, rel=1e-3)
    assert m.body_inertia[1] == pytest.approx(moments, rel=1e-3)
    for settings in [{"attributes": 'inertia="legacy"'}, {"option": 'compat="4.2"'}]:
        assert scene(loose(geom("a"), "0 0 0"), a=tube, **settings)[0].body_mass[1] > 2 * mass


def test_a_bowl_bears_what_is_in_it():
    m, d = scene(
        FLOOR + loose(geom("a"), "0 0 0") + loose(geom("b"), "0 0 .01"),
        a=cup(0.06, 0.05, 0.005, 24),
        b=mug(0.5),
    )
    settle(m, d)
    assert d.qfrc_constraint[[2, 8]] == pytest.approx(G * m.body_mass[1:], rel=0.01)


def test_an_edit_of_the_vertices_is_followed():
    m, d = scene(geom("a") + loose('<geom size=".02"/>', "0 0 .03"), a=BOWL)
    m.mesh_vert *= 2
    mj.mj_setConst(m, d)
    assert m.mesh_thickness[0] == pytest.approx(0.01, rel=0.01)
    settle(m, d)
    assert d.qpos[2] == pytest.approx(0.02 - m.geom_pos[0, 2], abs=6e-4)


def test_a_stored_model_keeps_its_hollows():
    m, d = scene(geom("a") + loose(geom("b"), ".01 0 .02"), a=BOWL, b=LINK)
    run(m, d, 0.3)
    for other in [copy.copy(m), pickle.loads(pickle.dumps(m))]:
        again = mj.MjData(other)
        run(other, again, 0.3)
        assert np.array_equal(again.qpos, d.qpos)


def slides(count, contents):
    link = """<body><joint type="slide" axis="1 0 0"/>
      <inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>"""
    return link * count + contents + "</body>" * count


@pytest.mark.parametrize(
    ("joints", "kind", "start", "as_hulls"),
    [
        (4, "mesh", 0.3, True),
        (3, "mesh", 0.3, False),
        (4, "sdf", 0.3, False),
        (4, "mesh", 0, False),
    ],
    ids=["robots", "tongs", "sdf", "nested"],
)
def test_links_of_robots_meet_as_hulls_unless_they_nest(joints, kind, start, as_hulls):
    ball = slides(2, f'<geom size=".01" pos="{start} 0 .05"/>')
    m, d = scene(slides(joints - 2, f'<geom type="{kind}" mesh="a"/>{ball}'), a=BOWL)
    d.qpos[-1] = -start
    mj.mj_kinematics(m, d)
    mj.mj_collision(m, d)
    assert d.ncon == as_hulls
    assert (mj.mj_geomDistance(m, d, 0, 1, 1, None) < 0) == as_hulls


def test_what_starts_through_a_table_comes_out_the_short_way():
    table = '<geom type="box" size=".5 .5 .01" pos="0 0 -.01"/>'
    for x in [0, 0.45]:
        _, d = scene(table + loose(geom("a"), f"{x} 0 -.04"), a=mug(0.5))
        assert d.contact.dist.min() == pytest.approx(-0.04, abs=1e-6)


def assert_lanes_follow(m, steps, velocity):
    batch = Batch(m, 5, nthread=1)
    assert batch.nlane > 1
    batch.qvel = velocity + np.random.default_rng(0).normal(0, 0.02, batch.qvel.shape)
    worlds = [batch.get_data(i) for i in range(5)]
    batch.step(nstep=steps)
    for qpos, d in zip(batch.qpos, worlds, strict=True):
        mj.mj_step(m, d, steps)
        assert qpos == pytest.approx(d.qpos, abs=1e-4)
    return batch


@pytest.mark.parametrize("shape", ['<geom size=".02"/>', geom("b")], ids=["ball", "link"])
def test_lanes_collide_as_one_world_does(shape):
    m, _ = scene(geom("a") + loose(shape, ".01 0 .025"), a=BOWL, b=LINK)
    assert (assert_lanes_follow(m, 60, 0).qpos[:, 2] > 0.003).all()


EDGES = np.arange(-0.1, 0.55, 0.1)
TILES = [brick([x, -0.2, -0.02], [x + 0.1, 0.2, 0]) for x in EDGES]
FLOORS = {
    "boxes": "".join(
        f'<geom type="box" size=".05 .2 .01" pos="{x + 0.05} 0 -.01"/>' for x in EDGES
    ),
    "hulls": "".join(geom("tile", f'pos="{x + 0.1} 0 0"') for x in EDGES),
    "bodies": "".join(f'<body pos="{x + 0.1} 0 0">{geom("tile")}</body>' for x in EDGES),
    "one mesh": geom("all"),
}
PUCKS = {
    "box": 'type="box" size=".03 .03 .02"',
    "cylinder": 'type="cylinder" size=".03 .02"',
    "ball": 'size=".02"',
}


def rink(floor, puck, option="", rest=""):
    kerb = brick([-0.1, 0.2, -0.02], [0.6, 0.3, 0.1])
    return scene(
        floor + loose(f"<geom {puck}/>", "-.0503 0 .02"),
        option,
        f'<default><geom condim="1"/></default>{rest}',
        tile=TILES[0],
        all=joined(*TILES, kerb),
    )


@pytest.mark.parametrize("floor", FLOORS.values(), ids=FLOORS)
@pytest.mark.parametrize("puck", PUCKS.values(), ids=PUCKS)
@pytest.mark.parametrize("flag", ["", "hard", "speculative"])
def test_nothing_catches_on_a_seam(floor, puck, flag):
    m, d = rink(floor, puck, rest=f'<option><flag {flag}="enable"/></option>' if flag else "")
    for speed in [0.1, 0.5, 5]:
        mj.mj_resetData(m, d)
        run(m, d, 0.2)
        d.qvel[0] = speed
        heights = run(m, d, min(0.4 / speed, 2), lambda: d.qpos[2])
        assert d.qvel[0] == pytest.approx(speed, rel=0.01)
        assert heights == pytest.approx(0.02, abs=5e-4)


def test_mujocos_puck_catches():
    m, d = rink(FLOORS["boxes"], PUCKS["box"], 'compat="4.2"')
    run(m, d, 0.2)
    d.qvel[0] = 0.05
    run(m, d, 3)
    assert d.qvel[0] < 0.045


def test_lanes_glide_over_seams():
    m, _ = rink(FLOORS["boxes"], PUCKS["box"])
    batch = assert_lanes_follow(m, 400, np.array([0.2, 0, 0, 0, 0, 0]))
    assert (batch.qvel[:, 0] > 0.15).all()


def test_a_step_is_no_seam():
    step = '<geom type="box" size=".05 .2 .011" pos=".05 0 -.009"/>'
    m, d = rink(FLOORS["boxes"] + step, PUCKS["box"])
    run(m, d, 0.2)
    d.qvel[0] = 0.1
    run(m, d, 1)
    assert d.qpos[0] < -0.029


def test_a_blade_does_not_sink_into_a_seam():
    m, d = rink(FLOORS["boxes"], 'type="box" size=".00005 .05 .02" mass="1"')
    d.qpos[0] = 0.1
    run(m, d, 0.1)
    assert d.qpos[2] == pytest.approx(0.02, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "body", "place", "slack"),
    [
        ("ball_in_bowl", "ball", [0, 0, 0.03], 0.08),
        ("mug_on_hook", "mug", [0, 0, 0.2], 0.09),
        ("peg_in_hole", "peg", [0, 0, 0.01], 1e-3),
    ],
)
def test_our_models_do_as_they_say(name, body, place, slack):
    example = Scene.of_model(f"concave/{name}.xml")
    example.run(3)
    assert example.d.body(body).xpos == pytest.approx(place, abs=slack)
