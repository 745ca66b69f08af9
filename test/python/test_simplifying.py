"""Fusing, discarding, merging and adopting, as edits of a spec."""

import numpy as np
import pytest
import supple
from models import differences

ARM = """
<mujoco>
  <asset>
    <texture name="dots" type="2d" builtin="checker" width="2" height="2"/>
    <material name="paint" texture="dots"/>
    <mesh name="cover" vertex="0 0 0 .3 0 0 0 .2 0 0 0 .1"/>
  </asset>
  <worldbody><frame scale="2">
    <body name="arm">
      <joint/><geom name="bone" size=".1" material="paint"/>
      <body name="plate" pos="1 0 0" euler="0 30 0">
        <inertial pos="0 .1 0" mass="3" diaginertia=".1 .2 .25"/>
        <geom name="plate" size=".1"/><camera name="eye" pos="0 0 1"/>
        <body name="screw" pos="0 1 0"><geom name="screw" size=".02"/></body>
        <body name="finger" pos="0 0 1"><joint/><geom size=".1"/></body>
      </body>
      <geom name="cover" type="mesh" mesh="cover" contype="0" conaffinity="0"/>
      <body name="thumb"><joint/><geom size=".1"/></body>
    </body>
  </frame></worldbody>
</mujoco>"""


def mass_matrix(spec):
    model = spec.compile()
    data = supple.MjData(model)
    supple.mj_forward(model, data)
    return data.M.copy()


@pytest.mark.parametrize(
    ("option", "edit", "count"),
    [("fusestatic", "fuse_static", 2), ("discardvisual", "discard_visual", 4)],
)
def test_an_edit_gives_the_model_that_its_option_does(option, edit, count):
    spec, optioned = supple.MjSpec.from_string(ARM), supple.MjSpec.from_string(ARM)
    setattr(optioned.compiler, option, True)
    before = mass_matrix(spec)
    assert [getattr(spec, edit)() for _ in range(2)] == [count, 0]
    assert differences(spec.compile(), optioned.compile()) == []
    np.testing.assert_allclose(mass_matrix(spec), before, atol=1e-9)
    assert option not in optioned.to_xml()


def test_a_fused_body_becomes_a_frame():
    spec = supple.MjSpec.from_string(ARM)
    spec.body("screw").fuse = False
    assert spec.fuse_static() == 1 and spec.body("plate") is None
    assert spec.geom("plate").frame.pos.tolist() == [1, 0, 0]
    assert spec.body("screw").parent == spec.body("arm")


@pytest.mark.parametrize("change", ["gravcomp", "fluid"])
def test_a_body_whose_forces_would_change_is_not_fused(change):
    spec = supple.MjSpec.from_string(ARM)
    spec.body("plate").gravcomp = change == "gravcomp"
    spec.option.density = change == "fluid"
    assert spec.fuse_static() == 0


def test_a_discarded_mesh_need_not_exist():
    spec = supple.MjSpec.from_string(
        ARM.replace('vertex="0 0 0 .3 0 0 0 .2 0 0 0 .1"', 'file="absent.stl"')
    )
    spec.compiler.discardvisual = True
    with pytest.raises(ValueError, match="absent"):
        spec.compile()
    spec.geom("cover").density = 0
    assert spec.compile().nmesh == 0


def test_discarding_fails_whole_if_an_inertia_would_change():
    spec = supple.MjSpec.from_string(ARM)
    spec.compiler.inertiafromgeom = supple.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
    with pytest.raises(ValueError, match="inertiafromgeom"):
        spec.discard_visual()
    assert spec.material("paint") and spec.geom("cover")


def test_an_adopted_inertia_no_longer_follows_the_geoms():
    spec = supple.MjSpec.from_string(ARM)
    before = mass_matrix(spec)
    spec.adopt_inertial(thumb := spec.body("thumb"))
    assert thumb.mass == pytest.approx(4 / 3 * np.pi) and thumb.id == 5
    thumb.geoms[0].size[0] = 1
    np.testing.assert_allclose(mass_matrix(spec), before)


def test_the_assets_of_a_model_that_is_attached_twice_are_merged():
    spec = supple.MjSpec()
    for prefix in "ab":
        spec.attach(supple.MjSpec.from_string(ARM), prefix, frame=spec.worldbody.add_frame())
    spec.add_mesh(name="larger", uservert=spec.meshes[0].uservert, scale=[2, 2, 2])
    before = mass_matrix(spec)
    assert [spec.dedup_assets() for _ in range(2)] == [2, 0]
    assert [mesh.name for mesh in spec.meshes] == ["acover", "larger"]
    assert spec.geom("bcover").meshname == "acover" and "adots" in spec.material("bpaint").textures
    np.testing.assert_allclose(mass_matrix(spec), before)
