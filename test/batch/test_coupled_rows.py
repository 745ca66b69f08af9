"""Contacts between moving bodies, from a few rows to more than lanes take."""

import numpy as np
import pytest
import supple
from supple.batch import Batch
from worlds import assert_steps_as_alone

each_cone = pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])


def stack(boxes, cone="pyramidal", condim=3):
    bodies = "".join(
        f'<body pos="0 0 {0.099 * i + 0.05}"><freejoint/><geom size=".1 .1 .05"/></body>'
        for i in range(boxes)
    )
    return supple.MjModel.from_xml_string(f"""<mujoco><option cone="{cone}" tolerance="0"/>
      <default><geom type="box" condim="{condim}"/></default>
      <worldbody><geom type="plane" size="0 0 1"/>{bodies}</worldbody></mujoco>""")


def partly_stacked(model, worlds, **settings):
    """World i has i + 1 boxes on each other, and the rest beside them."""
    batch, boxes = Batch(model, worlds, **settings), np.arange(model.nbody - 1)
    for world in range(worlds):
        batch.qpos[world, 0::7] = np.where(boxes > world, boxes, 0.01 * boxes)
    batch.qvel = np.random.default_rng(0).normal(0, 0.02, batch.qvel.shape)
    return batch


@each_cone
@pytest.mark.parametrize(("boxes", "condim"), [(3, 1), (3, 6), (9, 3), (9, 6), (12, 3)])
def test_stacks_move_as_they_do_alone(boxes, condim, cone):
    batch = partly_stacked(stack(boxes, cone, condim), boxes)
    assert batch.nlane > 1
    worlds = assert_steps_as_alone(batch, ("qpos", "qvel", "xpos"), steps=10)
    assert worlds[-1][1].ncon > 2 * boxes


@each_cone
@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_stack_has_the_same_bits_beside_any_others(cone, precision):
    model = stack(6, cone)
    together = partly_stacked(model, 6, precision=precision)
    starts = list(zip(together.qpos.copy(), together.qvel.copy(), strict=True))
    together.step(nstep=20)
    for world, start in enumerate(starts):
        alone = Batch(model, 1, precision=precision)
        alone.qpos, alone.qvel = start
        alone.step(nstep=20)
        np.testing.assert_array_equal(alone.qvel[0], together.qvel[world])
