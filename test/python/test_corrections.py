"""Corrections that show in the compiled model, and what `compat` makes of them."""

import numpy as np
import pytest
import supple


def load(compat, contents):
    return supple.MjModel.from_xml_string(f'<mujoco><option compat="{compat}"/>{contents}</mujoco>')


@pytest.mark.parametrize(("compat", "force"), [("none", 1), ("3.12", 5)])
def test_a_tendon_keeps_to_its_force_range(compat, force):
    model = load(
        compat,
        """<worldbody><body><joint name="j"/><geom size="1"/></body></worldbody>
        <tendon><fixed name="t" actuatorfrcrange="-1 1"><joint joint="j" coef="1"/></fixed></tendon>
        <actuator><motor tendon="t"/></actuator>""",
    )
    data = supple.MjData(model)
    data.ctrl[0] = 5
    supple.mj_forward(model, data)
    assert data.qfrc_actuator[0] == force


@pytest.mark.parametrize(("compat", "least", "most"), [("none", 0, 1e-5), ("3.12", 0.1, 0.2)])
def test_a_thin_disc_drags_eight_thirds_of_its_radius_cubed(compat, least, most):
    disc = '<geom type="ellipsoid" size="1 1 1e-3" fluidshape="ellipsoid"/>'
    added = load(compat, f"<worldbody>{disc}</worldbody>").geom_fluid[0, 8]
    # Lamb's coefficient of an oblate spheroid, in closed form.
    e = np.sqrt(1 - 1e-6)
    kappa = 2 / e**2 * (1 - 1e-3 * np.arcsin(e) / e)
    exact = 4 / 3 * np.pi * 1e-3 * kappa / (2 - kappa)
    assert exact == pytest.approx(8 / 3, rel=1e-3)
    assert least <= abs(added / exact - 1) < most
