"""Large scenes: threads change no result, and each way of solving finds the same optimum."""

import numpy as np
import pytest
import supple


def pile(side, option="", geom=""):
    """Boxes laid like bricks, which form one island."""
    boxes = "".join(
        f"""<body pos="{0.115 * x + 0.055 * (z % 2)} {0.115 * y + 0.055 * (z % 2)}
            {0.0499 + 0.0999 * z}" euler="0 0 {(x + 2 * y + 3 * z) % 7 - 3}"><freejoint/>
            <geom type="box" size=".05 .05 .05" {geom}/></body>"""
        for x, y, z in np.ndindex(side, side, side)
    )
    return supple.MjModel.from_xml_string(f"""<mujoco><option {option}/><worldbody>
        <geom type="plane" size="0 0 1" {geom}/>{boxes}</worldbody></mujoco>""")


def imbalance(m, d):
    """What is left of the forces, against their size."""
    inertial = np.zeros(m.nv)
    supple.mj_mulM(m, d, inertial, d.qacc)
    rest = inertial - d.qfrc_smooth - d.qfrc_constraint
    return np.linalg.norm(rest) / np.linalg.norm(d.qfrc_constraint)


@pytest.mark.parametrize("name", ["crowd/crowd.xml", "tower/tower.xml"])
@pytest.mark.parametrize("integrator", ["EULER", "IMPLICITFAST"])
def test_threads_give_the_same_bits(root, name, integrator):
    m = supple.MjModel.from_xml_path(str(root / "model" / name))
    m.opt.integrator = getattr(supple.mjtIntegrator, f"mjINT_{integrator}")
    alone, shared = supple.MjData(m), supple.MjData(m)
    supple.mju_threadpool(shared, 3)
    for d in alone, shared:
        d.ctrl = np.random.default_rng(0).uniform(-1, 1, m.nu)
        supple.mj_step(m, d, 40)
    assert alone.ncon > 0
    for array in ["qpos", "qacc", "qLD", "subtree_com", "geom_xmat", "site_xpos", "efc_force"]:
        assert getattr(alone, array).tobytes() == getattr(shared, array).tobytes(), array


@pytest.mark.parametrize("option", ["", 'solver="CG"', 'cone="elliptic"'])
def test_threads_share_one_island_and_give_the_same_bits(option):
    m = pile(7, option, "")
    alone, shared = supple.MjData(m), supple.MjData(m)
    supple.mju_threadpool(shared, 2)
    for d in alone, shared:
        supple.mj_step(m, d, 4)
    assert alone.nisland == 1 and alone.nefc > 10000
    for array in ["qpos", "qacc", "efc_aref", "efc_force", "body_carry"]:
        assert getattr(alone, array).tobytes() == getattr(shared, array).tobytes(), array


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize(
    ("solver", "geom"),
    [("Newton", ""), ("Newton", 'solimp="0.9999 0.9999 0.001"'), ("CG", ""), ("CG", 'condim="1"')],
)
def test_a_pile_is_solved_whether_soft_or_stiff(cone, solver, geom):
    m = pile(6, f'cone="{cone}" solver="{solver}" tolerance="1e-12" iterations="500"', geom)
    d = supple.MjData(m)
    d.qvel = np.random.default_rng(0).normal(0, 1e-3, m.nv)
    supple.mj_forward(m, d)
    assert d.nisland == 1
    assert imbalance(m, d) < 1e-5


def test_a_row_of_no_softness_leaves_no_stray_force():
    """Bodies that turn about their centers of mass give their contacts the largest stiffness."""
    paddles = "".join(
        f"""<body pos="{0.17 * i} 0 0" euler="0 0 {25 * (-1) ** i}"><joint damping="1e-3"/>
            <geom type="box" size="0.1 0.01 0.02" condim="1"/></body>"""
        for i in range(8)
    )
    m = supple.MjModel.from_xml_string(f"""<mujoco><option timestep="0.01"/>
        <worldbody>{paddles}</worldbody></mujoco>""")
    d = supple.MjData(m)
    random, touches = np.random.default_rng(0), 0
    for _ in range(500):
        d.qfrc_applied = random.normal(0, 0.01, m.nv)
        supple.mj_step(m, d)
        touches += d.ncon
        assert np.abs(d.qvel).max() < 20
    assert touches > 50
