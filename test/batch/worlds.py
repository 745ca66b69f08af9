"""Batches of different worlds, and the same worlds stepped one at a time."""

from pathlib import Path

import numpy as np
import supple
from supple.batch import Batch

HERE = Path(__file__).parent
MODELS = HERE.parents[1] / "model"


def load(name, **options):
    paths = [HERE / f"{name}.xml", MODELS / f"{name}.xml", MODELS / name / f"{name}.xml"]
    model = supple.MjModel.from_xml_path(str(next(filter(Path.exists, paths))))
    for option, value in options.items():
        setattr(model.opt, option, value)
    return model


def shaken(model, worlds=11, **settings):
    batch, random = Batch(model, worlds, **({"nthread": 1} | settings)), np.random.default_rng(1)
    batch.qvel = random.normal(0, 0.5, batch.qvel.shape)
    batch.ctrl += random.uniform(-1, 1, batch.ctrl.shape)
    batch.xfrc_applied[::2, -1] = random.normal(0, 1, 6)
    batch.qfrc_applied[::3, 0] = 1
    return batch


def twins(batch):
    """A model and an MjData for each world."""
    return [(batch.get_model(i), batch.get_data(i)) for i in range(batch.nsim)]


def lanes_alone(batch):
    """Takes a step. Gives the worlds that get the very bits of mj_step, as they do only alone."""
    worlds = twins(batch)
    batch.step()
    for model, data in worlds:
        supple.mj_step(model, data)
    alone = np.array([data.qacc_warmstart for _, data in worlds])
    return np.flatnonzero((alone == batch.qacc_warmstart).all(axis=1)).tolist()


def assert_agree(batch, worlds, fields, tolerance=1e-7):
    for name in fields:
        expected = np.array([getattr(data, name) for _, data in worlds])
        slack = tolerance * (1 + np.abs(expected).max(initial=0))
        np.testing.assert_allclose(batch.bind(name), expected, 0, slack, err_msg=name)


def assert_steps_as_alone(batch, fields=("qpos", "qvel", "act", "time"), steps=20, **tolerance):
    worlds = twins(batch)
    for name in fields:
        batch.bind(name)
    batch.step(nstep=steps)
    for model, data in worlds:
        model.opt.tolerance = 0
        supple.mj_step(model, data, steps)
    assert_agree(batch, worlds, fields, **tolerance)
    assert not batch.warning.any()
    return worlds
