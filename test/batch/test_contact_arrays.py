"""A batch gives each world's contacts and their forces as padded arrays."""

import numpy as np
import pytest
import supple
from supple.batch import Batch
from worlds import load, shaken, twins

MEMBERS = ("geom", "dist", "pos", "frame", "dim", "force")


def assert_contacts_agree(batch, contacts, worlds, members=MEMBERS, tolerance=1e-6):
    assert batch.ncon.tolist() == [data.ncon for _, data in worlds]
    for i, (model, data) in enumerate(worlds):
        forces = np.zeros((data.ncon, 6))
        for c in range(data.ncon):
            supple.mj_contactForce(model, data, c, forces[c])
        count = min(data.ncon, contacts.ncontact)
        for name in members:
            given = getattr(contacts, name)[i]
            expected = forces if name == "force" else getattr(data.contact, name)
            np.testing.assert_allclose(given[:count], expected[:count], tolerance, tolerance, name)
            assert (given[count:] == (-1 if name == "geom" else 0)).all()


@pytest.mark.parametrize("persistent", [False, True])
@pytest.mark.parametrize("ncontact", [3, 40])
@pytest.mark.parametrize(
    ("name", "cone"), [("constraints", 0), ("constraints", 1), ("surfaces", 0)]
)
def test_they_are_those_of_each_world_alone(name, cone, ncontact, persistent):
    batch = shaken(load(name, cone=cone, tolerance=0), persistent=persistent)
    contacts, worlds = batch.contacts(ncontact), twins(batch)
    for _ in range(3):  # the first reading repeats the last step, and later ones are live
        batch.step(nstep=4)
        for model, data in worlds:
            supple.mj_step(model, data, 4)
        assert_contacts_agree(batch, contacts, worlds)
    assert 3 < batch.ncon.max() < 40


def test_positions_alone_give_them():
    batch = shaken(load("surfaces"))
    batch.step(nstep=10)
    worlds = twins(batch)
    batch.forward(stage=supple.mjtStage.mjSTAGE_POS)
    for model, data in worlds:
        supple.mj_forward(model, data)
    assert_contacts_agree(batch, batch.contacts(20), worlds, MEMBERS[:-1])


def test_they_come_from_the_lanes_own_step():
    batch = shaken(load("surfaces"), precision="single")
    contacts = batch.contacts(20)
    batch.step(nstep=3)
    assert contacts.dist.any()
    assert (contacts.dist == contacts.dist.astype(np.float32)).all()


def test_a_rollout_records_their_number():
    batch = shaken(load("surfaces", tolerance=0), 3)
    worlds = twins(batch)
    counts = batch.rollout(30, record=["ncon"])["ncon"]
    for (model, data), own in zip(worlds, counts, strict=True):
        for count in own:
            supple.mj_step(model, data)
            assert count == data.ncon
    assert np.ptp(counts) > 0


def test_the_arrays_are_read_only_and_their_size_is_checked():
    batch = Batch(load("surfaces"), 2)
    with pytest.raises(ValueError, match="read-only"):
        batch.contacts(2).force[0] = 1
    with pytest.raises(ValueError, match="at least 1"):
        batch.contacts(0)
    with pytest.raises(supple.FatalError, match="must be from 1 to"):
        batch.contacts(10**9).dist.sum()
