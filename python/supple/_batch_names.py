"""Named access to a batch: `batch.joint("knee").qpos` has a row for each world."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from supple import _supple as api

#: What `Batch.bind` and `Batch.expand` take.
DATA_FIELDS: frozenset[str] = frozenset(api._Batch.data_fields())
MODEL_FIELDS: frozenset[str] = frozenset(api._Batch.model_fields())


class Place(NamedTuple):
    """Where an element's attribute lies in one world's flattened field."""

    in_data: bool
    field: str | None  # None if the attribute is empty
    entries: slice
    like: NDArray[Any]


class Element:
    """The places of one element's attributes. A batch keeps these, so they do not refer to it."""

    def __init__(self, model: api.MjModel, data: api.MjData, kind: str, key: int | str) -> None:
        self._model, self._data = model, data
        self._of_data = getattr(data, kind)(key) if hasattr(data, kind) else None
        self._of_model = getattr(model, kind)(key)
        self._places: dict[str, Place] = {}
        self.id: int = self._of_model.id
        self.name: str = self._of_model.name

    def place_of(self, attribute: str) -> Place:
        if attribute not in self._places:
            if hasattr(self._of_data, attribute):
                view = np.asarray(getattr(self._of_data, attribute))
                place = Place(True, *_locate(view, self._data, DATA_FIELDS), view)
            else:
                view = np.asarray(getattr(self._of_model, attribute))
                place = Place(False, *_locate(view, self._model, MODEL_FIELDS), view)
            self._places[attribute] = place
        return self._places[attribute]


def _locate(view: NDArray[Any], owner: object, names: Iterable[str]) -> tuple[str | None, slice]:
    """The field of `owner` that `view` is a part of, and which of its entries."""
    if view.size == 0:
        return None, slice(0)
    for name in names:
        whole = getattr(owner, name, None)
        if isinstance(whole, np.ndarray) and np.may_share_memory(view, whole):
            start = (view.ctypes.data - whole.ctypes.data) // whole.itemsize
            return name, slice(start, start + view.size)
    raise AttributeError("that attribute is not an array of the model or the data")


#: Gives a field with a row for each world, from its name, whether it is MjData's, and whether it
#: is to be written to.
FieldSource = Callable[[str, bool, bool], NDArray[Any]]


class Named:
    """One element, with the attributes that MjData and MjModel give it.

    An attribute of the model is read-only until it is assigned to, which expands its field.
    """

    _element: Element
    _nsim: int
    _source: FieldSource

    def __init__(self, element: Element, nsim: int, source: FieldSource) -> None:
        vars(self).update(_element=element, _nsim=nsim, _source=source)
        vars(self).update(id=element.id, name=element.name)

    def __getattr__(self, attribute: str) -> NDArray[Any]:
        return self._rows(attribute, writing=False)

    def __setattr__(self, attribute: str, value: Any) -> None:
        self._rows(attribute, writing=True)[...] = value

    def __repr__(self) -> str:
        return f"<{self.name or self.id} in {self._nsim} worlds>"

    def _rows(self, attribute: str, writing: bool) -> NDArray[Any]:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        in_data, field, entries, like = self._element.place_of(attribute)
        if field is None:
            return np.empty((self._nsim, *like.shape), like.dtype)
        rows = self._source(field, in_data, writing).reshape(self._nsim, -1)
        return rows[:, entries].reshape(self._nsim, *like.shape)
