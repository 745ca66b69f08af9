"""Generated textures, whose pixels are mostly copied from each other."""

import mujoco
import numpy as np
import pytest
import supple

COMPAT = True


@pytest.mark.parametrize("mark", ["none", "edge", "cross", "random"])
@pytest.mark.parametrize("builtin", ["gradient", "checker", "flat"])
@pytest.mark.parametrize("kind", ["2d", "cube"])
@pytest.mark.parametrize("width", [16, 21])
def test_pixels(width, kind, builtin, mark):
    xml = f"""<mujoco><asset><texture name="t" type="{kind}" builtin="{builtin}" mark="{mark}"
      width="{width}" height="{width + 3}" rgb1=".9 .2 .1" rgb2="0 .5 1" markrgb="0 1 0"/>
      </asset></mujoco>"""
    ours, theirs = (mj.MjModel.from_xml_string(xml).tex_data for mj in (supple, mujoco))
    np.testing.assert_allclose(ours.astype(int), theirs, atol=1)
