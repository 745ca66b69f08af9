"""Each stage and query, called alone, gives what MuJoCo's does."""

import numpy as np
import pytest
import supple
from twins import Twins

COMPAT = True
MODEL = """
<mujoco>
  <option tolerance="1e-14"><flag energy="enable"/></option>
  <size nkey="1"/>
  <worldbody>
    <geom type="plane" size="0 0 1"/><site name="hook" pos="0 0 2"/>
    <body name="ball" pos="1 0 0.05"><freejoint/><geom size="0.1"/></body>
    <body pos="0 0 1">
      <joint name="shoulder" axis="0 1 0" range="-90 90" stiffness="2" damping="0.3"/>
      <geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.03"/>
      <body name="hand" pos="0.3 0 0">
        <joint type="ball" frictionloss="0.01"/>
        <geom type="box" size="0.1 0.05 0.02" pos="0.1 0 0"/>
        <site name="tip" pos="0.2 0 0" euler="10 20 30"/><camera mode="targetbody" target="ball"/>
      </body>
    </body>
    <flexcomp name="rope" dim="1" count="3 1 1" spacing="0.2 0.2 0.2" pos="0 2 1">
      <edge damping="0.1"/>
    </flexcomp>
  </worldbody>
  <tendon><spatial stiffness="3"><site site="hook"/><site site="tip"/></spatial></tendon>
  <actuator><position joint="shoulder" kp="5" kv="1"/></actuator>
  <sensor>
    <framepos objtype="site" objname="tip"/><gyro site="tip"/><accelerometer site="tip"/>
  </sensor>
</mujoco>"""

# In order, with what each fills.
FORWARD = {
    "mj_kinematics": "xpos xmat geom_xpos site_xmat",
    "mj_comPos": "subtree_com cdof cinert",
    "mj_camlight": "cam_xmat",
    "mj_flex": "flexvert_xpos",
    "mj_tendon": "ten_length ten_J",
    "mj_crb": "crb",
    "mj_makeM": "M",
    "mj_factorM": "qLD qLDiagInv",
    "mj_collision": "ncon",
    "mj_makeConstraint": "nefc efc_pos efc_D",
    "mj_island": "nisland",
    "mj_projectConstraint": "efc_R",
    "mj_transmission": "actuator_length",
    "mj_sensorPos": "sensordata",
    "mj_energyPos": "energy",
    "mj_comVel": "cvel cdof_dot",
    "mj_passive": "qfrc_spring qfrc_damper",
    "mj_referenceConstraint": "efc_vel efc_aref",
    "mj_subtreeVel": "subtree_linvel subtree_angmom",
    "mj_fwdVelocity": "qfrc_bias actuator_velocity",
    "mj_sensorVel": "sensordata",
    "mj_energyVel": "energy",
    "mj_fwdActuation": "qfrc_actuator",
    "mj_fwdAcceleration": "qacc_smooth",
    "mj_fwdConstraint": "qacc qfrc_constraint",
    "mj_rnePostConstraint": "cacc cfrc_ext",
    "mj_sensorAcc": "sensordata",
}
INVERSE = {
    "mj_fwdKinematics": "xpos cdof cam_xmat ten_length",
    "mj_invPosition": "M efc_D",
    "mj_invVelocity": "qfrc_bias efc_aref",
    "mj_invConstraint": "efc_force qfrc_constraint",
}


@pytest.fixture
def twins():
    twins = Twins(MODEL)
    twins.shake(np.random.default_rng(0), 0.03, 1)
    twins.set(ctrl=0.5)
    return twins


@pytest.mark.parametrize("stages", [FORWARD, INVERSE], ids=["forward", "inverse"])
def test_stages(twins, stages):
    for stage, results in stages.items():
        twins.call(stage)
        twins.expect_same_data(results, 1e-6)


@pytest.mark.parametrize(
    ("integrator", "call"), [(0, ["mj_Euler"]), (1, ["mj_RungeKutta", 4]), (2, ["mj_implicit"])]
)
def test_integrators(twins, integrator, call):
    twins.set_options(integrator=integrator)
    twins.call("mj_forward")
    twins.call(*call)
    twins.expect_same_data("time qpos qvel", 1e-6)


@pytest.mark.parametrize("skipped", range(3))
@pytest.mark.parametrize("function", ["mj_forwardSkip", "mj_inverseSkip"])
def test_skipped_stages_keep_their_results(twins, function, skipped):
    twins.call("mj_forward")
    twins.set(qvel=twins.data.qvel * (1 if skipped == 2 else 0.5), ctrl=-1)
    twins.call(function, skipped, 1)
    twins.expect_same_data("qacc qfrc_inverse cvel sensordata", 1e-6)


@pytest.mark.parametrize("array", ["pos", "vel", "acc"])
def test_a_check_resets_what_has_diverged(twins, array):
    getattr(twins.data, f"q{array}")[1] = np.nan
    getattr(supple, f"mj_check{array.title()}")(twins.model, twins.data)
    warning = twins.data.warning[supple.mjtWarning[f"mjWARN_BADQ{array.upper()}"]]
    assert (warning.number, warning.lastinfo) == (1, 1)
    assert twins.data.qpos.tolist() == twins.model.qpos0.tolist()


NV, POINT = 19, [0.1, 0.2, 0.3]
QUERIES = {
    "mj_jac": lambda d: [np.zeros((3, NV)), np.zeros((3, NV)), POINT, 3],
    "mj_jacBodyCom": lambda d: [np.zeros((3, NV)), None, 3],
    "mj_jacGeom": lambda d: [None, np.zeros((3, NV)), 3],
    "mj_mulJacTVec": lambda d: [np.zeros(NV), np.arange(d.nefc)],
    "mj_applyFT": lambda d: [POINT, [1, 2, 3], POINT, 3, np.ones(NV)],
    "mj_objectVelocity": lambda d: [supple.mjtObj.mjOBJ_SITE, 1, np.zeros(6), 1],
    "mj_objectAcceleration": lambda d: [supple.mjtObj.mjOBJ_BODY, 3, np.zeros(6), False],
    "mj_local2Global": lambda d: [np.zeros(3), np.zeros(9), POINT, [0, 1, 0, 0], 3, 0],
    "mj_ray": lambda d: [[1, 0, 1], [0, 0, -1], None, 1, -1, np.zeros(1, np.int32)],
}


@pytest.mark.parametrize("name", QUERIES)
def test_queries(twins, name):
    twins.call("mj_forward")
    outcomes = []
    for engine, model, data in twins.sides:
        arguments = QUERIES[name](data)
        handles = [data] if name == "mj_local2Global" else [model, data]
        result = getattr(engine, name)(*handles, *arguments)
        outcomes.append(
            np.concatenate([np.ravel(x) for x in [result, *arguments] if x is not None])
        )
    np.testing.assert_allclose(*outcomes, 1e-6, 1e-9)


def test_functions_of_the_model(twins):
    twins.set_options(cone=1, jacobian=1, noslip_iterations=1)
    twins.call("mj_setKeyframe", 0)
    twins.expect_same_model("key_qpos key_qvel key_ctrl")
    for engine, model, data in twins.sides:
        facts = engine.mj_isPyramidal(model), engine.mj_isSparse(model), engine.mj_isDual(model)
        assert facts == (0, 1, 1)
        data.qpos *= 2
        engine.mj_normalizeQuat(model, data.qpos)
        search = engine.MjLROpt()
        search.mode, search.uselimit = engine.mjtLRMode.mjLRMODE_ALL, True
        engine.mj_setLengthRange(model, data, 0, search)
    twins.expect_same_data("qpos")
    twins.expect_same_model("actuator_lengthrange")
    assert twins.model.actuator_lengthrange[0, 1] == pytest.approx(np.pi / 2)


def test_a_ray_meets_a_skin():
    corners, nearest = np.array([0, 0, 0, 1, 0, 0, 0, 1, 0], np.float32), np.zeros(1, np.int32)
    face = np.arange(3, dtype=np.int32)
    assert supple.mju_raySkin(1, 3, face, corners, [0.8, 0.1, 2], [0, 0, -0.5], nearest) == 4
    assert nearest[0] == 1
