"""Spring bones through editing and saving. test/physics checks how they move."""

import pickle

import pytest
import supple
from models import differences


@pytest.fixture
def spec(root):
    return supple.MjSpec.from_file(root / "model/springbone/tail.xml")


def tip_after(model, steps, name="tip"):
    data = supple.MjData(model)
    supple.mj_step(model, data, steps)
    return data.body(name).xpos.tolist()


def test_it_survives_saving(spec):
    spec.springbone("tail").inside = [0, 1]
    model = spec.compile()
    assert model.springcollider_inside.tolist() == [False, True]
    for loaded in supple.MjModel.from_xml_string(spec.to_xml()), pickle.loads(pickle.dumps(model)):
        assert differences(model, loaded) == []


def test_an_edit_of_the_model_is_saved(root, tmp_path):
    model = supple.MjModel.from_xml_path(root / "model/springbone/tail.xml")
    model.springbone("tail").frequency = 1.5
    supple.mj_saveLastXML(tmp_path / "saved.xml", model)
    assert supple.MjModel.from_xml_path(tmp_path / "saved.xml").springbone_frequency == [1.5]


def test_code_adds_what_mjcf_does(spec):
    expected = tip_after(spec.compile(), 300)
    spec.delete(spec.springbone("tail"))
    assert tip_after(spec.compile(), 300) != expected
    settings = {"frequency": 5, "dampratio": 0.45, "stiffness": 0.3, "radius": 0.03}
    spec.add_springbone(bodyname="tail", geomname=["rump", "floor"], **settings)
    assert tip_after(spec.compile(), 300) == expected


def test_it_goes_with_its_body(spec):
    expected = tip_after(spec.compile(), 300)
    scene = supple.MjSpec()
    scene.compiler.fusestatic = True
    scene.attach(spec, "fox/", frame=scene.worldbody.add_frame())
    assert tip_after(scene.compile(), 300, "fox/tip") == pytest.approx(expected)
    scene.delete(scene.body("fox/tail"))
    assert scene.compile().nspringbone == 0


def test_recompiling_keeps_the_swing(spec):
    model = spec.compile()
    data = supple.MjData(model)
    supple.mj_step(model, data, 200)
    spec.worldbody.add_site()
    model, data = spec.recompile(model, data)
    supple.mj_step(model, data, 100)
    assert data.body("tip").xpos.tolist() == tip_after(model, 300)


@pytest.mark.parametrize(
    "field", ["springnode_parentid", "springchain_nodeadr", "springbone_historyadr"]
)
def test_a_binary_file_with_a_bad_index_is_refused(spec, field):
    model = spec.compile()
    getattr(model, field)[-1] = 9
    with pytest.raises(ValueError, match=field):
        pickle.loads(pickle.dumps(model))
