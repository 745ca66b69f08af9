"""With compat="3.12", flexes compile and move as MuJoCo 3.12's do."""

import struct

import mujoco
import numpy as np
import pytest
import supple

ALONE = '<contact selfcollide="none"/>'
EDGES = '<edge equality="true" damping=".1"/>'
GRID = 'count="4 3 3" spacing=".1 .13 .17"'
SHEET = 'count="4 5 1" spacing=".1 .13 .17"'
RUBBER = '<elasticity young="1e3" poisson=".3" damping=".001"/>'
PLATE = '<elasticity young="1e4" poisson=".3" damping=".001" thickness=".02" elastic2d="{}"/>'
STRAIN = ALONE + '<edge equality="strain"/>'
CASES = {
    "rope": ('dim="1" count="5 1 1" spacing=".1 1 1"', '<edge stiffness="9"/><pin id="0"/>'),
    "circle": ('type="circle" dim="1" count="7 1 1" spacing=".1 1 1"', EDGES),
    "square": (f'type="square" {SHEET}', EDGES),
    "disc": (f'type="disc" {SHEET}', PLATE.format("both")),
    "vertices": (SHEET, '<edge equality="vert"/>'),
    "planar": (f'{SHEET} dof="2d"', EDGES + '<pin gridrange="0 0 0 4"/>'),
    "solid": (f'dim="3" {GRID}', RUBBER + '<pin grid="0 0 0  1 2 1"/>'),
    "basket": (f'type="box" {GRID}', PLATE.format("bend")),
    "cylinder": (f'type="cylinder" dim="3" {GRID}', RUBBER),
    "radial": (f'type="ellipsoid" dim="3" dof="radial" {GRID}', EDGES),
    "cells": (f'dim="3" {GRID} dof="trilinear" cellcount="2 1 2"', ALONE + RUBBER),
    "quadratic": (f'dim="3" {GRID} dof="quadratic"', ALONE + RUBBER + '<pin id="0 1"/>'),
    "strain": (f'dim="3" {GRID} dof="trilinear"', STRAIN),
    "shell": (
        f'dim="3" {GRID} dof="trilinear" cellcount="2 2 2"',
        STRAIN + '<elasticity young="1e4" thickness=".02" elastic2d="bend"/>',
    ),
    "mesh": ('type="mesh" file="a.obj" dim="3" origin=".1 .1 .1" scale=".3 .2 .1"', EDGES),
    "line": ('type="mesh" file="b.obj" dim="1"', EDGES),
    "gmsh 2": ('type="gmsh" file="2.msh" dim="3"', RUBBER),
    "gmsh 4": ('type="gmsh" file="4.msh" dim="3"', RUBBER),
}
CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
FILES = {
    "a.obj": f"{CORNERS}f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n".encode(),
    "b.obj": f"{CORNERS}l 1 2 3\nl 3 4\n".encode(),
    "2.msh": b"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
    b"$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n"
    b"$EndNodes\n$Elements\n1\n1 4 2 0 1 1 2 3 4\n$EndElements\n",
    "4.msh": b"$MeshFormat\n4.1 1 8\n\1\0\0\0\n$EndMeshFormat\n$Nodes\n"
    + struct.pack("<4q3i5q12d", 1, 4, 1, 4, 3, 1, 0, 4, 1, 2, 3, 4, 0, 0, 0, *np.eye(3).ravel())
    + b"\n$EndNodes\n$Elements\n"
    + struct.pack("<4q3i6q", 1, 1, 1, 1, 3, 1, 4, 1, 1, 1, 2, 3, 4)
    + b"\n$EndElements\n",
}
COMPILED = """body_pos body_mass body_inertia jnt_axis flex_elem flex_edge flex_vert flex_vertbodyid
    flex_nodebodyid flex_elemlayer flex_shellnum flex_evpairnum flexedge_length0 flexedge_invweight0
    eq_type dof_length tree_sleep_policy"""


def shaken(engine, world, option=""):
    xml = f"""<mujoco><option tolerance="1e-14" iterations="1000" {option}/>
      <worldbody>{world}</worldbody></mujoco>"""
    m = engine.MjModel.from_xml_string(xml, FILES)
    d = engine.MjData(m)
    random = np.random.default_rng(0)
    d.qpos[:] += 1e-4 * random.normal(size=m.nq)
    d.qvel[:] = 0.01 * random.normal(size=m.nv)
    engine.mj_forward(m, d)
    return m, d


def assert_same(ours, theirs, names, tolerance):
    for name in names.split():
        expected = getattr(theirs, name)
        allowed = tolerance * np.abs(expected).max(initial=1e-6)
        np.testing.assert_allclose(getattr(ours, name), expected, atol=allowed, err_msg=name)


@pytest.mark.parametrize("option", ["", 'integrator="implicitfast" solver="CG"'])
@pytest.mark.parametrize("case", CASES)
def test_models_and_forces(case, option):
    shape, parts = CASES[case]
    world = f'<flexcomp name="f" pos="0 0 1" {shape}>{parts}</flexcomp>'
    (m, d), (their_m, their_d) = (shaken(engine, world, option) for engine in (supple, mujoco))
    assert_same(m, their_m, COMPILED, 1e-9)
    np.testing.assert_allclose(m.eq_data[:, :11], their_m.eq_data, atol=1e-9)
    assert_same(d, their_d, "flexvert_xpos flexelem_aabb qfrc_passive qacc_smooth qacc", 1e-4)


@pytest.mark.parametrize(
    "geom",
    [
        'type="plane" size="0 0 1"',
        'size=".3" pos=".01 .02 -.3"',
        'type="capsule" size=".1 .1" pos=".05 .02 -.1" euler="90 0 0"',
        'type="box" size=".07 .1 .1" pos=".01 .02 -.1"',
    ],
)
@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
def test_contacts(geom, cone):
    world = f"""<geom {geom} condim="4"/>
      <flexcomp name="f" {SHEET} pos="0 0 .003">{EDGES}</flexcomp>"""
    (_, d), (_, theirs) = (shaken(engine, world, f'cone="{cone}"') for engine in (supple, mujoco))
    assert d.ncon == theirs.ncon > 0
    assert_same(d, theirs, "qacc", 1e-6)


@pytest.mark.parametrize("case", ["rope", "square", "solid"])
@pytest.mark.parametrize("parts", [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)])
def test_rays(case, parts):
    results = []
    for engine in (supple, mujoco):
        m, d = shaken(
            engine, '<flexcomp name="f" radius=".02" {}>{}</flexcomp>'.format(*CASES[case])
        )
        for target in np.random.default_rng(0).normal(size=(40, 3)) * [0.1, 0.02, 0.02]:
            start, vertex = np.array([0.1, 0.2, 1]), np.full(1, -1, np.int32)
            distance = engine.mj_rayFlex(
                m, d, 0, *map(bool, parts), 0, start, target - start, vertex
            )
            results.append([distance, vertex[0]])
    np.testing.assert_allclose(results[:40], results[40:], atol=1e-9)
