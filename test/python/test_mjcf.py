"""What MJCF has gained since MuJoCo 3.12, and the cases that compat reads as that release does."""

import pickle

import numpy as np
import pytest
import supple
from models import differences

BODY = '<worldbody><body><joint name="j" range="-90 90"/><geom size="1"/></body></worldbody>'
# One red pixel.
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)


def parse(text, compat="none", **files):
    return supple.MjSpec.from_string(f'<mujoco><option compat="{compat}"/>{text}</mujoco>', **files)


def load(text, compat="none"):
    return parse(text, compat).compile()


def each_saving(spec):
    for compiled, canonical in [(True, True), (False, True), (False, False)]:
        spec.compiler.savecompiled, spec.compiler.savecanonical = compiled, canonical
        yield spec.to_xml()


def assert_survives(spec):
    for text in each_saving(spec):
        assert differences(spec.compile(), supple.MjModel.from_xml_string(text)) == []


@pytest.mark.parametrize(
    ("defaults", "tag", "gain", "gain_in_3_12"),
    [
        ('<velocity kv="30"/><default class="c"/>', "position", 1, 30),
        ('<general gainprm="400"/><default class="c"/>', "position", 400, 400),
        ('<position kp="7"/><default class="c"><velocity kv="30"/></default>', "position", 7, 30),
        ('<position kp="7"/><default class="c"/>', "general", 7, 7),
    ],
)
def test_a_shortcut_takes_gains_from_its_own_kind(defaults, tag, gain, gain_in_3_12):
    text = f'<default>{defaults}</default>{BODY}<actuator><{tag} class="c" joint="j"/></actuator>'
    for compat, expected in [("none", gain), ("4.2", gain), ("3.12", gain_in_3_12)]:
        assert load(text, compat).actuator_gainprm[0, 0] == expected
        assert_survives(parse(text, compat))


def test_shortcuts_declare_their_inputs():
    tags = ["position", "velocity", "cylinder", "motor", 'general input="vel"', "pid"]
    text = BODY + "<actuator>" + "".join(f'<{tag} joint="j"/>' for tag in tags) + "</actuator>"
    assert load(text).actuator_ctrlspec.tolist() == [1, 2, 32, 0, 2, 3]
    assert load(text).actuator_biasprm[-1, 1] == -1
    assert load(text, "3.12").actuator_ctrlspec.tolist() == [0, 0, 0, 0, 2, 3]
    assert load(text, "3.12").actuator_biasprm[-1, 1] == 0


def test_a_range_and_inheritrange_override_each_other():
    model = load(f"""
      <default><position inheritrange="1"/>
        <default class="c"><position ctrlrange="0 1"/></default></default>
      {BODY}<actuator><position joint="j" ctrlrange="0 2"/>
      <position joint="j" class="c" inheritrange=".5"/><general joint="j"/></actuator>""")
    np.testing.assert_allclose(model.actuator_ctrlrange[:, 1], [2, np.pi / 4, np.pi / 2])


def test_quat_overrides_the_orientation_of_a_class():
    text = '<default><site euler="0 0 180"/></default><worldbody><site quat="1 0 0 0"/></worldbody>'
    for compat, w in [("none", 1), ("3.12", 0)]:
        assert load(text, compat).site_quat[0, 0] == pytest.approx(w)
        assert_survives(parse(text, compat))


def test_a_frame_places_an_inertial():
    text = """<worldbody><body><frame pos="1 0 0" euler="0 0 90">
      <inertial pos="1 0 0" mass="1" diaginertia="1 1 1"/></frame></body></worldbody>"""
    np.testing.assert_allclose(load(text).body_ipos[1], [1, 1, 0])
    assert load(text, "3.12").body_ipos[1].tolist() == [1, 0, 0]


def test_a_keyframe_describes_all_replicas():
    text = """<worldbody><replicate count="2"><body><joint/><geom size="1"/></body></replicate>
      </worldbody><keyframe><key name="k" qpos="1"/></keyframe>"""
    assert load(text).key_qpos.tolist() == [[1, 0]]
    old = load(text, "3.12")
    assert {old.key(i).name: old.key_qpos[i].tolist() for i in range(3)} == {
        "k0": [1, 0],
        "k1": [0, 1],
        "k": [0, 0],
    }


def test_a_continuous_joint_has_no_limits():
    robot = """<robot name="r"><mujoco><option compat="{}"/></mujoco><link name="a"/>
      <link name="b"><collision><geometry><sphere radius="1"/></geometry></collision></link>
      <joint name="j" type="continuous"><parent link="a"/><child link="b"/>
        <limit lower="-1" upper="1" effort="2"/></joint></robot>"""
    new, old = (supple.MjModel.from_xml_string(robot.format(c)) for c in ("none", "3.12"))
    assert not new.jnt_limited[0] and old.jnt_limited[0] and new.jnt_actfrcrange[0, 1] == 2


def test_the_plastic_state_of_a_keyframe_follows_its_joint():
    spec = parse("""<worldbody>
      <body name="a"><joint type="ball" springyield="90"/><geom size="1"/></body>
      <body><joint springyield="45" springref="90"/><geom size="1"/></body></worldbody>
      <keyframe><key/><key plastic="0 2 0 0 .5"/></keyframe>""")
    model = spec.compile()
    assert model.jnt_plasticadr.tolist() == [0, 4]
    np.testing.assert_allclose(model.jnt_springyield, [np.pi / 2, np.pi / 4])
    np.testing.assert_allclose(model.key_plastic, [[1, 0, 0, 0, np.pi / 2], [0, 1, 0, 0, 0.5]])
    assert_survives(spec)
    spec.delete(spec.body("a"))
    np.testing.assert_allclose(spec.compile().key_plastic, [[np.pi / 2], [0.5]])


def test_a_pair_can_leave_its_parameters_to_its_geoms():
    spec = parse("""<option fricmix="geometric"/><worldbody>
      <geom name="a" size="1" friction="1" solref=".1 1" margin=".1"/>
      <body><geom name="b" size="1" friction="4" solref=".3 2"/></body></worldbody>""")
    pair = spec.add_pair(geomname1="a", geomname2="b", margin=np.nan)
    pair.friction[0] = pair.solref[0] = np.nan
    model = spec.compile()
    np.testing.assert_allclose(model.pair_solref, [[0.2, 1.5]])
    assert model.pair_friction[0, :2].tolist() == [2, 2] and model.pair_margin[0] == 0.1
    assert_survives(spec)


def test_new_attributes_survive_saving():
    spec = parse("""
      <option fricmix="geometric" solmix="series"><flag primalnoslip="enable"/></option>
      <default>
        <texture type="2d" builtin="flat" width="2" height="3"/>
        <default class="soft">
          <flex radius=".02" flatskin="false"><contact condim="1"/></flex>
        </default>
      </default>
      <custom><text name="note"><![CDATA[a <b>
c]]></text></custom>
      <asset>
        <texture name="t"/><material name="a b"/><material name="c"/><material name="d"/>
        <mesh name="block" builtin="box" params="2 2 2 .1 .2 .3" scale="2 2 2"/>
        <mesh name="tile" builtin="square" params="2 2 1 .1 .1 0" material="c"/>
        <mesh name="uv" vertex="0 0 0 1 0 0 0 1 0 0 0 1" face="0 2 1 0 1 3 0 3 2 1 2 3"
              texcoord="0 0 1 0 0 1" facetexcoord="0 1 2 0 1 2 0 1 2 2 1 0"/>
      </asset>
      <worldbody>
        <body fuse="false" childclass="soft">
          <flexcomp name="solid" mesh="block" material="a b"><edge equality="true"/></flexcomp>
        </body>
        <flexcomp name="sheet" mesh="tile" material="c d"><edge equality="true"/></flexcomp>
        <geom size="1" castshadow="false"/><site type="mesh" mesh="block"/>
        <camera projection="fisheye" distortion=".1 .2"/>
      </worldbody>""")
    model = spec.compile()
    assert model.text_data == b"a <b>\nc\0" and model.tex_height[0] == 3
    assert model.flex_dim.tolist() == [3, 2] and model.flex_radius.tolist() == [0.02, 0.005]
    assert model.flex_condim.tolist() == [1, 3] and not model.flex_flatskin[0]
    assert model.flex_matid.tolist() == [0] * 12 + [1, 2]
    np.testing.assert_allclose(model.body("solid_1").pos, [-0.1, -0.2, -0.3])
    assert model.mesh_facetexcoord[-1].tolist() == [2, 1, 0]
    assert_survives(spec)


def test_the_three_ways_of_saving():
    spec = parse("""
      <default><position kp="4"/></default>
      <asset><mesh name="ball" builtin="sphere" params="0"/></asset>
      <worldbody><body euler="0 0 90"><joint name="j" range="-90 90" springdamper="1 1"/>
        <geom type="capsule" size=".1" fromto="0 0 0 0 0 1"/><geom type="box" mesh="ball"/>
      </body></worldbody>
      <actuator><position joint="j" dampratio="1" inheritrange="1"/></actuator>""")
    compiled, canonical, written = each_saving(spec)
    for word in ["springdamper", 'mesh="ball"', "inheritrange"]:
        assert word not in compiled and word in canonical and word in written
    for word in [
        'euler="0 0 90"',
        'range="-90 90"',
        "fromto",
        '<position kp="4"/>',
        'dampratio="1"',
    ]:
        assert word not in compiled and word not in canonical and word in written
    assert_survives(spec)


def test_a_texture_can_stay_in_its_file(tmp_path):
    (tmp_path / "images").mkdir()
    (path := tmp_path / "images/red.png").write_bytes(PNG)
    (tmp_path / "model.xml").write_text("""<mujoco>
      <compiler texturedir="images" passthrough="textures"/>
      <asset><texture name="a" type="2d" file="red.png"/>
        <texture name="b" type="2d" file="red.png" embed="true"/>
        <texture name="c" type="2d" file="red.png" hflip="true"/></asset></mujoco>""")
    spec = supple.MjSpec.from_file(tmp_path / "model.xml")
    model = spec.compile()
    assert model.tex_adr.tolist() == [-1, 0, 3] and model.paths == (bytes(path) + b"\0") * 3
    assert supple.mj_loadTexture(model, 0)[0].tolist() == [[[255, 0, 0]]]
    spec.to_zip(tmp_path / "model.mjz")
    assert supple.MjModel.from_xml_path(tmp_path / "model.mjz").tex_adr.tolist() == [0, 3, 6]
    spec.texture("c").embed = supple.mjtEmbed.mjEMBED_FALSE
    with pytest.raises(ValueError, match="embed cannot be false, since it is flipped"):
        spec.compile()


def test_textures_can_be_embedded_later(tmp_path):
    (path := tmp_path / "red.png").write_bytes(PNG)
    xml = f"""<mujoco><compiler passthrough="textures"/><asset>
      <texture name="a" type="2d" file="{path}" nchannel="4"/><texture name="c" file="{path}"/>
      <texture name="b" type="2d" builtin="checker" width="2" height="2"/></asset></mujoco>"""
    named = pickle.loads(pickle.dumps(supple.MjModel.from_xml_string(xml)))
    eager = supple.MjModel.from_xml_string(xml.replace('"textures"', '"none"'))
    assert named.tex_adr.tolist() == [-1, -1, 0]
    assert differences(supple.mj_embedAssets(named), eager) == []
    path.unlink()
    with pytest.raises(ValueError, match=r"texture 0: .*red\.png"):
        supple.mj_embedAssets(named)
