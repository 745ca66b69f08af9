"""The attributes of MjSpec's classes take the same values by the quick way and the general one."""

import gc
import weakref

import numpy as np
import pytest
import supple


@pytest.fixture
def geom():
    return supple.MjSpec().worldbody.add_geom(name="g")


@pytest.mark.parametrize("name", ["pos", "userdata"])
@pytest.mark.parametrize(
    "value",
    [
        [1, 2.0, 3],
        (True, np.float32(2), np.int8(3)),
        np.array([1.0, 2, 3]),
        np.array([1.0, 0, 2, 0, 3])[::2],
        np.array([3.0, 2, 1])[::-1],
        np.array([1, 2, 3], ">f8"),
        np.array([1, 2, 3], np.float32),
        [[1, 2, 3]],
        range(1, 4),
    ],
)
def test_numbers_may_come_in_any_form(geom, name, value):
    setattr(geom, name, value)
    assert getattr(geom, name).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "value"),
    [("pos", [1, 2]), ("pos", np.ones(4)), ("pos", [1, 2, "3"]), ("size", []), ("mass", "1"),
     ("density", None), ("group", "1"), ("type", 99), ("material", 1), ("userdata", "1")],
)  # fmt: skip
def test_a_refused_value_changes_nothing(geom, name, value):
    before = np.copy(getattr(geom, name))
    with pytest.raises(TypeError, match=name):
        setattr(geom, name, value)
    np.testing.assert_array_equal(getattr(geom, name), before)


def test_a_number_is_converted_to_its_members_type(geom):
    geom.group, geom.mass, geom.type = np.float64(2), np.int64(3), np.int32(6)
    assert (geom.group, geom.mass) == (2, 3)
    assert geom.type is supple.mjtGeom.mjGEOM_BOX


def test_a_vector_writes_back_but_its_copy_does_not(geom):
    geom.userdata = [1, 2, 3]
    geom.userdata[1:][0] = 5
    geom.userdata.copy()[0] = 7
    assert geom.userdata.tolist() == [1, 5, 3]
    geom.userdata = []
    assert geom.userdata.size == 0


def test_an_element_keeps_its_object_while_many_others_come_and_go():
    spec = supple.MjSpec()
    kept = spec.worldbody.add_body(name="kept")
    for _ in range(10_000):
        kept.add_site()
    assert spec.body("kept") is kept is kept.sites[-1].parent
    gone = weakref.ref(spec)
    del spec, kept
    gc.collect()
    assert gone() is None
