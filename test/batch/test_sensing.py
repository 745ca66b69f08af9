"""Sensors and delays that a batch takes from its lanes read as they do in mj_step."""

import numpy as np
import pytest
import supple
from worlds import assert_agree, assert_steps_as_alone, shaken, twins

SCENE = """<mujoco><option tolerance="0" {option}/>
  <asset><mesh name="pad" builtin="sphere" params="1" scale=".1 .1 .1"/>
    <hfield name="hill" nrow="2" ncol="3" size="2 2 .3 .1" elevation="0 .4 1 .2 0 .5"/></asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <geom type="hfield" hfield="hill" pos="4 0 0"/>
    <site name="zone" type="box" size=".3 .3 .3"/>
    <body name="ball" pos="0 0 .09"><freejoint/><geom name="ball" size=".1" {ball}/>
      <site name="eye" pos="0 0 1" zaxis="4 0 -1"/>
      <camera name="lens" pos="0 0 1" zaxis="-1 0 1" resolution="4 3" fovy="100"/>
      <camera name="flat" pos="0 0 1" resolution="2 3" projection="orthographic" fovy="1"/></body>
    <body name="arm" pos=".3 0 .24">
      <joint name="hinge" axis="0 1 0" range="-.01 .01" margin=".01"/>
      <joint name="slide" type="slide" range="0 .001"/>
      <geom name="arm" type="capsule" size=".06" fromto="0 0 0 -.5 0 0"/></body>
  </worldbody>
  <tendon><fixed name="cord" range="-.001 .001">
    <joint joint="hinge" coef="1"/><joint joint="slide" coef="2"/></fixed></tendon>
  <actuator><motor joint="hinge" {motor}/><position joint="slide" kp="20"/></actuator>
  <sensor>{sensors}</sensor>
</mujoco>"""
ALL_DATA = 'data="found force torque dist pos normal tangent"'


def scene(sensors="", option="", motor="", ball=""):
    xml = SCENE.format(sensors=sensors, option=option, motor=motor, ball=ball)
    return supple.MjModel.from_xml_string(xml)


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize(
    "sensor",
    [
        f'<contact num="4" {ALL_DATA}/>',
        f'<contact geom1="ball" geom2="floor" {ALL_DATA}/>',
        f'<contact body1="arm" body2="ball" reduce="maxforce" {ALL_DATA}/>',
        f'<contact subtree1="ball" reduce="mindist" num="2" {ALL_DATA}/>',
        f'<contact site="zone" reduce="netforce" {ALL_DATA}/>',
        '<contact geom1="floor" body2="ball" data="found normal linvel angvel"/>',
        '<contact body1="ball" reduce="netforce" data="found force torque pos"/>',
        '<rangefinder camera="lens" data="dist dir origin point normal depth"/>',
        '<rangefinder camera="flat" data="dist origin"/>',
        '<tactile geom="ball" mesh="pad"/>',
        '<rangefinder site="eye" data="dist point normal"/>',
        '<distance geom1="ball" geom2="arm" cutoff="1"/>',
        '<insidesite site="zone" objtype="body" objname="ball"/>',
        *(f'<jointlimit{what} joint="hinge"/>' for what in ("pos", "vel", "frc")),
        *(f'<tendonlimit{what} tendon="cord"/>' for what in ("pos", "vel", "frc")),
    ],
)
def test_a_sensor_reads_as_it_does_alone(sensor, cone):
    batch = shaken(scene(sensor, f'cone="{cone}"', ball='condim="6"'))
    assert batch.nlane > 1
    assert_steps_as_alone(batch, ("qvel", "sensordata"), steps=6)
    assert batch.sensordata.any()


def test_a_contact_in_its_gap_is_found():
    batch = shaken(scene('<contact num="3"/>', ball='margin=".001" gap=".2"'))
    assert_steps_as_alone(batch, ("sensordata",), steps=6)
    assert batch.sensordata.any()


@pytest.mark.parametrize("interp", ["zoh", "linear", "cubic"])
@pytest.mark.parametrize("integrator", ["Euler", "implicitfast", "RK4"])
def test_delays_and_intervals_with_a_clock_for_each_world(integrator, interp):
    past = f'nsample="8" interp="{interp}"'
    sensors = f"""<jointvel joint="hinge" delay=".005" {past}/>
      <framepos objtype="body" objname="ball" interval=".006" {past}/>
      <contact geom1="ball" data="force" delay=".004" interval=".004" {past}/>
      <jointpos joint="slide" {past}/> <actuatorfrc actuator="late"/>"""
    model = scene(sensors, f'integrator="{integrator}"', f'name="late" delay=".007" {past}')
    batch, random = shaken(model), np.random.default_rng(2)
    batch.time = 0.0007 * np.arange(batch.nsim)
    assert (batch.nlane > 1) == (integrator != "RK4")
    worlds = twins(batch)
    for steps in [1, 1, 3, 2, 1, 5, 1]:
        batch.ctrl = random.uniform(-1, 1, batch.ctrl.shape)
        batch.step(nstep=steps)
        for (own, data), ctrl in zip(worlds, batch.ctrl, strict=True):
            data.ctrl = ctrl
            supple.mj_step(own, data, steps)
        assert_agree(batch, worlds, ("qvel", "history", "sensordata"))
    batch.forward()
    for own, data in worlds:
        supple.mj_forward(own, data)
    assert_agree(batch, worlds, ("history", "sensordata", "actuator_force"))
    assert (batch.actuator_force[:, 0] != batch.ctrl[:, 0]).all()
