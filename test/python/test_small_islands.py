"""Small islands that are alike are solved in lanes, and must come out as each does alone."""

import copy

import numpy as np
import pytest
import supple

FLOOR = '<geom type="plane" size="0 0 1"/>'
BOX = '<freejoint/><geom type="box" size=".1 .1 .1"/>'

# What lies at a place, what else the model needs for it, and the dofs of its island.
KINDS = {
    "particle": (
        '<body pos="{x} 0 .098"><joint type="slide" axis="1 0 0"/>'
        '<joint type="slide" axis="0 1 0"/>'
        '<joint type="slide"/><geom size=".1"/></body>',
        "",
        3,
    ),
    "ball": ('<body pos="{x} 0 .098"><freejoint/><geom size=".1" condim="6"/></body>', "", 6),
    "lopsided": (
        '<body pos="{x} 0 .098">' + BOX + '<geom size=".05" pos=".1 .03 .1"/></body>',
        "",
        6,
    ),
    "stack": (
        '<body pos="{x} 0 .098">' + BOX + '</body><body pos="{x} 0 .295">' + BOX + "</body>",
        "",
        12,
    ),
    "door": (
        '<body pos="{x} 0 1"><joint axis="0 1 0" range="1 30" frictionloss="2"/><geom size=".1"/>'
        '<body pos=".2 0 0"><joint axis="0 1 0" frictionloss="30"/><geom size=".05"/></body>'
        "</body>",
        "",
        2,
    ),
    "welded": (
        '<body name="b{x}" pos="{x} 0 .098">' + BOX + "</body>",
        '<equality><weld body1="b{x}"/></equality>',
        6,
    ),
}


def scene(kind, count, options=""):
    body, extra, _ = KINDS[kind]
    bodies, extras = ("".join(text.format(x=x) for x in range(count)) for text in (body, extra))
    model = supple.MjModel.from_xml_string(
        f'<mujoco><option tolerance="1e-14" {options}/>'
        f"<worldbody>{FLOOR}{bodies}</worldbody>{extras}</mujoco>"
    )
    data = supple.MjData(model)
    rng = np.random.default_rng(0)
    supple.mj_integratePos(model, data.qpos, rng.uniform(-1, 1, model.nv), 1e-3)
    data.qvel[:] = rng.normal(0, 0.3, model.nv)
    data.qacc_warmstart[:] = rng.normal(0, 3, model.nv)
    return model, data


@pytest.mark.parametrize("options", ['jacobian="sparse"', 'jacobian="dense"', 'solver="CG"'])
@pytest.mark.parametrize("kind", KINDS)
def test_they_find_the_optimum_of_the_whole(kind, options):
    model, data = scene(kind, 21, options)
    supple.mj_forward(model, data)
    dofs = KINDS[kind][2]
    assert data.island_nv.tolist() == [dofs] * 21
    assert data.solver_nnz[0] == max(dofs, 3) ** 2  # so it was in a lane
    names = ("qacc", "qfrc_constraint", "efc_force", "efc_b", "efc_state")
    packed = {name: getattr(data, name).copy() for name in names}

    model.opt.disableflags |= supple.mjtDisableBit.mjDSBL_ISLAND
    model.opt.solver = supple.mjtSolver.mjSOL_NEWTON
    supple.mj_forward(model, data)
    for name in names:
        whole = getattr(data, name)
        np.testing.assert_allclose(packed[name], whole, atol=1e-6 * abs(whole).max(), err_msg=name)


@pytest.mark.parametrize("kind", KINDS)
def test_bits_do_not_depend_on_the_other_lanes(kind):
    model, data = scene(kind, 16)
    dofs = KINDS[kind][2]
    supple.mj_forward(model, data)
    before = data.qacc[:dofs].copy()
    data.qvel[dofs:] *= -7
    supple.mj_forward(model, data)
    np.testing.assert_array_equal(data.qacc[:dofs], before)


def test_they_keep_to_the_iterations_and_use_the_warm_start():
    model, data = scene("stack", 16)
    supple.mj_forward(model, data)
    assert data.solver_niter.max() > 2
    answer = data.qacc.copy()
    model.opt.iterations = 2
    supple.mj_forward(model, data)
    assert data.solver_niter.max() == 2
    data.qacc_warmstart[:] = answer
    model.opt.tolerance = 1e-8
    supple.mj_forward(model, data)
    assert not data.solver_niter.any()


@pytest.mark.parametrize("kind", ["ball", "stack", "door", "welded"])
@pytest.mark.parametrize("lifted", [False, True])
def test_arrays_in_island_order_are_the_others_reordered(kind, lifted):
    model, made = scene(kind, 5)
    if lifted and kind != "door":
        made.qpos[2] += 1
    supple.mj_forward(model, made)
    for data in (made, copy.copy(made)):
        data.qvel[:] *= 2
        supple.mj_forwardSkip(model, data, supple.mjtStage.mjSTAGE_POS, 0)
        rows, dofs = data.map_iefc2efc, data.map_idof2dof[: data.nidof]
        assert (np.diff(data.efc_island[rows]) >= 0).all()
        assert (np.diff(data.dof_island[dofs]) >= 0).all()
        np.testing.assert_array_equal(data.map_efc2iefc[rows], np.arange(data.nefc))
        np.testing.assert_array_equal(data.map_dof2idof[dofs], np.arange(data.nidof))
        for name in ("type", "id", "frictionloss", "D", "R", "aref", "force", "state"):
            ordered, plain = getattr(data, f"iefc_{name}"), getattr(data, f"efc_{name}")
            np.testing.assert_array_equal(ordered, plain[rows])
        for name in ("acc", "acc_smooth", "frc_smooth", "frc_constraint"):
            np.testing.assert_array_equal(
                getattr(data, f"i{name}"), getattr(data, f"q{name}")[dofs]
            )
