"""A batch takes the very iterates of mj_step, so it stops where that does."""

import numpy as np
import pytest
import supple
from supple.batch import Batch
from worlds import assert_agree, load, shaken, twins

# Three islands in some worlds, and two in others.
SCATTERED = """<mujoco><worldbody><geom type="plane" size="0 0 1"/>
  <body pos="0 0 .095"><freejoint/><geom size=".1"/></body>
  <body pos="1 0 .04"><freejoint/><geom type="capsule" size=".05 .2" euler="0 88 0"/></body>
  <body pos=".05 0 .29"><freejoint/><geom size=".1" condim="4"/></body>
  <body pos="0 2 1"><joint range="2 30" axis="0 1 0" frictionloss=".1"/>
    <geom size=".1" pos=".2 0 0"/></body>
  <body pos="0 4 9"><freejoint/><geom size=".1"/></body>
</worldbody></mujoco>"""

SHORT_SOLVES = [
    {"iterations": 0},
    {"iterations": 1},
    {"iterations": 2, "ls_iterations": 2},
    {"iterations": 3, "disableflags": supple.mjtDisableBit.mjDSBL_WARMSTART},
    {"iterations": 2, "disableflags": supple.mjtDisableBit.mjDSBL_ISLAND},
    {"iterations": 4, "ls_tolerance": 0.001},
    {"tolerance": 1.0},
]


def short_batch(name, cone, options, worlds=11, **settings):
    model = supple.MjModel.from_xml_string(SCATTERED) if name == "scattered" else load(name)
    for option, value in ({"cone": cone} | options).items():
        setattr(model.opt, option, value)
    batch = shaken(model, worlds, **settings)
    if name == "scattered":
        batch.qpos[::2, 14] += 0.5
    return batch


@pytest.mark.parametrize("options", SHORT_SOLVES, ids=str)
@pytest.mark.parametrize("cone", range(2))
@pytest.mark.parametrize("name", ["humanoid", "constraints", "scattered"])
def test_a_solve_that_stops_short_gives_what_mj_step_gives(name, cone, options):
    batch = short_batch(name, cone, options)
    assert batch.nlane > 1
    fields = ("qpos", "qvel", "qacc", "qfrc_constraint")
    for field in fields:
        batch.bind(field)
    for _ in range(12 if batch.get_model(0).opt.iterations else 1):  # with none, it soon diverges
        worlds = twins(batch)
        batch.step()
        for model, data in worlds:
            supple.mj_step(model, data)
        assert_agree(batch, worlds, fields, tolerance=1e-8)


def test_one_iteration_differs_from_the_optimum():
    ends = []
    for options in ({"iterations": 1}, {}):
        batch = short_batch("scattered", 0, options)
        batch.step(nstep=12)
        ends.append(batch.qvel.copy())
    assert np.abs(ends[0] - ends[1]).max() > 1e-3


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("options", [{}, {"iterations": 2}], ids=str)
@pytest.mark.parametrize("cone", range(2))
def test_bits_do_not_depend_on_the_islands_of_other_lanes(cone, options, precision):
    def run(groups):
        batch = short_batch("scattered", cone, options, 19, precision=precision)
        for ids in groups:
            batch.step(ids, nstep=150)
        return batch.state.tobytes()

    assert run([[i] for i in range(19)]) == run([None])


@pytest.mark.parametrize("precision", ["double", "single"])
def test_an_island_at_rest_gets_the_same_bits_beside_one_that_moves(precision):
    model = supple.MjModel.from_xml_string("""
      <mujoco><option gravity="0 0 0"/><worldbody>
        <body><joint frictionloss="1"/><geom size=".1"/></body>
        <body pos="1.1 0 0"><freejoint/><geom size=".1"/></body>
      </worldbody></mujoco>""")
    ends = []
    for neighbours_speed in (0, 3):
        batch = Batch(model, 2, nthread=1, precision=precision)
        batch.qvel[:, 1:] = 0.3
        batch.qvel[1, 0] = neighbours_speed
        batch.step(nstep=5)
        ends.append(batch.state[0].tobytes())
    assert ends[0] == ends[1]
