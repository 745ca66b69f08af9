"""supple.torch and supple.jax. `./run ports frameworks` runs this, where both are installed."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import supple
import supple.jax
import supple.torch
import torch
from jax.test_util import check_grads

jax.config.update("jax_enable_x64", True)

MODEL = supple.MjModel.from_xml_string("""<mujoco><option tolerance="1e-16"/>
  <worldbody><geom type="plane" size="0 0 1"/>
    <body pos="0 0 .0995"><joint name="x" type="slide" axis="1 0 0"/><joint type="slide"/>
      <joint name="roll" axis="0 1 0" damping=".01"/><geom size=".1"/></body>
  </worldbody>
  <actuator><motor joint="x"/></actuator><sensor><jointvel joint="roll"/></sensor>
</mujoco>""")
RANDOM = np.random.default_rng(0)
INPUTS = (
    np.array([0, 0, 0, 0, 0.1, -0.01, 0.2]),
    RANDOM.normal(size=(2, 4, 1)),
    np.array([[0, 4.0], [0, 5.0]]),
)


def without_time(simulate, start, control, mass):
    states, readings = simulate(start, control, {"body_mass": mass})
    return states[..., 1:], readings


def test_torch_agrees_with_its_own_differences():
    simulate = supple.torch.Rollout(MODEL, ["body_mass"])
    inputs = [torch.tensor(x, requires_grad=True) for x in INPUTS]
    assert torch.autograd.gradcheck(lambda *x: without_time(simulate, *x), inputs)


def test_torch_answers_floats_with_floats():
    control = torch.ones(4, 1, requires_grad=True)
    states, _ = supple.torch.Rollout(MODEL)(torch.zeros(7), control)
    states[0, -1, 4].backward()
    assert states.dtype == control.grad.dtype == torch.float32
    assert (control.grad > 0).all()


def test_jax_agrees_with_its_own_differences():
    simulate = supple.jax.Rollout(MODEL, ["body_mass"])
    check_grads(
        jax.jit(lambda *x: without_time(simulate, *x)), INPUTS, 1, ["rev"], eps=1e-7, atol=1e-5
    )


def test_jax_maps_a_gradient():
    simulate = supple.jax.Rollout(MODEL)
    slope = jax.grad(lambda control: jnp.sum(simulate(INPUTS[0], control)[1] ** 2))
    np.testing.assert_allclose(
        jax.vmap(slope)(INPUTS[1]), [slope(control) for control in INPUTS[1]]
    )


@pytest.mark.parametrize("wrapper", [supple.torch, supple.jax])
def test_the_fields_must_be_those_that_were_named(wrapper):
    with pytest.raises(ValueError, match="body_mass"):
        wrapper.Rollout(MODEL, ["body_mass"])(*INPUTS[:2])
