import ctypes

import pytest
import supple

XML = """
<mujoco>
  <option gravity="0 0 0"/>
  <worldbody>
    <geom size="0.1"/><body><joint name="x" type="slide"/><geom size="0.1" pos="0.1 0 0"/></body>
    <body pos="0.1 0.1 0"><freejoint/><geom size="0.1"/></body>
  </worldbody>
  <actuator><general joint="x" gaintype="user"/></actuator>
  <sensor><user dim="1"/></sensor>
</mujoco>"""


@pytest.fixture
def simulation():
    model = supple.MjModel.from_xml_string(XML)
    yield model, supple.MjData(model)
    supple.mj_resetCallbacks()
    supple.set_mju_user_warning(None)


def test_hooks_get_the_callers_own_objects(simulation):
    model, data = simulation

    def control(m, d):
        assert m is model and d is data
        d.ctrl[0] = 2

    supple.set_mjcb_control(control)
    supple.set_mjcb_act_gain(lambda m, d, actuator: 5)
    supple.set_mjcb_sensor(lambda m, d, stage: d.sensordata.fill(stage))
    supple.set_mjcb_contactfilter(lambda m, d, first, second: 1)
    supple.mj_step(model, data)
    assert (data.actuator_force[0], data.sensordata[0], data.ncon) == (10, 3, 0)
    assert supple.get_mjcb_control() is control
    supple.mj_resetCallbacks()
    assert supple.get_mjcb_control() is None


def test_an_exception_reaches_the_caller(simulation):
    supple.set_mjcb_passive(lambda m, d: 1 / 0)
    supple.MjModel.from_xml_string(XML)
    with pytest.raises(ZeroDivisionError):
        supple.mj_step(*simulation)
    supple.set_mjcb_passive(None)
    supple.mj_step(*simulation)
    assert simulation[1].time == 0.002
    with pytest.raises(TypeError, match="callable"):
        supple.set_mjcb_passive(3)


def test_a_c_function_gets_the_structs(simulation):
    seen = []
    hook = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(lambda *both: seen.append(both))
    supple.set_mjcb_control(hook)
    supple.mj_forward(*simulation)
    assert seen == [tuple(part._address for part in simulation)]


def test_warnings(simulation):
    messages = []
    supple.set_mju_user_warning(messages.append)
    simulation[1].qpos[0] = float("nan")
    supple.mj_step(*simulation)
    assert len(messages) == 1 and "qpos" in messages[0].lower()


def test_the_allocator_can_be_replaced_by_c_functions():
    model = supple.MjModel.from_xml_string("""<mujoco><asset>
      <texture name="t" type="2d" builtin="flat" width="2" height="2"/></asset></mujoco>""")
    room, freed = ctypes.create_string_buffer(64), []
    address = ctypes.addressof(room)
    supple.set_mju_user_malloc(
        ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(lambda n: address)
    )
    supple.set_mju_user_free(ctypes.CFUNCTYPE(None, ctypes.c_void_p)(freed.append))
    try:
        pixels, colorspace = supple.mj_loadTexture(model, 0)
    finally:
        supple.set_mju_user_malloc(None)
        supple.set_mju_user_free(None)
    assert freed == [address] and colorspace == model.tex_colorspace[0]
    assert pixels.tolist() == model.texture("t").data.tolist()
    with pytest.raises(TypeError, match="ctypes"):
        supple.set_mju_user_malloc(lambda size: 0)
