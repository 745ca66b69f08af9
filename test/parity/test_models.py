"""The models that we ship compile and move as they do in MuJoCo."""

from pathlib import Path

import numpy as np
import pytest
import supple
from twins import Twins

COMPAT = True
MODELS = Path(__file__).parents[2] / "model"
RIGID = ["humanoid", "quadruped", "arm", "tower", "orientation"]
each_model = pytest.mark.parametrize("name", RIGID)


def load(name):
    twins = Twins(path=MODELS / name / f"{name}.xml")
    twins.call("mj_resetDataKeyframe", 0)
    return twins


@each_model
def test_compiles_to_the_same_model(name):
    load(name).expect_same_model(
        """nq nv nu na nbody ngeom nsensordata qpos0 body_parentid body_pos body_mass body_ipos
        body_invweight0 jnt_range jnt_axis dof_M0 dof_invweight0 geom_size geom_pos geom_rbound
        actuator_gainprm actuator_biasprm actuator_acc0 actuator_ctrlrange key_qpos"""
    )


@each_model
@pytest.mark.parametrize("integrator", range(4))
def test_steps_alike_without_contact(name, integrator):
    twins, random = load(name), np.random.default_rng(0)
    no_contact = int(supple.mjtDisableBit.mjDSBL_CONTACT)
    twins.set_options(integrator=integrator, disableflags=no_contact, tolerance=1e-14)
    twins.shake(random, 0.2, 1)
    twins.set(ctrl=random.uniform(-1, 1, twins.model.nu))
    twins.call("mj_step")
    twins.expect_same_data(
        "xpos xmat subtree_com M qfrc_bias qfrc_passive qfrc_actuator qacc sensordata qpos qvel",
        1e-6,
    )


@each_model
def test_ends_in_the_same_place(name):
    twins = load(name)
    twins.call("mj_step", 100)
    twins.expect_same_data("xpos", 1e-3)


@pytest.mark.parametrize("cone", range(2))
@pytest.mark.parametrize("solver", range(3))
def test_contacts_give_the_same_acceleration(cone, solver):
    twins = load("quadruped")
    twins.call("mj_step", 50)
    twins.set(qpos=twins.data.qpos.copy(), qvel=twins.data.qvel.copy())
    twins.set_options(cone=cone, solver=solver, iterations=2000, tolerance=1e-14)
    twins.call("mj_forward")
    assert twins.data.ncon >= 4
    twins.expect_same_data("ncon nefc qacc qfrc_constraint", 1e-4)
