"""Every kind of actuator, and delays, against MuJoCo."""

import numpy as np
import pytest
from twins import Twins

COMPAT = True
ARM = """
<mujoco>
  <option integrator="{integrator}" timestep="0.004"><flag contact="disable"/></option>
  <default><joint armature="0.05" damping="0.1"/><geom size="0.1" pos="0.1 0 0"/>
    {defaults}</default>
  <worldbody>
    <site name="base" euler="20 0 40"/>
    <body><joint name="hinge" axis="0 1 0" range="-90 120"/><geom/><site name="link" pos="0 0 .2"/>
      <body name="end" pos="0.3 0 0"><joint name="ball" type="ball"/><geom/>
        <site name="hand" pos="0.1 0.1 0" euler="10 20 30"/></body></body>
  </worldbody>
  <tendon><spatial name="cord"><site site="base"/><site site="hand"/></spatial></tendon>
  <actuator>{actuators}<motor name="last" joint="hinge"/></actuator>
  <sensor><actuatorfrc actuator="a"/><actuatorpos actuator="a"/><actuatorvel actuator="a"/>
    {sensors}</sensor>
</mujoco>"""

MOTOR = 'dcmotor joint="hinge" motorconst="0.4 0.5" resistance="2" '
SO3 = 'general gaintype="so3" biastype="so3" gainprm="3" biasprm="0 -3 -0.2" '
ACTUATORS = [
    'orientation joint="ball" kp="4" dampratio="1" ctrlrange="-0.5 0.5"',
    'orientation joint="ball" input="quat" kp="4" kv="0.3"',
    'orientation site="hand" refsite="base" kp="4" kv="0.3"',
    'orientation site="hand" refsite="link" input="quat"',
    SO3 + 'joint="ball" dyntype="integrator"',
    SO3 + 'joint="ball" dyntype="integrator" actearly="true" actrange="-0.01 0.02"',
    SO3 + 'joint="ball" damping="1" armature="0.2" gear="2"',
    'pid joint="hinge" kp="5" dampratio="0.7" inheritrange="1" velrange="-0.2 0.2"',
    'pid joint="hinge" kp="5" kv="1" ki="9" imax="0.01" input="pos vel ff" ffrange="0 1"',
    'pid joint="ball" gear="0 0 3" kp="5" slewmax="2" input="pos"',
    'pid tendon="cord" kv="2" input="vel ff" forcerange="-0.3 0.3"',
    'dcmotor joint="hinge" nominal="12 3 40" damping="0.01" armature="0.001" gear="3"',
    MOTOR + 'inductance="0.01" saturation="0 0.2 30"',
    MOTOR + 'thermal="2 0 0.05 0.01 20 35"',
    MOTOR + 'thermal="2 0 0.05 0.01 20 35" input="pos vel" controller="4 0 0.5"',
    MOTOR + 'thermal="2 0.01" inductance="0 0.02" input="ff voltage" controller="0 0 0 5 0 1"',
    MOTOR + 'input="pos vel ff" controller="4 8 0.5 3 0.01 6" ctrlrange="-0.8 0.8"',
    MOTOR + 'input="vel" controller="0 0 0.5 20"',
    MOTOR + 'input="none" cogging="0.2 6 1" lugre="200 0.3 0.1 0.2 0.3"',
    'intvelocity joint="ball" gear="0 1 0" kp="3"',
    'position joint="hinge" kp="3" timeconst="0.02"',
    'cylinder cranksite="hand" slidersite="base" cranklength="1" area="2" bias="1 -1 -1"',
    'damper site="hand" refsite="link" gear="1 0 0 0 1 0" kv="2" ctrlrange="0 1"',
    'general tendon="cord" dyntype="filter" dynprm="0.1" gaintype="affine" gainprm="1 2 -3" '
    'actearly="true"',
    'muscle joint="hinge" tausmooth="0.2"',
    'motor joint="hinge" nsample="3" delay="0.012" ctrlrange="-0.5 0.5"',
    'motor joint="hinge" nsample="4" delay="0.007" interp="linear"',
    'motor joint="hinge" nsample="5" delay="0.0095" interp="cubic"',
    'motor joint="hinge" nsample="3" delay="0.0105" interp="cubic"',
]
MODEL_ARRAYS = "nu nout na nhistory sensor_dim " + " ".join(
    "actuator_" + name
    for name in """trntype dyntype gaintype biastype ctrladr ctrlnum ctrlspec outadr outnum actadr
    actnum dynprm gainprm biasprm ctrlrange ctrllimited forcerange forcelimited gear acc0 length0
    lengthrange history historyadr delay""".split()  # noqa: SIM905
)


def arm(actuator, integrator="implicitfast", defaults="", sensors=""):
    actuators = f'<{actuator} name="a"/>'
    return Twins(
        ARM.format(integrator=integrator, actuators=actuators, defaults=defaults, sensors=sensors)
    )


def drive(twins, steps=25):
    random = np.random.default_rng(1)
    twins.shake(random, 0.5, 1)
    for _ in range(steps):
        twins.set(ctrl=random.uniform(-1, 1, twins.model.nu))
        twins.call("mj_step")
        twins.expect_same_data("actuator_force act_dot act history sensordata qvel", 1e-7)


@pytest.mark.parametrize("integrator", ["implicitfast", "RK4"])
@pytest.mark.parametrize("actuator", ACTUATORS)
def test_actuator(actuator, integrator):
    twins = arm(actuator, integrator)
    twins.expect_same_model(MODEL_ARRAYS)
    twins.expect_same_data("ctrl history")
    for control in range(twins.model.actuator_ctrlnum[0]):
        ours, theirs = (e.mj_actuatorInputName(m, 0, control) for e, m, _ in twins.sides)
        assert ours == theirs
    drive(twins)


def test_a_limit_on_torque_keeps_its_direction():
    # With an implicit integrator, rounding decides whether MuJoCo takes the servo as saturated.
    drive(arm('orientation joint="ball" kp="4" kv="0.3" forcerange="0 2"', "Euler"))


@pytest.mark.parametrize(
    ("defaults", "actuator"),
    [
        ('position kp="3" kv="4"', 'pid joint="hinge"'),
        ('position kp="3" kv="4"', 'orientation joint="ball"'),
        ('position kp="3" kv="4"', 'dcmotor joint="hinge" nominal="12 2 100"'),
        ('pid kp="3" ki="2" imax="5" input="pos ff"', 'pid joint="hinge" ki="4"'),
        (
            'dcmotor motorconst="2" resistance="3" inductance="6" thermal="5 7" saturation="0 4"',
            'dcmotor joint="hinge" resistance="6" cogging="1 2 3"',
        ),
    ],
)
def test_default_classes(defaults, actuator):
    xml = ARM.format(
        integrator="Euler",
        actuators=f'<{actuator} name="a"/>',
        defaults=f"<{defaults}/>",
        sensors="",
    )
    Twins(xml.replace('<motor name="last" joint="hinge"/>', "")).expect_same_model(MODEL_ARRAYS)


SENSORS = """
<gyro site="hand" nsample="4" delay="0.01" interp="cubic" cutoff="0.8"/>
<accelerometer site="hand" nsample="2" delay="0.004"/>
<jointpos joint="hinge" nsample="2" interval="0.01 -0.005"/>
<framepos objtype="site" objname="hand" nsample="3" interval="0.009" delay="0.01" interp="linear"/>
<clock nsample="2"/>"""


def test_sensor_histories():
    twins = arm('motor joint="hinge" nsample="3"', sensors=SENSORS)
    twins.expect_same_data("history")
    drive(twins)
    for time in np.linspace(0.06, 0.12, 23):
        for order in range(-1, 3):
            ours, theirs = (
                engine.mj_readCtrl(m, d, 0, time, np.zeros(1), order)
                for engine, m, d in twins.sides
            )
            assert ours == pytest.approx(theirs)
            ours, theirs = (
                engine.mj_readSensor(m, d, 3, time, np.zeros(3), order)
                for engine, m, d in twins.sides
            )
            assert ours == pytest.approx(theirs)


def test_histories_can_be_set_and_rewound():
    twins = arm('motor joint="hinge" nsample="3" delay="0.008"', sensors=SENSORS)
    twins.call("mj_initCtrlHistory", 0, np.array([-0.03, -0.02, -0.001]), np.array([1.0, 2, 3]))
    twins.call("mj_initSensorHistory", 5, None, np.array([[4.0], [5]]), -0.002)
    drive(twins, 10)
    for _, _, data in twins.sides:
        data.time -= 0.007
    drive(twins, 5)
