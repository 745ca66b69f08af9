"""Random models in both engines. Their contacts have closed forms, so both pose one problem."""

import sys
from pathlib import Path

import numpy as np
import pytest
from twins import Twins

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
from random_models import random_data, random_model

COMPAT = True
INTEGRATORS = ["Euler", "RK4", "implicit", "implicitfast"]

COMPILED = """qpos0 qpos_spring body_pos body_ipos body_mass body_inertia body_invweight0 jnt_axis
    jnt_range dof_invweight0 tendon_length0 tendon_invweight0 eq_data actuator_gainprm
    actuator_biasprm actuator_acc0 sensor_adr"""
# In the order of the pipeline, so that the first to differ is the cause.
SMOOTH = """xpos xmat geom_xpos site_xmat cdof cinert ten_length M actuator_length ncon nefc cvel
    ten_velocity qfrc_bias qfrc_passive act_dot actuator_force qfrc_actuator qacc_smooth"""
# The engines' principal axes, and so their inertias, agree to about a millionth.
SMOOTH_TOLERANCE, SOLVED_TOLERANCE = 2e-5, 1e-4


@pytest.mark.parametrize("seed", range(120))
def test_random_models(seed):
    xml = random_model(
        seed,
        shapes=("sphere", "capsule"),
        variety=True,
        integrator=INTEGRATORS[seed % 4],
        cone=["pyramidal", "elliptic"][seed // 4 % 2],
        jacobian=["dense", "sparse"][seed // 8 % 2],
        timestep=0.0005,
        tolerance=1e-14,
    )
    twins = Twins(xml)
    twins.expect_same_model(COMPILED, SMOOTH_TOLERANCE)
    start = random_data(twins.model, seed)
    twins.set(qpos=start.qpos, qvel=start.qvel, act=start.act, ctrl=start.ctrl)
    twins.call("mj_forward")
    twins.expect_same_data(SMOOTH, SMOOTH_TOLERANCE)
    twins.expect_same_data("qacc qfrc_constraint sensordata", SOLVED_TOLERANCE)
    twins.call("mj_step", 3)
    twins.expect_same_data("act qvel qpos", SOLVED_TOLERANCE)
    twins.set(qacc=np.cos(np.arange(twins.model.nv)))
    twins.call("mj_inverse")
    twins.expect_same_data("qfrc_inverse", SOLVED_TOLERANCE)


@pytest.mark.parametrize("other", [0, 1])
@pytest.mark.parametrize("damping", [-0.1, -7, -40])
@pytest.mark.parametrize("integrator", ["Euler", "implicit", "implicitfast"])
def test_negative_damping_up_to_and_beyond_the_pole(integrator, damping, other):
    twins = Twins(f"""<mujoco><option integrator="{integrator}" timestep="0.125"/><worldbody>
      <body><joint type="slide" damping="{damping}"/><geom size=".1" mass="1"/></body>
      <body pos="1 0 0"><joint axis="0 1 0" damping="{other}"/><geom size=".1" mass="1"/>
        <body pos=".3 0 0"><joint type="slide" damping="{damping}"/><geom size=".1" mass="1"/>
      </body></body></worldbody></mujoco>""")
    twins.set(qvel=[1, 0.1, -1])
    twins.call("mj_step")
    twins.expect_same_data("qvel qpos")
