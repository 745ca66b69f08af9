"""Sensors of sites' shapes and of contacts' motion, against closed forms."""

import numpy as np
import pytest
import supple
import supple.batch

# The cube is off its file's origin, from x = 1 to 3.
CUBE = " ".join(f"{x} {y} {z}" for x in (1, 3) for y in (-1, 1) for z in (-1, 1))
STAGE = supple.mjtStage


def xml_of(world, sensors, option=""):
    return f"""<mujoco>{option}<asset><mesh name="cube" vertex="{CUBE}"/></asset>
      <worldbody>{world}</worldbody><sensor>{sensors}</sensor></mujoco>"""


def sensed(world, sensors, qvel=0, option=""):
    """The data, once the saved model and a batch are seen to read the same."""
    spec = supple.MjSpec.from_string(xml_of(world, sensors, option))
    both = [spec.compile(), supple.MjModel.from_xml_string(spec.to_xml())]
    data, again = map(supple.MjData, both)
    for each in data, again:
        each.qvel = qvel
        supple.mj_forward(each.model, each)
    assert again.sensordata == pytest.approx(data.sensordata)
    for stage in STAGE.mjSTAGE_ACC, int(data.model.sensor_needstage.max()):
        batch = supple.batch.Batch(data.model, 3)
        readings = batch.sensordata
        batch.qvel = qvel
        batch.forward(stage=stage)
        assert readings[2] == pytest.approx(data.sensordata, abs=1e-7)
    return data


def body(geom, pos="0 0 0"):
    return f'<body name="b" pos="{pos}"><freejoint/><geom name="g" {geom}/></body>'


@pytest.mark.parametrize(
    ("site", "geom", "pos", "expected"),
    [
        ('size="1"', 'size=".2"', ".3 0 0", -0.5),
        ('size="1"', 'type="box" size="1 2 2"', "0 0 0", 2),
        ('size="1"', 'type="ellipsoid" size=".1 .7 .3" euler="10 20 30"', "0 0 0", -0.3),
        ('size="1"', 'type="cylinder" size=".2 .4" euler="0 0 7"', ".06 .08 0", -0.5),
        ('type="box" size="1 1 1"', 'type="capsule" size=".1 .5"', "0 0 .6", 0.2),
        ('type="box" size="1 1 1"', 'size=".5"', "4 5 0", 5.5),
        ('type="cylinder" size="1 5"', 'type="box" size=".3 .4 1"', "0 0 0", -0.5),
        ('type="capsule" size="1 1"', 'size=".5"', "0 0 2", 0.5),
        ('type="ellipsoid" size="3 2 1"', 'size=".25"', "0 0 0", -0.75),
        ('type="ellipsoid" size="3 2 1"', 'size=".25"', "0 4 0", 2.25),
        ('type="ellipsoid" size="2 2 1"', 'size=".25"', ".6 0 0", 0.25 - np.sqrt(0.88)),
        ('type="mesh" mesh="cube"', 'size=".25"', "2.5 0 0", -0.25),
        ('type="mesh" mesh="cube"', 'size=".25"', "6 5 0", 5.25),
        ('type="box" size="2 2 2"', 'type="mesh" mesh="cube"', "0 0 0", 1),
        (
            'type="box" size="2 2 2"',
            'type="mesh" mesh="cube" contype="0" conaffinity="0"',
            "0 0 0",
            1,
        ),
    ],
)
def test_how_far_a_shape_juts_out(site, geom, pos, expected):
    sensor = '<insidesite site="s" objtype="geom" objname="g" enclosed="true"/>'
    data = sensed(f'<site name="s" {site}/>{body(geom, pos)}', sensor)
    assert data.sensordata[0] == pytest.approx(expected, abs=2e-6)


def test_a_body_is_its_geoms_and_an_xbody_its_subtree():
    world = """<site name="s" size="1"/><body name="b"><freejoint/><geom size=".1"/>
      <geom size=".1" pos=".2 0 0"/><site name="t" size=".4"/>
      <body><geom size=".1" pos="2 0 0"/></body></body><body><geom size="9"/></body>"""
    sensors = "".join(
        f'<insidesite site="s" objtype="{kind}" objname="{name}" enclosed="true"/>'
        for kind, name in [("body", "b"), ("xbody", "b"), ("site", "t")]
    )
    assert sensed(world, sensors).sensordata == pytest.approx([-0.7, 1.1, -0.6])


def test_a_mesh_site_is_where_its_file_puts_it():
    world = '<site name="s" type="mesh" mesh="cube" euler="0 0 90"/>' + body('size=".1"', "0 2 0")
    data = sensed(world, '<insidesite site="s" objtype="xbody" objname="b"/>')
    assert data.sensordata[0] == 1
    points = [0, 2.9, 0.9], [0, 3.1, 0], [0, 0, 0], [2, 0, 0]
    assert [supple.mj_insideSite(data.model, data, 0, p) for p in points] == [1, 0, 0, 0]


def test_touch_and_contact_sensors_in_a_mesh_site():
    world = """<geom type="plane" size="0 0 1"/><body pos="0 0 .099"><freejoint/><geom size=".1"/>
      <site name="on" type="mesh" mesh="cube" pos="-2 0 0"/>
      <site name="off" type="mesh" mesh="cube"/></body>"""
    sensors = """<touch site="on"/><touch site="off"/><contact site="on" data="found force"/>
      <contact site="off"/>"""
    on, off, found, force, _, _, elsewhere = sensed(world, sensors).sensordata
    assert on == pytest.approx(force) and on > 1 and (off, found, elsewhere) == (0, 1, 0)


@pytest.mark.parametrize(
    "site",
    ['size="1" pos="2 0 0"', 'type="box" size="1 1 1" pos="2 0 0"', 'type="mesh" mesh="cube"'],
)
@pytest.mark.parametrize("other", ['geom2="g"', 'body2="b"', 'site2="t"'])
def test_distances_from_sites(site, other):
    world = f"""<site name="s" {site}/><body name="b" pos="5 0 0"><freejoint/>
      <geom name="g" size=".5"/><site name="t" size=".5"/></body>"""
    kinds = "distance", "normal", "fromto"
    data = sensed(world, "".join(f'<{kind} site1="s" {other} cutoff="9"/>' for kind in kinds))
    assert data.sensordata == pytest.approx([1.5, 1, 0, 0, 3, 0, 0, 4.5, 0, 0], abs=1e-6)


FLOOR = '<geom name="floor" type="plane" size="0 0 1"/>'


@pytest.mark.parametrize("sign", [1, -1])
def test_the_velocity_at_a_contact(sign):
    first, second = ("floor", "g")[::sign]
    sensor = f'<contact geom1="{first}" geom2="{second}" data="pos normal tangent linvel angvel"/>'
    velocity, spin = np.array([0.1, 0.2, 0.3]), np.array([4, 5, 6])
    data = sensed(FLOOR + body('size=".1"', "0 0 .09"), sensor, [*velocity, *spin])
    pos, normal, tangent, linear, angular = data.sensordata.reshape(5, 3)
    frame = np.array([normal, tangent, np.cross(normal, tangent)])
    assert linear @ frame == pytest.approx(sign * (velocity + np.cross(spin, pos - data.qpos[:3])))
    assert angular @ frame == pytest.approx(sign * spin)
    assert linear[0] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("attributes", "stage"),
    [('data="found dist"', 1), ('data="angvel"', 2), ('data="force"', 3), ('reduce="maxforce"', 3)],
)
def test_a_contact_sensor_is_read_as_soon_as_it_can_be(attributes, stage):
    parts = FLOOR + body('size=".1"', "0 0 .09"), f"<contact {attributes}/>"
    data = sensed(*parts, qvel=-1)
    assert data.model.sensor_needstage[0] == stage and data.sensordata.any()
    assert sensed(*parts, option='<option compat="3.12"/>').model.sensor_needstage[0] == 3


@pytest.mark.parametrize(
    ("sensor", "message"),
    [
        ('<contact data="linvel" reduce="netforce"/>', "netforce cannot"),
        ('<insidesite site="s" objtype="geom" objname="floor" enclosed="true"/>', "convex"),
        ('<insidesite site="s" objtype="camera" objname="c" enclosed="true"/>', "has no geom"),
        ('<distance site1="s" site2="s"/>', "are the same"),
        ('<distance site1="s" geom1="floor" site2="s"/>', "already has an object"),
        ('<camprojection site="s" camera="c"/>', "fisheye"),
    ],
)
def test_what_cannot_be_sensed_is_refused(sensor, message):
    with pytest.raises(ValueError, match=message):
        spec = supple.MjSpec.from_string(
            xml_of(FLOOR + '<site name="s"/><camera name="c"/>', sensor)
        )
        spec.camera("c").proj = supple.mjtProjection.mjPROJ_FISHEYE
        spec.compile()


def test_a_contact_holds_the_velocity_of_its_surfaces():
    belt = '<geom type="plane" size="0 0 1" surfacevel="1 2 0 0 0 3"/>'
    data = sensed(belt + body('size=".1"', ".2 0 .09"), "<clock/>")
    tangents = data.contact.frame[0].reshape(3, 3)[1:]
    assert data.contact.surfacevel[0] == pytest.approx([*tangents @ [-1, -2.6, 0], -3])
    # The rows follow what a program writes there.
    data.contact.surfacevel[0] = 0
    supple.mj_referenceConstraint(data.model, data)
    assert not data.efc_vel.any()


def test_quaternions_match_the_matrices(root):
    model = supple.MjModel.from_xml_path(root / "model/humanoid/humanoid.xml")
    data = supple.MjData(model)
    supple.mj_step(model, data, 200)
    batch = supple.batch.Batch(model, 2)
    batch.step(nstep=200)
    matrix = np.empty(9)
    for name in "xi", "geom_x", "site_x":
        for source, row in (data, ...), (batch, 1):
            quaternions, matrices = (getattr(source, name + form)[row] for form in ("quat", "mat"))
            for quaternion, expected in zip(quaternions, matrices, strict=True):
                supple.mju_quat2Mat(matrix, quaternion)
                assert matrix == pytest.approx(expected, abs=1e-9)
