"""What the compiler refuses in a tendon's path, and what saving keeps of it."""

import numpy as np
import pytest
import supple

PULLEYS = """
<mujoco>
  <worldbody>
    <site name="start" pos="-2 0 0"/>
    <site name="above" pos="0 1 0"/>
    <geom name="post" type="cylinder" size="0.2 0.1"/>
    <geom name="tilted" type="cylinder" size="0.2 0.1" pos="1 0 0" zaxis="1 0 1"/>
    <geom name="ball" size="0.2" pos="-1 0 0"/>
    <body pos="0 -2 0">
      <joint type="slide"/>
      <geom name="drum" type="cylinder" size="0.2 0.1"/>
      <site name="anchor" pos="0.2 0 0"/>
    </body>
    <body pos="2 0 0"><freejoint/><geom size="0.1"/><site name="end"/></body>
  </worldbody>
  <tendon><spatial {attributes}>{path}<site site="end"/></spatial></tendon>
</mujoco>"""
START = '<site site="start"/>'
POST = '<geom geom="post" sidesite="above"/>'
ROUGH_POST = '<geom geom="post" capstan="0.3"/>'


@pytest.mark.parametrize(
    ("attributes", "path", "message"),
    [
        ("", START + '<geom geom="drum" turns="1"/>', "must follow its anchor"),
        ("", '<site site="anchor"/><geom geom="drum" turns="1"/>', "must be a hinge"),
        ("", START + '<geom geom="ball"/>' + POST, "between two sites"),
        ("", START + POST + '<geom geom="tilted"/>', "needs a sidesite"),
        ("", START + POST + '<geom geom="tilted" sidesite="above"/>', "parallel axes"),
        ("", START + POST + POST, "one geom twice"),
        ("", START + ROUGH_POST, "needs stiffness or an actuator"),
        ('stiffness="1"', '<site site="start" capstan="0.3"/>', "between two other objects"),
        ('stiffness="1"', START + '<geom geom="post" capstan="-1"/>', "capstan must be from"),
        ('armature="1"', START + POST, "armature cannot wrap"),
    ],
)
def test_an_impossible_path_is_refused(attributes, path, message):
    with pytest.raises(ValueError, match=message):
        supple.MjModel.from_xml_string(PULLEYS.format(attributes=attributes, path=path))


@pytest.mark.parametrize(("side", "older"), [(0, True), (0.4, False)])
def test_a_muscle_stays_on_its_geom_wherever_its_side_site_was_placed(side, older):
    spec = supple.MjSpec.from_string(f"""<mujoco><worldbody>
      <site name="origin" pos="-0.3 0 0"/><site name="side" pos="{side} -0.3 0"/>
      <geom name="bone" type="cylinder" size="0.2 0.1" contype="0" conaffinity="0"/>
      <body><joint range="0 130" damping="0.1"/><geom size="0.05" pos="0.5 0 0"/>
        <site name="insertion" pos="0.3 0 0"/></body></worldbody>
      <tendon><spatial name="t"><site site="origin"/><geom geom="bone" sidesite="side"/>
        <site site="insertion"/></spatial></tendon>
      <actuator><muscle tendon="t"/></actuator></mujoco>""")
    for model in (spec.compile(), supple.MjModel.from_xml_string(spec.to_xml())):
        assert model.tendon_halfplane[0] == older
        shortest, longest = model.actuator_lengthrange[0]
        assert longest - shortest == pytest.approx(0.2 * np.radians(130), rel=0.02)
        data = supple.MjData(model)
        data.qpos = np.radians(125)
        supple.mj_forward(model, data)
        assert data.ten_length - model.tendon_length0 == pytest.approx(0.2 * data.qpos)


def stepped(model):
    data = supple.MjData(model)
    data.ctrl = [-2, -3]
    supple.mj_step(model, data, 50)
    return np.concatenate([data.qpos, data.plastic, data.ten_tref, data.cap_beta])


def test_spools_capstans_and_yields_survive_saving(root, tmp_path):
    spec = supple.MjSpec.from_file(str(root / "test/batch/tendons.xml"))
    model = spec.compile()
    supple.mj_saveModel(model, str(tmp_path / "model.mjb"), None)
    binary = supple.MjModel.from_binary_path(str(tmp_path / "model.mjb"))
    np.testing.assert_array_equal(stepped(binary), stepped(model))
    text = supple.MjModel.from_xml_string(spec.to_xml())
    np.testing.assert_allclose(stepped(text), stepped(model), rtol=1e-3, atol=1e-4)
