"""A tendon on a spool or on idlers is drawn whole, and as long as it is."""

import numpy as np
import pytest
import supple

WINCH = """<mujoco><visual><quality numslices="90"/></visual><worldbody>
  <body><joint axis="0 0 {sense}"/><geom name="drum" type="cylinder" size=".1 .2"/>
    <site name="anchor" pos="{anchor} 0 -.1"/></body>
  <geom name="a" type="cylinder" size=".1 .2" pos=".6 .3 0"/><site name="above" pos=".6 .6 0"/>
  <geom name="b" type="cylinder" size=".15 .2" pos="1.2 -.3 0"/><site name="below" pos="1.5 -.5 0"/>
  <site name="end" pos="1.1 1 .1"/></worldbody>
  <tendon><spatial><site site="anchor"/><geom geom="drum" turns="{turns}"/>{idlers}
  <site site="end"/></spatial></tendon></mujoco>"""
IDLERS = '<geom geom="a" sidesite="above"/><geom geom="b" sidesite="below"/>'


@pytest.mark.parametrize("idlers", ["", IDLERS], ids=["alone", "with idlers"])
@pytest.mark.parametrize(
    ("sense", "turns", "anchor"), [(1, 2.3, 0.1), (-1, 1, 0.15), (1, -1.6, 0.1)]
)
def test_the_pieces_add_up(idlers, sense, turns, anchor):
    xml = WINCH.format(idlers=idlers, sense=sense, turns=turns, anchor=anchor)
    model = supple.MjModel.from_xml_string(xml)
    data, scene = supple.MjData(model), supple.MjvScene(model, 2000)
    for angle in np.linspace(-17, 17, 41):
        data.qpos = angle
        supple.mj_forward(model, data)
        supple.mjv_updateScene(model, data, supple.MjvOption(), None, supple.MjvCamera(), 7, scene)
        pieces = [g for g in scene.geoms[: scene.ngeom] if g.objtype == supple.mjtObj.mjOBJ_TENDON]
        ends = np.array([[g.pos + s * g.size[2] * g.mat[:, 2] for s in (-1, 1)] for g in pieces])
        assert ends[1:, 0] == pytest.approx(ends[:-1, 1], abs=1e-5)
        assert sum(2 * g.size[2] for g in pieces) == pytest.approx(data.ten_length[0], rel=3e-4)
